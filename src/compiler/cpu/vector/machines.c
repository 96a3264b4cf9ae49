/* State machines. All threads go round one loop, with one barrier. Each notes where it stopped, and goes on
 * from there (Karrenberg and Hack, "Improving Performance of OpenCL on CPUs", 2012, with a state for each
 * thread). What a thread carries from stop to stop loses its shape, so the less code is inside, the better.
 *
 * A state is odd at a yield. Those threads go round an inner loop, at whose end the others wait, so a yield
 * releases no barrier. */
#include "compiler/cpu/vector/vectoriser.h"

#define REGION "heddle.region"

struct machine_builder {
    LLVMBuilderRef builder;
    LLVMValueRef kernel, state, dispatch;
    LLVMBasicBlockRef meeting;
    unsigned stops;
};

static bool is_known_at_entry(LLVMValueRef instruction, LLVMBasicBlockRef entry)
{
    EACH_OPERAND (i, instruction) {
        LLVMValueRef operand = LLVMIsAInstruction(LLVMGetOperand(instruction, i));
        if (operand && LLVMGetInstructionParent(operand) != entry)
            return false;
    }
    return is_index_arithmetic(instruction) || primitive_kind(instruction) == KIND_INDEX;
}

/* What a thread carries from one stop to the next loses its shape, so indices are computed before them
 * all. */
static void hoist_indices(struct compilation *c)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    g_autoptr(Cfg) cfg = cfg_new(c->unit.kernel, NULL);
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(c->unit.kernel);
    LLVMPositionBuilderBefore(builder, LLVMGetBasicBlockTerminator(entry));
    for (unsigned n = 1; n < cfg->blocks->len; n++)
        EACH_INSTRUCTION (instruction, cfg_at(cfg, n)->llvm)
            if (is_known_at_entry(instruction, entry)) {
                LLVMInstructionRemoveFromParent(instruction);
                LLVMInsertIntoBuilder(builder, instruction);
            }
}

static bool is_end(LLVMValueRef instruction)
{
    return LLVMIsAReturnInst(instruction) || LLVMIsAUnreachableInst(instruction);
}

void demote_values(struct compilation *c)
{
    hoist_indices(c);
    unit_optimise(&c->unit, "function(reg2mem)");
}

/* Leaves no phis, and gives the entry and each barrier, yield and return a block of its own. */
static GPtrArray *isolate_stops(struct compilation *c)
{
    demote_values(c);
    ir_split_before(LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(c->unit.kernel)));
    GPtrArray *stops = g_ptr_array_new();
    EACH_INSTRUCTION_OF (instruction, c->unit.kernel)
        if (primitive_kind(instruction) == KIND_BLOCK || is_end(instruction))
            g_ptr_array_add(stops, instruction);
    for (unsigned i = 0; i < stops->len; i++) {
        ir_split_before(stops->pdata[i]);
        if (!is_end(stops->pdata[i]))
            ir_split_before(LLVMGetNextInstruction(stops->pdata[i]));
    }
    return stops;
}

static LLVMBasicBlockRef successor_of(LLVMBasicBlockRef block)
{
    return LLVMGetSuccessor(LLVMGetBasicBlockTerminator(block), 0);
}

static LLVMValueRef load_state(const struct machine_builder *m)
{
    return LLVMBuildLoad2(m->builder, ir_int(32), m->state, "");
}

static void end_with_jump(const struct machine_builder *m, LLVMBasicBlockRef block, LLVMValueRef state,
                          LLVMBasicBlockRef target)
{
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(block));
    LLVMPositionBuilderAtEnd(m->builder, block);
    LLVMBuildStore(m->builder, state, m->state);
    LLVMBuildBr(m->builder, target);
}

static LLVMValueRef new_state(struct machine_builder *m, bool yields)
{
    return ir_int32(2 * ++m->stops + yields);
}

/* The machine starts after `entry`. Threads in a state that it does not know go to `otherwise`. */
static LLVMBasicBlockRef open_machine(struct machine_builder *m, LLVMBasicBlockRef entry,
                                      LLVMValueRef running, LLVMBasicBlockRef otherwise)
{
    LLVMBasicBlockRef start = successor_of(entry), resume = ir_append_block(m->kernel, "resume");
    m->state = ir_local(m->kernel, ir_int(32), "state");
    m->meeting = ir_append_block(m->kernel, "meeting");
    end_with_jump(m, entry, ir_int32(0), resume);
    LLVMPositionBuilderAtEnd(m->builder, resume);
    if (running)
        LLVMBuildStore(m->builder, build_roll_call(m->builder), running);
    m->dispatch = LLVMBuildSwitch(m->builder, load_state(m), otherwise ? otherwise : start, 0);
    LLVMAddCase(m->dispatch, ir_int32(0), start);
    LLVMPositionBuilderAtEnd(m->builder, m->meeting);
    return resume;
}

