/* Brings the lanes of a warp operation together in a state machine, where each lane goes at its own pace.
 *
 * An operation first tests whether all the lanes that it names are active, as they nearly always are. If not,
 * one that convergence.c has proved waits where it is, since the others will come to the same place, or exit:
 *
 *     if (mask & ~active)
 *         do yield; while (mask & resumed & ~active);
 *     shuffle(mask, ...);
 *
 * An unproved one goes to a rendezvous, and so does any other in the same barrier interval that could have
 * its mask, as that may be where its lanes arrive. There lanes meet by their masks, just as fibers do
 * (runtime/cpu/fibers.c), and each then goes back to its own site with its result.
 *
 * `resumed` is a variable with the lanes that the machine has resumed in this round. The rest have exited, or
 * are at a barrier, and no one waits for them. */
#include "compiler/cpu/vector/vectoriser.h"

enum { BALLOT = ABI_WARP_SIZE }; /* in place of a source lane */

static LLVMValueRef build_vote(LLVMBuilderRef builder, LLVMValueRef predicate)
{
    return primitive_call(builder, PRIMITIVE_gang_vote, ir_int(32),
                          VALUES(LLVMGetPoison(ir_int(32)), predicate));
}

static LLVMValueRef build_permute(LLVMBuilderRef builder, LLVMValueRef value, LLVMValueRef source)
{
    return primitive_call(builder, PRIMITIVE_permute, ir_int(32),
                          VALUES(LLVMGetPoison(ir_int(32)), value, source));
}

LLVMValueRef build_active_mask(LLVMBuilderRef builder)
{
    return build_vote(builder, ir_bool(true));
}

static LLVMValueRef load_word(LLVMBuilderRef builder, LLVMValueRef variable)
{
    return LLVMBuildLoad2(builder, ir_int(32), variable, "");
}

static LLVMValueRef lacks_any(LLVMBuilderRef builder, LLVMValueRef wanted, LLVMValueRef present)
{
    return LLVMBuildIsNotNull(builder, LLVMBuildAnd(builder, wanted, LLVMBuildNot(builder, present, ""), ""),
                              "lacks");
}

/* Returns the block that lanes go to if the test fails, with the builder in it. */
static LLVMBasicBlockRef test_convergence(LLVMBuilderRef builder, LLVMValueRef call)
{
    ir_before(builder, call);
    LLVMValueRef lacks = lacks_any(builder, member_mask(call), build_active_mask(builder));
    return ir_insert_if_then(builder, lacks, call, "diverged");
}

/* Proved operations. */

/* Collects the warp operations that follow from `start` before the whole warp has met again. */
static void find_operations_after(LLVMValueRef start, GHashTable *visited, GPtrArray *operations)
{
    if (!g_hash_table_add(visited, start))
        return;
    LLVMValueRef met = NULL, last = start;
    for (LLVMValueRef next = start; next; next = LLVMGetNextInstruction(last = next)) {
        if (primitive_kind(next) == KIND_BLOCK)
            return;
        LLVMValueRef mask = member_mask(next);
        if (!mask || mask == met)
            continue;
        g_ptr_array_add(operations, next);
        met = mask;
        if (mask == ir_int32(-1))
            return;
    }
    for (unsigned i = 0; i < LLVMGetNumSuccessors(last); i++)
        find_operations_after(LLVMGetFirstInstruction(LLVMGetSuccessor(last, i)), visited, operations);
}

static void await_lanes(LLVMBuilderRef builder, LLVMValueRef call, LLVMValueRef resumed)
{
    LLVMBasicBlockRef diverged = test_convergence(builder, call);
    primitive_call(builder, PRIMITIVE_yield, ir_void(), NULL, 0);
    LLVMValueRef expected = LLVMBuildAnd(builder, member_mask(call), load_word(builder, resumed), "");
    LLVMBuildCondBr(builder, lacks_any(builder, expected, build_active_mask(builder)), diverged,
                    LLVMGetInstructionParent(call));
}

/* Unproved operations. */

struct rendezvous {
    LLVMValueRef mask, value, source, site, result; /* variables */
    LLVMBasicBlockRef entry;
    LLVMValueRef dispatch;
};

/* The active lanes that have the same key as this one. Each iteration settles the key of the lowest that is
 * left. */
