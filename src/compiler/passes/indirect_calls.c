/* The pass "indirect-calls" leaves only direct calls, so that virtual calls inline and vectorise like any
 * others. A function's address becomes a number, and an indirect call a switch over the functions of its type
 * whose address the module takes:
 *
 *     y = function(4);     =>     switch ((uint64_t)function) {
 *                                 case ID_OF_TWICE: y = twice(4); break;
 *                                 default: fault(BAD_CALL);
 *                                 }
 *
 * The number depends only on the function's name. So it means the same in every kernel, and an object that
 * one kernel makes works in the next. It is LLVM's indirect call promotion, but for all possible targets, and
 * with no indirect call to fall back on.
 *
 * Needs the whole module, before any other kernel or any initialiser is dropped. */
#include "common/abi.h"
#include "common/image.h"
#include "compiler/passes/passes.h"

static LLVMValueRef number_of(LLVMValueRef function)
{
    return ir_int64((int64_t)image_function_id(ir_name(function)));
}

/* Returns whether the function's address is taken. */
static bool replace_address(LLVMValueRef function)
{
    if (!has_address_taken(function))
        return false;
    g_autoptr(GPtrArray) calls = g_ptr_array_new();
    EACH_USE (use, function)
        if (is_callee(use))
            g_ptr_array_add(calls, LLVMGetUser(use));
    LLVMReplaceAllUsesWith(function, LLVMConstIntToPtr(number_of(function), ir_pointer()));
    for (unsigned i = 0; i < calls->len; i++)
        LLVMSetOperand(calls->pdata[i], LLVMGetNumOperands(calls->pdata[i]) - 1, function);
    return true;
}

static void expand_call(LLVMBuilderRef builder, LLVMValueRef call, const GPtrArray *targets)
{
    LLVMBasicBlockRef before = ir_split_before(call), after = LLVMGetInstructionParent(call);
    ir_before(builder, call);
    LLVMPositionBuilderBeforeInstrAndDbgRecords(builder, call); /* a phi must not take over those of -G */
    LLVMValueRef result = ir_is(call, LLVMVoidTypeKind) ? NULL : LLVMBuildPhi(builder, LLVMTypeOf(call), "");

    LLVMBasicBlockRef unknown = LLVMInsertBasicBlockInContext(ir_context(), after, "bad_call");
    LLVMPositionBuilderAtEnd(builder, unknown);
    primitive_call(builder, PRIMITIVE_fault, ir_void(), VALUES(ir_int32(ABI_FAULT_BAD_CALL)));
    LLVMBuildBr(builder, after);
    if (result)
        ir_add_incoming(result, LLVMGetPoison(LLVMTypeOf(call)), unknown);

    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(before));
    LLVMPositionBuilderAtEnd(builder, before);
    LLVMValueRef number = LLVMBuildPtrToInt(builder, LLVMGetCalledValue(call), ir_int(64), "");
    LLVMValueRef choice = LLVMBuildSwitch(builder, number, unknown, targets->len);
    for (unsigned i = 0; i < targets->len; i++) {
        if (LLVMGlobalGetValueType(targets->pdata[i]) != LLVMGetCalledFunctionType(call))
            continue;
        LLVMBasicBlockRef arm = LLVMInsertBasicBlockInContext(ir_context(), after, "call");
        LLVMAddCase(choice, number_of(targets->pdata[i]), arm);
        LLVMValueRef direct = LLVMInstructionClone(call);
        LLVMSetOperand(direct, LLVMGetNumOperands(direct) - 1, targets->pdata[i]);
        LLVMPositionBuilderAtEnd(builder, arm);
        LLVMInsertIntoBuilder(builder, direct);
        LLVMBuildBr(builder, after);
        if (result)
            ir_add_incoming(result, direct, arm);
    }
    if (result)
        LLVMReplaceAllUsesWith(call, result);
    LLVMInstructionEraseFromParent(call);
}

/* These lists name functions without anything calling through them. */
static void drop_keep_lists(LLVMModuleRef module)
{
    EACH_GLOBAL (global, module)
        if (g_str_has_prefix(ir_name(global), "llvm."))
            LLVMDeleteGlobal(global);
}

void resolve_indirect_calls(struct unit *unit, enum kernel_addresses kernels)
{
    unit_forbid(unit, is_indirect_call, "indirect call");
    drop_keep_lists(unit->module);
    g_autoptr(GPtrArray) targets = g_ptr_array_new();
    EACH_FUNCTION (function, unit->module) {
        bool is_kernel = LLVMGetFunctionCallConv(function) == LLVMPTXKernelCallConv;
        if (is_kernel && kernels == KERNELS_BY_ADDRESS)
            continue;
        if (replace_address(function) && !LLVMIsDeclaration(function) && !is_kernel)
            g_ptr_array_add(targets, function);
    }

    g_auto(LLVMBuilderRef) builder = ir_builder();
    EACH_FUNCTION (function, unit->module)
        EACH_INSTRUCTION_OF (call, function)
            if (is_indirect_call(call))
                expand_call(builder, call, targets);
}
