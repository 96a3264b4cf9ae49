/* The pass "threads" makes code for the fiber executor: the kernel as it is, one thread to a call. Every
 * function takes the thread's `struct abi_thread` as a last parameter. Each primitive is read from that, or
 * handed to the runtime.
 *
 *     void kernel(int *out)              void kernel(int *out, struct abi_thread *t)
 *         *out = thread_x();      =>         *out = t->thread[0];
 *         barrier();                         t->launch->services->barrier();
 *
 * The entry point, heddle.run_thread, unpacks the arguments and calls the kernel.
 *
 * Needs: "switch-points", only direct calls, and no primitive left that the runtime does not provide. */
#include "compiler/cpu/fibers/fibers.h"

#include <stddef.h>

static LLVMValueRef thread_of(LLVMValueRef instruction)
{
    return LLVMGetLastParam(LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction)));
}

static LLVMValueRef take_thread_parameter(LLVMValueRef function)
{
    LLVMValueRef redeclared = redeclare_function(function, TYPES(ir_pointer()));
    EACH_BLOCK (block, function) {
        LLVMRemoveBasicBlockFromParent(block);
        LLVMAppendExistingBasicBlock(redeclared, block);
    }
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        LLVMReplaceAllUsesWith(LLVMGetParam(function, i), LLVMGetParam(redeclared, i));
        LLVMAttributeRef by_value = ir_get_attribute(function, i + 1, "byval");
        if (by_value)
            LLVMAddAttributeAtIndex(redeclared, i + 1, by_value);
    }
    return redeclared;
}

static LLVMValueRef *arguments_of(LLVMValueRef call)
{
    LLVMValueRef *arguments = g_new(LLVMValueRef, LLVMGetNumArgOperands(call) + 1);
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        arguments[i] = LLVMGetOperand(call, i);
    return arguments;
}

static void redirect_calls(LLVMBuilderRef builder, LLVMValueRef function, LLVMValueRef redeclared)
{
    EACH_USE (use, function) {
        LLVMValueRef call = LLVMGetUser(use);
        unsigned count = LLVMGetNumArgOperands(call);
        g_autofree LLVMValueRef *arguments = arguments_of(call);
        arguments[count] = thread_of(call);
        ir_before(builder, call);
        LLVMValueRef redirected = ir_call(builder, redeclared, arguments, count + 1);
        for (unsigned i = 1; i <= count; i++)
            if (ir_get_attribute(redeclared, i, "byval"))
                LLVMAddCallSiteAttribute(redirected, i, ir_get_attribute(redeclared, i, "byval"));
        ir_replace(call, redirected);
    }
    LLVMDeleteFunction(function);
}

static void pass_thread_everywhere(struct compilation *c, LLVMBuilderRef builder)
{
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    g_autoptr(GPtrArray) redeclarations = g_ptr_array_new();
    EACH_FUNCTION (function, c->unit.module)
        if (!LLVMIsDeclaration(function))
            g_ptr_array_add(functions, function);
    for (unsigned i = 0; i < functions->len; i++)
        g_ptr_array_add(redeclarations, take_thread_parameter(functions->pdata[i]));
    for (unsigned i = 0; i < functions->len; i++) {
        if (functions->pdata[i] == c->unit.kernel)
            c->unit.kernel = redeclarations->pdata[i];
        redirect_calls(builder, functions->pdata[i], redeclarations->pdata[i]);
    }
}

static LLVMValueRef load_axis(LLVMBuilderRef builder, LLVMValueRef base, size_t field, unsigned axis)
{
    return ir_load_invariant(builder, ir_int(32), base, field + (axis * sizeof(uint32_t)));
}

static LLVMValueRef lane_of(LLVMBuilderRef builder, LLVMValueRef thread, LLVMValueRef launch)
{
    LLVMValueRef linear = ir_int32(0);
    for (unsigned axis = 3; axis-- > 0;) {
        linear = LLVMBuildMul(builder, linear, load_block_side(builder, launch, axis), "");
        linear = LLVMBuildAdd(builder, linear,
                              load_axis(builder, thread, offsetof(struct abi_thread, thread), axis), "");
    }
    return LLVMBuildURem(builder, linear, ir_int32(ABI_WARP_SIZE), "lane");
}

static LLVMValueRef lower_primitive(LLVMBuilderRef builder, LLVMValueRef call)
{
    enum primitive primitive = primitive_of(call);
    LLVMValueRef thread = thread_of(call);
    LLVMValueRef launch =
        ir_load_invariant(builder, ir_pointer(), thread, offsetof(struct abi_thread, launch));
    if (primitive >= PRIMITIVE_thread_x && primitive <= PRIMITIVE_thread_z)
        return load_axis(builder, thread, offsetof(struct abi_thread, thread),
                         primitive - PRIMITIVE_thread_x);
    if (primitive >= PRIMITIVE_block_x && primitive <= PRIMITIVE_block_z)
        return load_axis(builder, thread, offsetof(struct abi_thread, block), primitive - PRIMITIVE_block_x);
    if (primitive == PRIMITIVE_lane)
        return lane_of(builder, thread, launch);
    if (primitive == PRIMITIVE_progress)
        return ir_load_invariant(builder, ir_pointer(), thread, offsetof(struct abi_thread, progress));
    if (primitive == PRIMITIVE_shared)
        return ir_load_invariant(builder, ir_pointer(), thread, offsetof(struct abi_thread, scratch));
    g_autofree LLVMValueRef *arguments = arguments_of(call);
    return lower_launch_primitive(builder, call, launch, arguments);
}

static void add_entry(struct compilation *c, LLVMBuilderRef builder)
{
    LLVMValueRef entry = ir_declare(c->unit.module, "heddle.run_thread", ir_void(), TYPES(ir_pointer()));
    LLVMPositionBuilderAtEnd(builder, ir_append_block(entry, ""));
    LLVMSetCurrentDebugLocation2(builder, NULL);
    unsigned count = LLVMCountParams(c->unit.kernel);
    g_autofree LLVMValueRef *arguments = g_new(LLVMValueRef, count);
    LLVMValueRef thread = arguments[count - 1] = LLVMGetParam(entry, 0);
    LLVMValueRef launch =
        ir_load_invariant(builder, ir_pointer(), thread, offsetof(struct abi_thread, launch));
    unpack_arguments(c, builder, launch, arguments, count - 1);
    ir_call(builder, c->unit.kernel, arguments, count);
    LLVMBuildRetVoid(builder);
}

void lower_to_threads(struct compilation *c)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    pass_thread_everywhere(c, builder);
    EACH_FUNCTION (function, c->unit.module)
        EACH_INSTRUCTION_OF (call, function)
            if (primitive_of(call)) {
                ir_before(builder, call);
                LLVMValueRef lowered = lower_primitive(builder, call);
                g_assert(lowered); /* any other primitive is an earlier pass's to lower */
                ir_replace(call, lowered);
            }
    add_entry(c, builder);
    c->result.batch = c->result.run_length = 1;
    c->result.scratch_bytes = c->shared_bytes;
    g_string_printf(c->report, "%s, because %s\n",
                    c->result.executor == ABI_FIBERS ? "fiber executor" : "fiber executor, as a plain loop",
                    c->obstacle ? c->obstacle : "HEDDLE_EXECUTOR asks for it");
    unit_optimise(&c->unit,
                  "function(early-cse,loop-mssa(licm),instcombine<no-verify-fixpoint>,simplifycfg)");
}
