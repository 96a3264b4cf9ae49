/* Rewrites a kernel so that each thread may be at a place of its own. All threads go round one loop, with one
 * barrier. Each barrier or yield of the original is a suspend point, as in a coroutine: a thread notes where
 * it stopped, and goes on from there in the next round (Karrenberg and Hack, "Improving Performance of OpenCL
 * on CPUs", 2012, but with a state for each thread).
 *
 *     if (c) { A; barrier; }  B;
 *
 * becomes, in outline,
 *
 *     for (state = START; state != DONE; barrier)
 *         switch (state) {
 *         case START: if (c) { A; state = AFTER; break; }
 *         case AFTER: B; state = DONE;
 *         }
 *
 * A state is odd at a yield. Those threads go round an inner loop, at whose end the others wait, so a yield
 * releases no barrier.
 *
 * What a thread carries past a suspend point loses its shape, so the less code is inside, the better. For
 * yields it is often enough to make a machine of one barrier interval, the code between two barriers. */
#include "compiler/cpu/vector/vectoriser.h"

#define INTERVAL "heddle.interval_machine"

struct state_machine {
    LLVMBuilderRef builder;
    LLVMValueRef kernel, state, dispatch;
    LLVMBasicBlockRef suspend;
    unsigned points;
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

/* Indices keep their shapes if they are computed before the first suspend point. */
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

static LLVMBasicBlockRef block_at(const GPtrArray *blocks, unsigned index)
{
    return ((const struct cfg_block *)blocks->pdata[index])->llvm;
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
static GPtrArray *isolate_suspend_points(struct compilation *c)
{
    demote_values(c);
    ir_split_before(LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(c->unit.kernel)));
    GPtrArray *points = g_ptr_array_new();
    EACH_INSTRUCTION_OF (instruction, c->unit.kernel)
        if (primitive_kind(instruction) == KIND_BLOCK || is_end(instruction))
            g_ptr_array_add(points, instruction);
    for (unsigned i = 0; i < points->len; i++) {
        ir_split_before(points->pdata[i]);
        if (!is_end(points->pdata[i]))
            ir_split_before(LLVMGetNextInstruction(points->pdata[i]));
    }
    return points;
}

static LLVMBasicBlockRef successor_of(LLVMBasicBlockRef block)
{
    return LLVMGetSuccessor(LLVMGetBasicBlockTerminator(block), 0);
}

static LLVMValueRef load_state(const struct state_machine *m)
{
    return LLVMBuildLoad2(m->builder, ir_int(32), m->state, "");
}

static void end_with_jump(const struct state_machine *m, LLVMBasicBlockRef block, LLVMValueRef state,
                          LLVMBasicBlockRef target)
{
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(block));
    LLVMPositionBuilderAtEnd(m->builder, block);
    LLVMBuildStore(m->builder, state, m->state);
    LLVMBuildBr(m->builder, target);
}

static LLVMValueRef new_state(struct state_machine *m, bool yields)
{
    return ir_int32(2 * ++m->points + yields);
}

/* The machine starts after `entry`. Threads in a state that it does not know go to `otherwise`. */
static LLVMBasicBlockRef open_machine(struct state_machine *m, LLVMBasicBlockRef entry, LLVMValueRef resumed,
                                      LLVMBasicBlockRef otherwise)
{
    LLVMBasicBlockRef start = successor_of(entry), resume = ir_append_block(m->kernel, "resume");
    m->state = ir_local(m->kernel, ir_int(32), "state");
    m->suspend = ir_append_block(m->kernel, "suspend");
    end_with_jump(m, entry, ir_int32(0), resume);
    LLVMPositionBuilderAtEnd(m->builder, resume);
    if (resumed)
        LLVMBuildStore(m->builder, build_active_mask(m->builder), resumed);
    m->dispatch = LLVMBuildSwitch(m->builder, load_state(m), otherwise ? otherwise : start, 0);
    LLVMAddCase(m->dispatch, ir_int32(0), start);
    LLVMPositionBuilderAtEnd(m->builder, m->suspend);
    return resume;
}

static void repeat_while_yielding(const struct state_machine *m, LLVMBasicBlockRef resume)
{
    LLVMBasicBlockRef release = ir_append_block(m->kernel, "release");
    LLVMBuildCondBr(m->builder, LLVMBuildTrunc(m->builder, load_state(m), ir_int(1), "yields"), resume,
                    release);
    LLVMPositionBuilderAtEnd(m->builder, release);
}

static void add_suspend_point(struct state_machine *m, LLVMValueRef point)
{
    LLVMBasicBlockRef block = LLVMGetInstructionParent(point);
    LLVMValueRef state = new_state(m, primitive_of(point) == PRIMITIVE_yield);
    if (!is_end(point)) {
        LLVMAddCase(m->dispatch, state, successor_of(block));
        LLVMInstructionEraseFromParent(point);
    }
    end_with_jump(m, block, state, m->suspend);
}

/* Whether this was a value, with one store that dominated its loads, until a suspend point came between
 * them. */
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

bool build_kernel_machine(struct compilation *c, LLVMValueRef resumed)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    g_autoptr(GPtrArray) points = isolate_suspend_points(c);
    struct state_machine m = {.builder = builder, .kernel = c->unit.kernel};
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(m.kernel), exit = ir_append_block(m.kernel, "exit"),
                      round = ir_append_block(m.kernel, "round"),
                      resume = open_machine(&m, entry, resumed, exit);
    primitive_call(builder, c->traits.waits ? PRIMITIVE_yield : PRIMITIVE_barrier, ir_void(), NULL, 0);
    if (c->traits.waits)
        repeat_while_yielding(&m, resume);
    LLVMBuildBr(builder, round);
    LLVMSetSuccessor(LLVMGetBasicBlockTerminator(entry), 0, round);
    LLVMPositionBuilderAtEnd(builder, round);
    LLVMBuildBr(builder, resume);
    LLVMPositionBuilderAtEnd(builder, exit);
    LLVMBuildRetVoid(builder);
    for (unsigned i = 0; i < points->len; i++)
        add_suspend_point(&m, points->pdata[i]);
    return close_machines(c);
}

