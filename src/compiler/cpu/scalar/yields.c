/* The pass "yields" makes every loop that may wait let the other threads run, which is all that progress
 * needs: the executors run every other thread of the block before one that has yielded goes on, and the
 * runtime other blocks. polls.c decides which loops those are.
 *
 * A loop that seems to spin yields at each iteration. Any other, such as one that probes a hash table, has
 * some iterations to itself first, and most never yield at all:
 *
 *     do                           n = 0;
 *         body;             =>     do
 *     while (again);                   body;
 *                                  while (again && (++n < 64 || (yield(), n = 0, true)));
 *
 * A thread that yields also tells the runtime where it waits, and whether it has done any work since, so that
 * a kernel that only waits can be reported. A sleep becomes a wait for the clock.
 *
 * Needs: optimised code, with the variables placed, to tell a block's own memory from the rest. */
#include "compiler/core/source.h"
#include "compiler/cpu/scalar/polls.h"

#include <stddef.h>

enum { ITERATIONS_PER_YIELD = 64, MAX_SLEEP_NANOSECONDS = 1000000 /* as on a GPU */ };

/* Sleeps. */

static bool is_sleep(LLVMValueRef instruction)
{
    return primitive_of(instruction) == PRIMITIVE_sleep;
}

static bool erase_calls(struct compilation *c, bool (*is_needless)(LLVMValueRef call))
{
    bool erased = false;
    EACH_FUNCTION (function, c->unit.module)
        EACH_INSTRUCTION_OF (call, function)
            if (is_needless(call)) {
                LLVMInstructionEraseFromParent(call);
                erased = true;
            }
    return erased;
}

static bool is_unused_clock(LLVMValueRef call)
{
    return reads_clock(call) && !LLVMGetFirstUse(call);
}

/* Where only the answer ends a wait, no one can tell how long its sleeps were, and a yield does what they
 * were for. A fence stays in the place of each, so that the loop still reads memory again. */
static bool drop_back_offs(struct compilation *c, LLVMBuilderRef builder, LLVMValueRef function)
{
    g_autoptr(Cfg) cfg = cfg_new(function, NULL);
    bool dropped = false;
    EACH_INSTRUCTION_OF (call, function) {
        const struct cfg_block *block = cfg_find(cfg, LLVMGetInstructionParent(call));
        if (!is_sleep(call) || !block || !block->loop)
            continue;
        struct wait wait = examine_loop(c, cfg, block->loop);
        if (!wait.poll || !wait.is_endless)
            continue;
        ir_before(builder, call);
        if (!is_poll(wait.poll))
            LLVMBuildFence(builder, LLVMAtomicOrderingSequentiallyConsistent, true, "");
        LLVMInstructionEraseFromParent(call);
        dropped = true;
    }
    return dropped;
}

static void expand_sleep(LLVMBuilderRef builder, LLVMValueRef call)
{
    ir_before(builder, call);
    LLVMValueRef span = ir_intrinsic(builder, "llvm.umin", TYPES(ir_int(32)),
                                     VALUES(LLVMGetOperand(call, 0), ir_int32(MAX_SLEEP_NANOSECONDS)));
    LLVMValueRef due = LLVMBuildAdd(builder, primitive_call(builder, PRIMITIVE_elapsed, ir_int(64), NULL, 0),
                                    LLVMBuildZExt(builder, span, ir_int(64), ""), "due");
    LLVMBuildFence(builder, LLVMAtomicOrderingSequentiallyConsistent, true, "");
    LLVMBasicBlockRef before = ir_split_before(call), after = LLVMGetInstructionParent(call);
    LLVMBasicBlockRef asleep = LLVMInsertBasicBlockInContext(ir_context(), after, "asleep");
    LLVMSetSuccessor(LLVMGetBasicBlockTerminator(before), 0, asleep);
    LLVMPositionBuilderAtEnd(builder, asleep);
    LLVMValueRef now = primitive_call(builder, PRIMITIVE_elapsed, ir_int(64), NULL, 0);
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntULT, now, due, ""), asleep, after);
    LLVMInstructionEraseFromParent(call);
}