static void repeat_while_yielding(const struct machine_builder *m, LLVMBasicBlockRef resume)
{
    LLVMBasicBlockRef release = ir_append_block(m->kernel, "release");
    LLVMBuildCondBr(m->builder, LLVMBuildTrunc(m->builder, load_state(m), ir_int(1), "yields"), resume,
                    release);
    LLVMPositionBuilderAtEnd(m->builder, release);
}

static void add_stop(struct machine_builder *m, LLVMValueRef stop)
{
    LLVMBasicBlockRef block = LLVMGetInstructionParent(stop);
    LLVMValueRef state = new_state(m, primitive_of(stop) == PRIMITIVE_yield);
    if (!is_end(stop)) {
        LLVMAddCase(m->dispatch, state, successor_of(block));
        LLVMInstructionEraseFromParent(stop);
    }
    end_with_jump(m, block, state, m->meeting);
}

/* Whether this was a value, with one store that dominated its loads, until a stop came between them. */
static bool is_carried(const struct cfg *cfg, LLVMValueRef variable)
{
    const struct cfg_block *definition = NULL;
    EACH_USE (use, variable) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsALoadInst(user))
            continue;
        if (definition || !LLVMIsAStoreInst(user))
            return false;
        definition = cfg_find(cfg, LLVMGetInstructionParent(user));
    }
    EACH_USE (use, variable) {
        const struct cfg_block *block = cfg_find(cfg, LLVMGetInstructionParent(LLVMGetUser(use)));
        if (definition && block && !cfg_dominates(definition, block))
            return true;
    }
    return false;
}

/* What threads carry stays in variables until the code is structured. As values they would have a phi
 * wherever ways join, and structuring makes another variable of each phi: the code would grow with the
 * cube. */
static bool close_machines(struct compilation *c)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    g_autoptr(Cfg) cfg = cfg_new(c->unit.kernel, NULL);
    g_autoptr(GPtrArray) escapes =
        g_ptr_array_new_with_free_func((GDestroyNotify)LLVMInstructionEraseFromParent);
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(c->unit.kernel);
    LLVMPositionBuilderBefore(builder, LLVMGetBasicBlockTerminator(entry));
    EACH_INSTRUCTION (variable, entry)
        if (LLVMIsAAllocaInst(variable) && is_carried(cfg, variable))
            g_ptr_array_add(escapes, LLVMBuildPtrToInt(builder, variable, ir_int(64), ""));
    unit_optimise(&c->unit, "function(mem2reg,lower-switch,fix-irreducible)");
    return true;
}

bool build_kernel_machine(struct compilation *c, LLVMValueRef running)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    g_autoptr(GPtrArray) stops = isolate_stops(c);
    struct machine_builder m = {.builder = builder, .kernel = c->unit.kernel};
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(c->unit.kernel),
                      exit = ir_append_block(c->unit.kernel, "exit"),
                      round = ir_append_block(c->unit.kernel, "round"),
                      resume = open_machine(&m, entry, running, exit);
    primitive_call(builder, c->traits.waits ? PRIMITIVE_yield : PRIMITIVE_barrier, ir_void(), NULL, 0);
    if (c->traits.waits)
        repeat_while_yielding(&m, resume);
    LLVMBuildBr(builder, round);
    LLVMSetSuccessor(LLVMGetBasicBlockTerminator(entry), 0, round);
    LLVMPositionBuilderAtEnd(builder, round);
    LLVMBuildBr(builder, resume);
    LLVMPositionBuilderAtEnd(builder, exit);
    LLVMBuildRetVoid(builder);
    for (unsigned i = 0; i < stops->len; i++)
        add_stop(&m, stops->pdata[i]);
    return close_machines(c);
}

/* The code from some block on, up to the next barriers or the kernel's end. */
struct region {
    GPtrArray *blocks, *exits;
};

static bool bounds_regions(const struct cfg_block *block)
{
    LLVMValueRef first = LLVMGetFirstInstruction(block->llvm);
    return block->number == 0 || primitive_of(first) == PRIMITIVE_barrier || is_end(first);
}

static void grow_region(struct region *region, struct cfg_block *block)
{
    GPtrArray *list = bounds_regions(block) ? region->exits : region->blocks;
    if (g_ptr_array_find(list, block, NULL))
        return;
    g_ptr_array_add(list, block);
    for (unsigned i = 0; list == region->blocks && i < block->successors->len; i++)
        grow_region(region, block->successors->pdata[i]);
}

