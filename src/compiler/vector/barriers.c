/* Gangs go through an if or a loop with a barrier in it together, and threads that skip it wait at its end.
 * That is wrong only if those threads had something to do meanwhile: on a GPU they would run on, to their
 * exit or to another barrier, and release this one.
 *
 * Such a kernel is rewritten as a state machine with one barrier, which every thread reaches. Each thread
 * notes where it stopped, or that it has returned, and goes on from there (Karrenberg and Hack, "Improving
 * Performance of OpenCL on CPUs", 2012, with a state for each thread). */
#include "compiler/vector/vectoriser.h"

static LLVMValueRef find_stranding(struct vectoriser *v, const struct node *parent)
{
    EACH_NODE (node, parent->body) {
        if (node->kind == NODE_BLOCK || !node->has_barrier)
            continue;
        LLVMValueRef condition = node_condition(node);
        if (node->strands && shape_of(v, condition)->varies & ~(unsigned)BY_MEMBER)
            return condition;
        condition = find_stranding(v, node);
        if (condition)
            return condition;
    }
    return NULL;
}

static void stop_at(LLVMBuilderRef builder, LLVMBasicBlockRef block, LLVMValueRef state, LLVMValueRef number,
                    LLVMBasicBlockRef meeting)
{
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(block));
    LLVMPositionBuilderAtEnd(builder, block);
    LLVMBuildStore(builder, number, state);
    LLVMBuildBr(builder, meeting);
}

static void build_state_machine(struct compilation *c)
{
    compilation_optimise(c, "function(reg2mem)");
    g_autoptr(GPtrArray) stops = g_ptr_array_new();
    EACH_INSTRUCTION_OF (instruction, c->kernel)
        if (primitive_of(instruction) == PRIMITIVE_barrier || LLVMIsAReturnInst(instruction) ||
            LLVMIsAUnreachableInst(instruction))
            g_ptr_array_add(stops, instruction);

    LLVMValueRef state = ir_local(c->kernel, ir_int(32), "state");
    LLVMValueRef first_branch = LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(c->kernel));
    LLVMBasicBlockRef entry = ir_split_before(first_branch), start = LLVMGetInstructionParent(first_branch);
    LLVMBasicBlockRef resume = ir_append_block(c->kernel, "resume"),
                      meeting = ir_append_block(c->kernel, "meeting");
    LLVMBasicBlockRef exit = ir_append_block(c->kernel, "exit");
    g_auto(LLVMBuilderRef) builder = ir_builder();
    stop_at(builder, entry, state, ir_int32(0), resume);
    LLVMPositionBuilderAtEnd(builder, meeting);
    primitive_call(builder, PRIMITIVE_barrier, ir_void(), NULL, 0);
    LLVMBuildBr(builder, resume);
    LLVMPositionBuilderAtEnd(builder, exit);
    LLVMBuildRetVoid(builder);
    LLVMPositionBuilderAtEnd(builder, resume);
    LLVMValueRef dispatch =
        LLVMBuildSwitch(builder, LLVMBuildLoad2(builder, ir_int(32), state, ""), exit, stops->len + 1);
    LLVMAddCase(dispatch, ir_int32(0), start);

    for (unsigned i = 0; i < stops->len; i++) {
        LLVMValueRef stop = stops->pdata[i];
        bool goes_on = LLVMIsACallInst(stop) != NULL;
        stop_at(builder, goes_on ? ir_split_before(stop) : LLVMGetInstructionParent(stop), state,
                ir_int32(i + 1), meeting);
        if (goes_on) {
            LLVMAddCase(dispatch, ir_int32(i + 1), LLVMGetInstructionParent(stop));
            LLVMInstructionEraseFromParent(stop);
        }
    }
    compilation_optimise(c, "function(mem2reg,lower-switch,fix-irreducible)");
}

void unite_barriers(struct compilation *c)
{
    LLVMValueRef condition = find_stranding(c->vectoriser, c->vectoriser->tree);
    if (!condition)
        return;
    compilation_remark(c, condition,
                       "threads of a block may take different ways to a barrier, which is slow");
    c->module = c->vectoriser->unstructured;
    c->kernel = LLVMGetNamedFunction(c->module, ir_name(c->kernel));
    build_state_machine(c);
    structurise(c);
    find_shapes(c);
}