static void lower_sleeps(struct compilation *c, LLVMBuilderRef builder)
{
    bool dropped = false;
    EACH_FUNCTION (function, c->unit.module)
        dropped |= !LLVMIsDeclaration(function) && drop_back_offs(c, builder, function);
    /* The clock told them how long to last. */
    for (; dropped; dropped = erase_calls(c, is_unused_clock))
        unit_optimise(&c->unit, "function(adce,simplifycfg)");
    EACH_FUNCTION (function, c->unit.module)
        EACH_INSTRUCTION_OF (call, function)
            if (is_sleep(call))
                expand_sleep(builder, call);
}

/* Loops. */

struct cycle {
    LLVMBasicBlockRef header;
    GPtrArray *latches; /* their branches */
    struct wait wait;
    bool is_loop, is_outermost;
};

static void tell_runtime(LLVMBuilderRef builder, size_t field, LLVMValueRef value)
{
    LLVMValueRef progress = primitive_call(builder, PRIMITIVE_progress, ir_pointer(), NULL, 0);
    LLVMBuildStore(builder, value, ir_offset(builder, progress, ir_int64((int64_t)field)));
}

static void note_work(LLVMBuilderRef builder)
{
    tell_runtime(builder, offsetof(struct abi_progress, has_worked), ir_constant(ir_int(8), true));
}

static void build_yield(LLVMBuilderRef builder, const struct cycle *cycle)
{
    g_autofree char *place = source_place(cycle->wait.poll);
    tell_runtime(builder, offsetof(struct abi_progress, waiting_at),
                 LLVMBuildGlobalString(builder, place, "heddle.place"));
    LLVMValueRef yield = primitive_call(builder, PRIMITIVE_yield, ir_void(), NULL, 0);
    if (cycle->is_loop && cycle->wait.spins)
        ir_set_metadata(yield, SPINS, ir_empty_node());
}

static void demote_phis(LLVMBuilderRef builder, LLVMBasicBlockRef block)
{
    EACH_PHI (phi, block) {
        LLVMValueRef variable = ir_local(LLVMGetBasicBlockParent(block), LLVMTypeOf(phi), "");
        for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
            ir_before(builder, LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(phi, i)));
            LLVMBuildStore(builder, LLVMGetIncomingValue(phi, i), variable);
        }
        ir_after(builder, phi);
        ir_replace(phi, LLVMBuildLoad2(builder, LLVMTypeOf(phi), variable, ""));
    }
}

static void divert_edges(const struct cycle *cycle, LLVMBasicBlockRef entry, LLVMBasicBlockRef again)
{
    for (LLVMUseRef use; (use = LLVMGetFirstUse(LLVMBasicBlockAsValue(cycle->header)));) {
        LLVMValueRef branch = LLVMGetUser(use);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++)
            if (LLVMGetSuccessor(branch, i) == cycle->header)
                LLVMSetSuccessor(branch, i, g_ptr_array_find(cycle->latches, branch, NULL) ? again : entry);
    }
}

static LLVMBasicBlockRef block_before(const struct cycle *cycle, const char *name)
{
    return LLVMInsertBasicBlockInContext(ir_context(), cycle->header, name);
}

static void add_yield(LLVMBuilderRef builder, const struct cycle *cycle)
{
    demote_phis(builder, cycle->header);
    LLVMBasicBlockRef entry = block_before(cycle, "wait"), again = block_before(cycle, "again");
    divert_edges(cycle, entry, again);
    ir_before(builder, cycle->latches->pdata[0]);
    LLVMPositionBuilderAtEnd(builder, entry);
    if (cycle->is_outermost) /* to come here is to have got somewhere */
        note_work(builder);
    LLVMBasicBlockRef resume = cycle->wait.spins ? cycle->header : block_before(cycle, "resume");
    LLVMValueRef iterations =
        cycle->wait.spins ? NULL : ir_local(LLVMGetBasicBlockParent(entry), ir_int(32), "iterations");
    if (iterations)
        LLVMBuildStore(builder, ir_int32(0), iterations);
    LLVMBuildBr(builder, resume);

    LLVMPositionBuilderAtEnd(builder, again);
    if (iterations) {
        LLVMBasicBlockRef yield = block_before(cycle, "yield");
        LLVMValueRef count =
            LLVMBuildAdd(builder, LLVMBuildLoad2(builder, ir_int(32), iterations, ""), ir_int32(1), "");
        LLVMBuildStore(builder, count, iterations);
        LLVMBuildCondBr(builder,
                        LLVMBuildICmp(builder, LLVMIntULT, count, ir_int32(ITERATIONS_PER_YIELD), ""),
                        cycle->header, yield);
        LLVMPositionBuilderAtEnd(builder, resume);
        LLVMBuildBr(builder, cycle->header);
        LLVMPositionBuilderAtEnd(builder, yield);
    }
    build_yield(builder, cycle);
    LLVMBuildBr(builder, resume);
}

