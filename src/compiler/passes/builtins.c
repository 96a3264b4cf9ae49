/* The pass "builtins" spells what clang leaves of CUDA's built-ins as primitives: threadIdx, blockIdx,
 * blockDim, gridDim, printf and traps.
 *
 *     load i32, ptr getelementptr (i32, ptr @threadIdx, i32 1)  =>  call i32 @__heddle_thread_y()
 *     call void @llvm.trap()                                    =>  call void @__heddle_fault(i32 0)
 *
 * Each function gets a local copy of the index variables that it uses, as a program may take their addresses;
 * SROA removes the copy. A counting barrier (__syncthreads_count) becomes an atomic addition to shared memory
 * between plain barriers, so that neither executor has to know of it.
 *
 * Afterwards every primitive has the attributes that tell LLVM whether it may be moved or merged. */
#include "common/abi.h"
#include "compiler/passes/passes.h"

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

static LLVMValueRef make_index_variable(LLVMBuilderRef builder, LLVMValueRef global, void *data G_GNUC_UNUSED)
{
    for (size_t i = 0; i < G_N_ELEMENTS(index_variables); i++)
        if (LLVMIsDeclaration(global) && strcmp(ir_name(global), index_variables[i].name) == 0)
            return primitive_index_variable(builder, index_variables[i].x, ir_name(global));
    return NULL;
}

static void build_barrier(LLVMBuilderRef builder)
{
    primitive_call(builder, PRIMITIVE_barrier, ir_void(), NULL, 0);
}

static LLVMValueRef count_at_barrier(struct unit *unit, LLVMBuilderRef builder, LLVMValueRef predicate)
{
    static const char name[] = "heddle.barrier_count";
    LLVMValueRef counter = LLVMGetNamedGlobal(unit->module, name);
    if (!counter) {
        counter = LLVMAddGlobal(unit->module, ir_int(32), name);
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

static bool is_counting_barrier(LLVMValueRef instruction)
{
    return primitive_of(instruction) == PRIMITIVE_barrier_count;
}

void build_trap(LLVMBuilderRef builder)
{
    primitive_call(builder, PRIMITIVE_fault, ir_void(), VALUES(ir_int32(ABI_FAULT_TRAP)));
}

static void expand_call(struct unit *unit, LLVMBuilderRef builder, LLVMValueRef call)
{
    ir_before(builder, call);
    if (is_counting_barrier(call)) {
        ir_replace(call, count_at_barrier(unit, builder, LLVMGetOperand(call, 0)));
    } else if (strcmp(ir_name(ir_callee(call)), "vprintf") == 0) {
        LLVMValueRef format = LLVMGetOperand(call, 0), arguments = LLVMGetOperand(call, 1);
        ir_replace(call, primitive_call(builder, PRIMITIVE_print, ir_int(32), VALUES(format, arguments)));
    } else if (ir_calls(call, "llvm.trap") || ir_calls(call, "llvm.debugtrap")) {
        build_trap(builder);
        LLVMInstructionEraseFromParent(call);
    }
}

void expand_builtins(struct unit *unit)
{
    unit_forbid(unit, is_counting_barrier, "counting barrier");
    g_auto(LLVMBuilderRef) builder = ir_builder();
    EACH_FUNCTION (function, unit->module) {
        ir_replace_globals(function, make_index_variable, NULL);
        EACH_INSTRUCTION_OF (instruction, function)
            if (ir_callee(instruction))
                expand_call(unit, builder, instruction);
    }
    primitive_describe_all(unit->module);
}
