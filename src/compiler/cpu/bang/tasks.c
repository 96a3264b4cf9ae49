/* Three passes for BANG C's kernels alone. A task is scalar code that calls bulk operations, so there are no
 * threads to vectorise across.
 *
 * "tasks" sends the kernel to the fiber executor, and keeps the bulk operations out of line, so that each is
 * compiled once however often it is called. It needs the module as the image has it.
 *
 *     @small = internal global ..., section "bang.nram"  =>  external global ..., section "heddle.bang.nram"
 *     asm("sync;")                                       =>  __heddle_note_sync(-1)
 *
 * "task-variables" makes the built-in variables, such as taskId and coreId, calls of the device library. It
 * needs the kernel isolated, so that what it finds is really used.
 *
 *     load i32, ptr @__heddle_task_taskId                =>  call i32 @__heddle_task_taskId()
 *
 * "vectorise-intrinsics" runs LLVM's loop and SLP vectorisers over the bulk operations, after "threads". */
#include "common/bang.h"
#include "compiler/cpu/bang/bang.h"

#include <string.h>

#define VARIABLE_PREFIX "__heddle_task_"

bool is_bang_kernel(LLVMValueRef kernel)
{
    return ir_in_section(kernel, __BANG_KERNEL_SECTION);
}

static bool is_bulk_operation(LLVMValueRef function)
{
    return ir_in_section(function, __BANG_BULK_SECTION);
}

/* An image's only assembly is empty, or a "sync" instruction. */
static void replace_assembly(struct compilation *c, LLVMBuilderRef builder, LLVMValueRef call)
{
    size_t length = 0;
    ir_before(builder, call);
    if (strstr(LLVMGetInlineAsmAsmString(assembly_of(call), &length), "sync"))
        ir_call(builder, ir_declare(c->unit.module, "__heddle_note_sync", ir_void(), TYPES(ir_int(32))),
                VALUES(ir_int32(-1)));
    LLVMInstructionEraseFromParent(call);
}

void prepare_tasks(struct compilation *c)
{
    c->result.flags |= ABI_TASKS;
    c->choice = CHOOSE_FIBER;
    compilation_decline(c, NULL, "it is BANG C, whose intrinsics are vectorised one by one");
    g_auto(LLVMBuilderRef) builder = ir_builder();
    EACH_FUNCTION (function, c->unit.module) {
        if (is_bulk_operation(function) && !c->wants_probes)
            ir_add_attribute(function, LLVMAttributeFunctionIndex, STAYS_OUT_OF_LINE, 0);
        EACH_INSTRUCTION_OF (call, function)
            if (assembly_of(call) && ir_is(call, LLVMVoidTypeKind))
                replace_assembly(c, builder, call);
    }
    declare_on_chip_variables(c);
}

static LLVMValueRef make_task_variable(LLVMBuilderRef builder, LLVMValueRef global, void *getters)
{
    LLVMValueRef getter = g_hash_table_lookup(getters, global);
    if (!getter)
        return NULL;
    LLVMValueRef copy = ir_local(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)), ir_int(32), "");
    LLVMBuildStore(builder, ir_call(builder, getter, NULL, 0), copy);
    return copy;
}

static bool only_yields(LLVMValueRef sync)
{
    return LLVMIsAConstantInt(LLVMGetOperand(sync, 0)) && LLVMIsNull(LLVMGetOperand(sync, 0));
}

/* Without a barrier, cores have no step to keep, and are better run apart. */
static void drop_needless_yields(struct compilation *c)
{
    LLVMValueRef sync = LLVMGetNamedFunction(c->unit.module, "__heddle_sync_cores");
    if (!sync)
        return;
    EACH_USE (use, sync)
        if (!only_yields(LLVMGetUser(use)))
            return;
    EACH_USE (use, sync)
        LLVMInstructionEraseFromParent(LLVMGetUser(use));
}

void expand_task_variables(struct compilation *c)
{
    drop_needless_yields(c);
    g_autoptr(GHashTable) getters = g_hash_table_new(NULL, NULL);
    EACH_GLOBAL (global, c->unit.module) {
        if (!g_str_has_prefix(ir_name(global), VARIABLE_PREFIX))
            continue;
        g_autofree char *name = g_strdup(ir_name(global));
        LLVMSetValueName2(global, "", 0);
        g_hash_table_insert(getters, global, ir_declare(c->unit.module, name, ir_int(32), NULL, 0));
        if (strcmp(name, VARIABLE_PREFIX "coreId") == 0)
            c->result.flags |= ABI_MEMORY_CORE;
    }
    EACH_FUNCTION (function, c->unit.module) {
        ir_replace_globals(function, make_task_variable, getters);
        EACH_INSTRUCTION_OF (call, function)
            if (primitive_of(call) == PRIMITIVE_register_lanes)
                ir_replace(call, ir_int32(c->machine.lanes));
    }
}

/* Tells the loop vectoriser that a call of SLEEF has a vector form, which lower_maths then supplies. */
static void offer_vector_form(struct compilation *c, LLVMValueRef call)
{
    static const char key[] = "vector-function-abi-variant";
    LLVMValueRef callee = ir_callee(call);
    unsigned count = LLVMGetNumArgOperands(call), lanes = c->machine.lanes;
    LLVMTypeRef type = LLVMVectorType(LLVMTypeOf(call), lanes), parameters[] = {type, type, type};
    g_autofree char *name = g_strdup_printf("%s.%u", ir_name(callee), lanes);
    g_autofree char *form =
        g_strdup_printf("_ZGV_LLVM_N%u%.*s_%s(%s)", lanes, (int)count, "vvv", ir_name(callee), name);
    ir_make_pure(callee);
    ir_make_pure(ir_declare(c->unit.module, name, type, parameters, count));
    LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex,
                             LLVMCreateStringAttribute(ir_context(), key, strlen(key), form, strlen(form)));
}

/* LLVM would print a remark, among the program's own output, on each loop that it leaves scalar. */
static void keep_only_errors(LLVMDiagnosticInfoRef diagnostic, void *unit)
{
    g_autofree char *text = LLVMGetDiagInfoDescription(diagnostic);
    if (LLVMGetDiagInfoSeverity(diagnostic) == LLVMDSError)
        unit_fail(unit, "%s", text);
}

void vectorise_intrinsics(struct compilation *c)
{
    machine_adopt(&c->machine, c->unit.module);
    EACH_FUNCTION (function, c->unit.module)
        EACH_INSTRUCTION_OF (call, function)
            if (ir_calls(call, SLEEF_PREFIX))
                offer_vector_form(c, call);
    /* The loop vectoriser loses its test that an index such as `i % 16` does not wrap, if it has one for `i`
     * too (llvm-project issue 191382). So a loop that needs any such test stays scalar. */
    IR_SET_OPTIONS("--vectorize-scev-check-threshold=0", "--pragma-vectorize-scev-check-threshold=0");
    LLVMContextSetDiagnosticHandler(ir_context(), keep_only_errors, &c->unit);
    unit_optimise(&c->unit,
                  "function(loop-mssa(loop-rotate,licm,simple-loop-unswitch<nontrivial>),simplifycfg,"
                  "loop(indvars,loop-deletion),loop-vectorize)");
    unit_optimise(&c->unit, "function(instcombine<no-verify-fixpoint>,simplifycfg,slp-vectorizer)");
    unit_optimise(&c->unit, "function(instcombine<no-verify-fixpoint>)");
    LLVMContextSetDiagnosticHandler(ir_context(), NULL, NULL);
}
