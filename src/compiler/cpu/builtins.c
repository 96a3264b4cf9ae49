/* Spells what clang leaves of CUDA's built-ins as primitives: threadIdx and its kin, printf and traps. It
 * also expands the counting barrier into plain ones, so that neither executor has to know of it. */
#include "compiler/cpu/compilation.h"

#include <string.h>

static const struct {
    const char *name;
    enum primitive x;
} index_variables[] = {
    {"threadIdx", PRIMITIVE_thread_x},
    {"blockIdx", PRIMITIVE_block_x},
    {"blockDim", PRIMITIVE_block_dim_x},
    {"gridDim", PRIMITIVE_grid_dim_x},
};

static LLVMValueRef make_index_variable(LLVMBuilderRef builder, LLVMValueRef global, void *function)
{
    for (size_t i = 0; i < G_N_ELEMENTS(index_variables); i++) {
        if (!LLVMIsDeclaration(global) || strcmp(ir_name(global), index_variables[i].name) != 0)
            continue;
        LLVMValueRef copy = ir_local(function, LLVMArrayType2(ir_int(32), 3), ir_name(global));
        for (unsigned axis = 0; axis < 3; axis++)
            LLVMBuildStore(builder, primitive_index(builder, index_variables[i].x + axis),
                           ir_offset(builder, copy, ir_int64(axis * (int64_t)sizeof(uint32_t))));
        return copy;
    }
    return NULL;
}

static void build_barrier(LLVMBuilderRef builder)
{
    primitive_call(builder, PRIMITIVE_barrier, ir_void(), NULL, 0);
}

static LLVMValueRef count_at_barrier(struct compilation *c, LLVMBuilderRef builder, LLVMValueRef predicate)
{
    static const char name[] = "heddle.barrier_count";
    LLVMValueRef counter = LLVMGetNamedGlobal(c->module, name);
    if (!counter) {
        counter = LLVMAddGlobal(c->module, ir_int(32), name);
        LLVMSetSection(counter, SHARED_SECTION);
    }
    LLVMBuildStore(builder, ir_int32(0), counter);
    build_barrier(builder);
    LLVMValueRef vote = LLVMBuildZExt(builder, LLVMBuildIsNotNull(builder, predicate, ""), ir_int(32), "");
    LLVMBuildAtomicRMW(builder, LLVMAtomicRMWBinOpAdd, counter, vote, LLVMAtomicOrderingMonotonic, false);
    build_barrier(builder);
    LLVMValueRef count = LLVMBuildLoad2(builder, ir_int(32), counter, "count");
    build_barrier(builder);
    return count;
}

void build_trap(LLVMBuilderRef builder)
{
    primitive_call(builder, PRIMITIVE_fault, ir_void(), VALUES(ir_int32(ABI_FAULT_TRAP)));
}

static void expand_call(struct compilation *c, LLVMBuilderRef builder, LLVMValueRef call)
{
    ir_before(builder, call);
    if (primitive_of(call) == PRIMITIVE_barrier_count) {
        ir_replace(call, count_at_barrier(c, builder, LLVMGetOperand(call, 0)));
    } else if (strcmp(ir_name(ir_callee(call)), "vprintf") == 0) {
        LLVMValueRef format = LLVMGetOperand(call, 0), arguments = LLVMGetOperand(call, 1);
        ir_replace(call, primitive_call(builder, PRIMITIVE_print, ir_int(32), VALUES(format, arguments)));
    } else if (ir_calls(call, "llvm.trap") || ir_calls(call, "llvm.debugtrap")) {
        build_trap(builder);
        LLVMInstructionEraseFromParent(call);
    }
}

void expand_builtins(struct compilation *c)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    EACH_FUNCTION (function, c->module) {
        ir_replace_globals(function, make_index_variable, function);
        EACH_INSTRUCTION_OF (instruction, function)
            if (ir_callee(instruction))
                expand_call(c, builder, instruction);
    }
    primitive_describe_all(c->module);
}