static LLVMValueRef find_group(LLVMBuilderRef builder, LLVMValueRef kernel, LLVMValueRef key)
{
    LLVMBasicBlockRef match = ir_append_block(kernel, "match"), matched = ir_append_block(kernel, "matched");
    LLVMBuildBr(builder, match);
    LLVMPositionBuilderAtEnd(builder, match);
    LLVMValueRef lowest = ir_intrinsic(builder, "llvm.cttz", TYPES(ir_int(32)),
                                       VALUES(build_active_mask(builder), ir_bool(true)));
    LLVMValueRef is_same = LLVMBuildICmp(builder, LLVMIntEQ, build_permute(builder, key, lowest), key, "");
    LLVMValueRef group = build_vote(builder, is_same);
    LLVMBuildCondBr(builder, is_same, matched, match);
    LLVMPositionBuilderAtEnd(builder, matched);
    return group;
}

static LLVMValueRef exchange_in_group(LLVMBuilderRef builder, const struct rendezvous *r, LLVMValueRef group)
{
    LLVMValueRef value = LLVMBuildFreeze(builder, load_word(builder, r->value), ""),
                 source = load_word(builder, r->source);
    LLVMValueRef lane = LLVMBuildAnd(builder, source, ir_int32(ABI_WARP_SIZE - 1), "");
    LLVMValueRef takes_part = LLVMBuildTrunc(builder, LLVMBuildLShr(builder, group, lane, ""), ir_int(1), "");
    LLVMValueRef moved =
        LLVMBuildSelect(builder, takes_part, build_permute(builder, value, lane), ir_int32(0), "");
    LLVMValueRef votes =
        LLVMBuildAnd(builder, build_vote(builder, LLVMBuildIsNotNull(builder, value, "")), group, "");
    return LLVMBuildSelect(builder, LLVMBuildICmp(builder, LLVMIntEQ, source, ir_int32(BALLOT), ""), votes,
                           moved, "");
}

static void build_rendezvous(LLVMBuilderRef builder, struct rendezvous *r, LLVMValueRef resumed,
                             LLVMBasicBlockRef first_exit)
{
    LLVMValueRef kernel = LLVMGetBasicBlockParent(first_exit);
    *r = (struct rendezvous){ir_local(kernel, ir_int(32), "mask"),
                             ir_local(kernel, ir_int(32), "value"),
                             ir_local(kernel, ir_int(32), "source"),
                             ir_local(kernel, ir_int(32), "site"),
                             ir_local(kernel, ir_int(32), "result"),
                             ir_append_block(kernel, "rendezvous"),
                             NULL};
    LLVMPositionBuilderAtEnd(builder, r->entry);
    primitive_call(builder, PRIMITIVE_yield, ir_void(), NULL, 0);
    LLVMValueRef live = load_word(builder, resumed),
                 are_elsewhere = lacks_any(builder, live, build_active_mask(builder));
    LLVMValueRef expected = LLVMBuildAnd(builder, load_word(builder, r->mask), live, "expected");
    LLVMValueRef group = find_group(builder, kernel, expected), waits = lacks_any(builder, expected, group);
    LLVMBuildStore(builder, exchange_in_group(builder, r, group), r->result);

    LLVMBasicBlockRef deadlock = ir_append_block(kernel, "deadlock"),
                      decide = ir_append_block(kernel, "decide"), met = ir_append_block(kernel, "met");
    LLVMValueRef some_leave =
        LLVMBuildIsNotNull(builder, build_vote(builder, LLVMBuildNot(builder, waits, "")), "");
    LLVMBuildCondBr(builder, LLVMBuildOr(builder, are_elsewhere, some_leave, ""), decide, deadlock);
    LLVMPositionBuilderAtEnd(builder, deadlock);
    primitive_call(builder, PRIMITIVE_fault, ir_void(), VALUES(ir_int32(ABI_FAULT_WARP_DEADLOCK)));
    LLVMBuildBr(builder, decide);
    LLVMPositionBuilderAtEnd(builder, decide);
    LLVMBuildCondBr(builder, waits, r->entry, met);
    LLVMPositionBuilderAtEnd(builder, met);
    r->dispatch = LLVMBuildSwitch(builder, load_word(builder, r->site), first_exit, 0);
}