static bool has_one_entry(const struct region *region)
{
    for (unsigned i = 1; i < region->blocks->len; i++) {
        const GPtrArray *predecessors = ((struct cfg_block *)region->blocks->pdata[i])->predecessors;
        for (unsigned j = 0; j < predecessors->len; j++)
            if (!g_ptr_array_find(region->blocks, predecessors->pdata[j], NULL))
                return false;
    }
    return true;
}

static unsigned count_barriers(const GPtrArray *exits)
{
    unsigned count = 0;
    for (unsigned i = 0; i < exits->len; i++)
        count += !is_end(LLVMGetFirstInstruction(((struct cfg_block *)exits->pdata[i])->llvm));
    return count;
}

/* The largest around `inside` that leads to one barrier at most. A branch that chooses among barriers is
 * uniform in any valid program, so it can stay outside; if it is not, barriers.c finds threads stranded. */
static bool find_region(struct region *region, struct cfg_block *start, const struct cfg_block *inside)
{
    if (bounds_regions(start))
        return false;
    if (find_region(region, start->dominator, inside))
        return true;
    g_ptr_array_set_size(region->blocks, 0);
    g_ptr_array_set_size(region->exits, 0);
    grow_region(region, start);
    return start->predecessors->len == 1 && g_ptr_array_find(region->blocks, inside, NULL) &&
           has_one_entry(region) && region->exits->len > 0 && count_barriers(region->exits) <= 1;
}

/* Threads go to an exit once the machine has stopped. Only one block leads to each. */
static void add_exit(struct machine_builder *m, LLVMValueRef parting, const struct cfg_block *exit)
{
    LLVMValueRef state = new_state(m, false);
    end_with_jump(m, ((struct cfg_block *)exit->predecessors->pdata[0])->llvm, state, m->meeting);
    if (LLVMGetSwitchDefaultDest(parting) != exit->llvm)
        LLVMAddCase(parting, state, exit->llvm);
}

static bool build_region_machine(struct compilation *c, LLVMBuilderRef builder, LLVMValueRef yield,
                                 LLVMValueRef running)
{
    g_autoptr(Cfg) cfg = cfg_new(c->unit.kernel, NULL);
    g_autoptr(GPtrArray) blocks = g_ptr_array_new(), exits = g_ptr_array_new();
    struct region region = {blocks, exits};
    struct cfg_block *inside = cfg_find(cfg, LLVMGetInstructionParent(yield));
    if (!inside || !find_region(&region, inside, inside))
        return false;

    LLVMBasicBlockRef entry =
        ir_split_before(LLVMGetFirstInstruction(((struct cfg_block *)blocks->pdata[0])->llvm));
    struct machine_builder m = {.builder = builder, .kernel = c->unit.kernel};
    LLVMBasicBlockRef resume = open_machine(&m, entry, running, NULL);
    ir_set_metadata(primitive_call(builder, PRIMITIVE_yield, ir_void(), NULL, 0), REGION, ir_empty_node());
    repeat_while_yielding(&m, resume);
    LLVMValueRef parting =
        LLVMBuildSwitch(builder, load_state(&m), ((struct cfg_block *)exits->pdata[0])->llvm, 0);
    for (unsigned i = 0; i < exits->len; i++)
        add_exit(&m, parting, exits->pdata[i]);
    for (unsigned i = 0; i < blocks->len; i++) {
        LLVMValueRef first = LLVMGetFirstInstruction(((struct cfg_block *)blocks->pdata[i])->llvm);
        if (primitive_of(first) == PRIMITIVE_yield)
            add_stop(&m, first);
    }
    return true;
}

static LLVMValueRef find_open_yield(const struct compilation *c)
{
    EACH_INSTRUCTION_OF (call, c->unit.kernel)
        if (primitive_of(call) == PRIMITIVE_yield && !ir_metadata(call, REGION))
            return call;
    return NULL;
}

bool build_region_machines(struct compilation *c, LLVMValueRef running)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    g_ptr_array_unref(isolate_stops(c));
    for (LLVMValueRef yield = NULL; (yield = find_open_yield(c));)
        if (!build_region_machine(c, builder, yield, running))
            return false;
    return close_machines(c);
}

bool is_region_machine(const struct node *loop)
{
    EACH_NODE (node, loop->body)
        if (loop->kind == NODE_LOOP && node->kind == NODE_BLOCK)
            EACH_INSTRUCTION (call, node->block)
                if (ir_metadata(call, REGION))
                    return true;
    return false;
}