/* The code from some block on, up to the next barriers or the kernel's end. */
struct interval {
    GPtrArray *blocks, *exits;
};

static bool bounds_intervals(const struct cfg_block *block)
{
    return block->number == 0 || starts_with_barrier(block->llvm) ||
           is_end(LLVMGetFirstInstruction(block->llvm));
}

static void grow_interval(struct interval *interval, struct cfg_block *block)
{
    GPtrArray *list = bounds_intervals(block) ? interval->exits : interval->blocks;
    if (g_ptr_array_find(list, block, NULL))
        return;
    g_ptr_array_add(list, block);
    for (unsigned i = 0; list == interval->blocks && i < block->successors->len; i++)
        grow_interval(interval, block->successors->pdata[i]);
}

static bool has_one_entry(const struct interval *interval)
{
    for (unsigned i = 1; i < interval->blocks->len; i++) {
        const GPtrArray *predecessors = ((struct cfg_block *)interval->blocks->pdata[i])->predecessors;
        for (unsigned j = 0; j < predecessors->len; j++)
            if (!g_ptr_array_find(interval->blocks, predecessors->pdata[j], NULL))
                return false;
    }
    return true;
}

static unsigned count_barriers(const GPtrArray *exits)
{
    unsigned count = 0;
    for (unsigned i = 0; i < exits->len; i++)
        count += !is_end(LLVMGetFirstInstruction(block_at(exits, i)));
    return count;
}

/* The largest around `inside` that leads to one barrier at most. A branch that chooses among barriers is
 * uniform in any valid program, so it can stay outside; if it is not, divergent_barriers.c finds that out. */
static bool find_interval(struct interval *interval, struct cfg_block *start, const struct cfg_block *inside)
{
    if (bounds_intervals(start))
        return false;
    if (find_interval(interval, start->dominator, inside))
        return true;
    g_ptr_array_set_size(interval->blocks, 0);
    g_ptr_array_set_size(interval->exits, 0);
    grow_interval(interval, start);
    return start->predecessors->len == 1 && g_ptr_array_find(interval->blocks, inside, NULL) &&
           has_one_entry(interval) && interval->exits->len > 0 && count_barriers(interval->exits) <= 1;
}

/* Threads go to an exit once the machine has stopped. Only one block leads to each. */
static void add_exit(struct state_machine *m, LLVMValueRef exit_switch, const struct cfg_block *exit)
{
    LLVMValueRef state = new_state(m, false);
    end_with_jump(m, block_at(exit->predecessors, 0), state, m->suspend);
    if (LLVMGetSwitchDefaultDest(exit_switch) != exit->llvm)
        LLVMAddCase(exit_switch, state, exit->llvm);
}

static bool build_interval_machine(struct compilation *c, LLVMBuilderRef builder, LLVMValueRef yield,
                                   LLVMValueRef resumed)
{
    g_autoptr(Cfg) cfg = cfg_new(c->unit.kernel, NULL);
    g_autoptr(GPtrArray) blocks = g_ptr_array_new(), exits = g_ptr_array_new();
    struct interval interval = {blocks, exits};
    struct cfg_block *inside = cfg_find(cfg, LLVMGetInstructionParent(yield));
    if (!inside || !find_interval(&interval, inside, inside))
        return false;

    LLVMBasicBlockRef entry = ir_split_before(LLVMGetFirstInstruction(block_at(blocks, 0)));
    struct state_machine m = {.builder = builder, .kernel = c->unit.kernel};
    LLVMBasicBlockRef resume = open_machine(&m, entry, resumed, NULL);
    ir_set_metadata(primitive_call(builder, PRIMITIVE_yield, ir_void(), NULL, 0), INTERVAL, ir_empty_node());
    repeat_while_yielding(&m, resume);
    LLVMValueRef exit_switch = LLVMBuildSwitch(builder, load_state(&m), block_at(exits, 0), 0);
    for (unsigned i = 0; i < exits->len; i++)
        add_exit(&m, exit_switch, exits->pdata[i]);
    for (unsigned i = 0; i < blocks->len; i++) {
        LLVMValueRef first = LLVMGetFirstInstruction(block_at(blocks, i));
        if (primitive_of(first) == PRIMITIVE_yield)
            add_suspend_point(&m, first);
    }
    return true;
}

static LLVMValueRef find_unlowered_yield(const struct compilation *c)
{
    EACH_INSTRUCTION_OF (call, c->unit.kernel)
        if (primitive_of(call) == PRIMITIVE_yield && !ir_metadata(call, INTERVAL))
            return call;
    return NULL;
}

bool build_interval_machines(struct compilation *c, LLVMValueRef resumed)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    g_ptr_array_unref(isolate_suspend_points(c));
    for (LLVMValueRef yield = NULL; (yield = find_unlowered_yield(c));)
        if (!build_interval_machine(c, builder, yield, resumed))
            return false;
    return close_machines(c);
}

bool is_interval_machine(const struct node *loop)
{
    EACH_NODE (node, loop->body)
        if (loop->kind == NODE_LOOP && node->kind == NODE_BLOCK)
            EACH_INSTRUCTION (call, node->block)
                if (ir_metadata(call, INTERVAL))
                    return true;
    return false;
}