/* Needs: nothing but its own result is used after the call. */
static void send_to_rendezvous(LLVMBuilderRef builder, LLVMValueRef call, struct rendezvous *r,
                               LLVMValueRef resumed)
{
    LLVMValueRef next = LLVMGetNextInstruction(call);
    ir_split_before(next);
    ir_before(builder, call);
    if (!r->entry)
        build_rendezvous(builder, r, resumed, LLVMGetInstructionParent(next));
    LLVMValueRef site = ir_int32(LLVMGetNumSuccessors(r->dispatch));
    LLVMAddCase(r->dispatch, site, LLVMGetInstructionParent(next));
    ir_before(builder, next);
    LLVMReplaceAllUsesWith(call, load_word(builder, r->result));
    ir_after(builder, call);
    LLVMBuildStore(builder, call, r->result);

    test_convergence(builder, call);
    bool votes = primitive_of(call) == PRIMITIVE_gang_vote;
    LLVMBuildStore(builder, member_mask(call), r->mask);
    LLVMBuildStore(builder, LLVMBuildZExt(builder, LLVMGetOperand(call, 1), ir_int(32), ""), r->value);
    LLVMBuildStore(builder, votes ? ir_int32(BALLOT) : LLVMGetOperand(call, 2), r->source);
    LLVMBuildStore(builder, site, r->site);
    LLVMBuildBr(builder, r->entry);
    LLVMSetOperand(call, 0, LLVMGetPoison(ir_int(32))); /* its lanes have met */
}

/* Adds the warp operations of all the blocks that are joined to this one by edges that lead to no barrier. */
static void collect_interval(const struct cfg_block *block, GHashTable *visited, GPtrArray *calls)
{
    if (!g_hash_table_add(visited, block->llvm))
        return;
    EACH_INSTRUCTION (call, block->llvm)
        if (member_mask(call))
            g_ptr_array_add(calls, call);
    for (unsigned i = 0; i < block->successors->len; i++) {
        const struct cfg_block *next = block->successors->pdata[i];
        if (!starts_with_barrier(next->llvm))
            collect_interval(next, visited, calls);
    }
    for (unsigned i = 0; !starts_with_barrier(block->llvm) && i < block->predecessors->len; i++)
        collect_interval(block->predecessors->pdata[i], visited, calls);
}

static bool may_meet_unproved(const struct vectoriser *v, LLVMValueRef call, const GPtrArray *calls)
{
    for (unsigned i = 0; i < calls->len; i++) {
        LLVMValueRef own = member_mask(call), other = member_mask(calls->pdata[i]);
        if (is_unproved(v, calls->pdata[i]) &&
            (own == other || !LLVMIsAConstantInt(own) || !LLVMIsAConstantInt(other)))
            return true;
    }
    return false;
}

/* Returns the operations that need a rendezvous, with a null after those of each barrier interval. */
static GPtrArray *find_rendezvous_users(struct vectoriser *v)
{
    g_autoptr(Cfg) cfg = cfg_new(v->c->unit.kernel, NULL);
    g_autoptr(GHashTable) visited = g_hash_table_new(NULL, NULL);
    GPtrArray *users = g_ptr_array_new();
    for (unsigned n = 0; n < cfg->blocks->len; n++) {
        g_autoptr(GPtrArray) calls = g_ptr_array_new();
        collect_interval(cfg_at(cfg, n), visited, calls);
        for (unsigned i = 0; i < calls->len; i++)
            if (may_meet_unproved(v, calls->pdata[i], calls))
                g_ptr_array_add(users, calls->pdata[i]);
        g_ptr_array_add(users, NULL);
    }
    return users;
}

static void add_rendezvous(struct vectoriser *v, LLVMBuilderRef builder, LLVMValueRef resumed)
{
    g_autoptr(GPtrArray) users = find_rendezvous_users(v);
    for (unsigned i = 0; i < users->len; i++)
        if (users->pdata[i])
            ir_split_before(LLVMGetNextInstruction(users->pdata[i]));
    demote_values(v->c);
    struct rendezvous rendezvous = {0};
    for (unsigned i = 0; i < users->len; i++)
        if (users->pdata[i])
            send_to_rendezvous(builder, users->pdata[i], &rendezvous, resumed);
        else
            rendezvous = (struct rendezvous){0};
}

LLVMValueRef reconverge_warps(struct vectoriser *v)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    LLVMValueRef resumed = ir_local(v->c->unit.kernel, ir_int(32), "resumed");
    if (g_hash_table_size(v->unproved) > 0)
        add_rendezvous(v, builder, resumed);
    g_autoptr(GHashTable) visited = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) operations = g_ptr_array_new();
    EACH_INSTRUCTION_OF (call, v->c->unit.kernel)
        if (primitive_of(call) == PRIMITIVE_yield)
            find_operations_after(LLVMGetNextInstruction(call), visited, operations);
    for (unsigned i = 0; i < operations->len; i++)
        await_lanes(builder, operations->pdata[i], resumed);
    return resumed;
}