/* What a thread does to its block's memory may be only a way to pass on the answer. */
static bool is_work(LLVMValueRef instruction)
{
    return ir_address(instruction) && !LLVMIsALoadInst(instruction) &&
           !is_block_memory(unprobed_address(instruction)) &&
           (!LLVMGetFirstUse(instruction) || is_counting_atomic(instruction));
}

static bool is_inside_any(const struct cfg_block *loop, GHashTable *headers)
{
    while (loop && !g_hash_table_contains(headers, loop))
        loop = loop->outer;
    return loop != NULL;
}

/* A cycle with several entries is not examined, and so may wait. */
static struct cycle find_cycle(const struct compilation *c, const struct cfg *cfg,
                               const struct cfg_block *block)
{
    struct cycle cycle = {block->llvm, g_ptr_array_new(), .is_loop = true};
    for (unsigned i = 0; i < block->predecessors->len; i++) {
        const struct cfg_block *from = block->predecessors->pdata[i];
        if (from->number >= block->number) {
            g_ptr_array_add(cycle.latches, LLVMGetBasicBlockTerminator(from->llvm));
            cycle.is_loop &= cfg_dominates(block, from);
        }
    }
    if (!cycle.is_loop)
        cycle.wait = (struct wait){cycle.latches->pdata[0], .is_global = true};
    else if (cycle.latches->len > 0)
        cycle.wait = examine_loop(c, cfg, block);
    cycle.wait.spins |=
        c->is_debugged || !cycle.is_loop; /* its variables are in memory, so it is hard to tell */
    return cycle;
}

static void add_yields_to(struct compilation *c, LLVMBuilderRef builder, LLVMValueRef function)
{
    g_autoptr(Cfg) cfg = cfg_new(function, NULL);
    g_autoptr(GArray) cycles = g_array_new(false, false, sizeof(struct cycle));
    g_autoptr(GHashTable) waiting = g_hash_table_new(NULL, NULL);
    for (unsigned n = 0; n < cfg->blocks->len; n++) {
        struct cycle cycle = find_cycle(c, cfg, cfg_at(cfg, n));
        cycle.is_outermost = cycle.is_loop && !is_inside_any(cfg_at(cfg, n)->loop, waiting);
        if (cycle.wait.poll)
            g_hash_table_add(waiting, cfg_at(cfg, n));
        g_array_append_val(cycles, cycle);
    }
    for (unsigned n = 0; n < cfg->blocks->len; n++)
        EACH_INSTRUCTION (instruction, cfg_at(cfg, n)->llvm)
            if (is_inside_any(cfg_at(cfg, n)->loop, waiting) && is_work(instruction)) {
                ir_before(builder, instruction);
                note_work(builder);
                break;
            }
    for (unsigned n = 0; n < cycles->len; n++) {
        const struct cycle *cycle = &g_array_index(cycles, struct cycle, n);
        if (cycle->wait.poll) {
            add_yield(builder, cycle);
            c->traits.waits = true;
            c->result.flags |= ABI_YIELDS | (cycle->wait.is_global ? ABI_WAITS : 0);
        }
        g_ptr_array_unref(cycle->latches);
    }
}

void add_yields(struct compilation *c)
{
    unit_forbid(&c->unit, is_sleep, "sleep");
    if (!module_polls(c->unit.module))
        return;
    g_auto(LLVMBuilderRef) builder = ir_builder();
    lower_sleeps(c, builder);
    EACH_FUNCTION (function, c->unit.module)
        if (!LLVMIsDeclaration(function))
            add_yields_to(c, builder, function);
    if (c->traits.waits)
        unit_optimise(&c->unit, "function(mem2reg)");
}
