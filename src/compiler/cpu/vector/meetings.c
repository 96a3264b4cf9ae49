/* Brings the lanes of a warp operation together in a state machine, where each lane goes at its own pace.
 *
 * An operation first tests whether all the lanes that it names are running, as they nearly always are. If
 * not, one that exchanges.c has proved waits where it is: the others will come to the same place, or exit. An
 * unproved one goes to a hub, and so does any other between the same barriers that could have its mask, as
 * that may be where its lanes arrive. At a hub lanes meet by their masks, just as fibers do
 * (runtime/cpu/fibers.c).
 *
 * `running` is a variable with the lanes that the machine has resumed in this round. The rest have exited, or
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

LLVMValueRef build_roll_call(LLVMBuilderRef builder)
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
static LLVMBasicBlockRef test_attendance(LLVMBuilderRef builder, LLVMValueRef call)
{
    LLVMBasicBlockRef before = ir_split_before(call), after = LLVMGetInstructionParent(call);
    LLVMBasicBlockRef apart = LLVMInsertBasicBlockInContext(ir_context(), after, "apart");
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(before));
    ir_before(builder, call);
    LLVMPositionBuilderAtEnd(builder, before);
    LLVMBuildCondBr(builder, lacks_any(builder, exchange_mask(call), build_roll_call(builder)), apart, after);
    LLVMPositionBuilderAtEnd(builder, apart);
    return apart;
}

/* Proved operations. */

/* Collects those that follow from `start` before the whole warp has met again. */
static void find_meetings(LLVMValueRef start, GHashTable *visited, GPtrArray *meetings)
{
    if (!g_hash_table_add(visited, start))
        return;
    LLVMValueRef met = NULL, last = start;
    for (LLVMValueRef next = start; next; next = LLVMGetNextInstruction(last = next)) {
        if (primitive_kind(next) == KIND_BLOCK)
            return;
        LLVMValueRef mask = exchange_mask(next);
        if (!mask || mask == met)
            continue;
        g_ptr_array_add(meetings, next);
        met = mask;
        if (mask == ir_int32(-1))
            return;
    }
    for (unsigned i = 0; i < LLVMGetNumSuccessors(last); i++)
        find_meetings(LLVMGetFirstInstruction(LLVMGetSuccessor(last, i)), visited, meetings);
}

static void await_lanes(LLVMBuilderRef builder, LLVMValueRef call, LLVMValueRef running)
{
    LLVMBasicBlockRef apart = test_attendance(builder, call);
    primitive_call(builder, PRIMITIVE_yield, ir_void(), NULL, 0);
    LLVMValueRef due = LLVMBuildAnd(builder, exchange_mask(call), load_word(builder, running), "");
    LLVMBuildCondBr(builder, lacks_any(builder, due, build_roll_call(builder)), apart,
                    LLVMGetInstructionParent(call));
}

/* Unproved operations. */

struct hub {
    LLVMValueRef mask, value, source, site, result; /* variables */
    LLVMBasicBlockRef entry;
    LLVMValueRef dispatch;
};

/* The running lanes that have the same key as this one. Each turn settles the key of the lowest that is
 * left. */
static LLVMValueRef find_group(LLVMBuilderRef builder, LLVMValueRef kernel, LLVMValueRef key)
{
    LLVMBasicBlockRef match = ir_append_block(kernel, "match"), matched = ir_append_block(kernel, "matched");
    LLVMBuildBr(builder, match);
    LLVMPositionBuilderAtEnd(builder, match);
    LLVMValueRef lowest = ir_intrinsic(builder, "llvm.cttz", TYPES(ir_int(32)),
                                       VALUES(build_roll_call(builder), ir_bool(true)));
    LLVMValueRef is_same = LLVMBuildICmp(builder, LLVMIntEQ, build_permute(builder, key, lowest), key, "");
    LLVMValueRef group = build_vote(builder, is_same);
    LLVMBuildCondBr(builder, is_same, matched, match);
    LLVMPositionBuilderAtEnd(builder, matched);
    return group;
}

static LLVMValueRef exchange_in_group(LLVMBuilderRef builder, const struct hub *hub, LLVMValueRef group)
{
    LLVMValueRef value = LLVMBuildFreeze(builder, load_word(builder, hub->value), ""),
                 source = load_word(builder, hub->source);
    LLVMValueRef lane = LLVMBuildAnd(builder, source, ir_int32(ABI_WARP_SIZE - 1), "");
    LLVMValueRef takes_part = LLVMBuildTrunc(builder, LLVMBuildLShr(builder, group, lane, ""), ir_int(1), "");
    LLVMValueRef moved =
        LLVMBuildSelect(builder, takes_part, build_permute(builder, value, lane), ir_int32(0), "");
    LLVMValueRef votes =
        LLVMBuildAnd(builder, build_vote(builder, LLVMBuildIsNotNull(builder, value, "")), group, "");
    return LLVMBuildSelect(builder, LLVMBuildICmp(builder, LLVMIntEQ, source, ir_int32(BALLOT), ""), votes,
                           moved, "");
}

static void build_hub(LLVMBuilderRef builder, struct hub *hub, LLVMValueRef running,
                      LLVMBasicBlockRef first_exit)
{
    LLVMValueRef kernel = LLVMGetBasicBlockParent(first_exit);
    *hub = (struct hub){ir_local(kernel, ir_int(32), "mask"),
                        ir_local(kernel, ir_int(32), "value"),
                        ir_local(kernel, ir_int(32), "source"),
                        ir_local(kernel, ir_int(32), "site"),
                        ir_local(kernel, ir_int(32), "result"),
                        ir_append_block(kernel, "hub"),
                        NULL};
    LLVMPositionBuilderAtEnd(builder, hub->entry);
    primitive_call(builder, PRIMITIVE_yield, ir_void(), NULL, 0);
    LLVMValueRef live = load_word(builder, running),
                 are_elsewhere = lacks_any(builder, live, build_roll_call(builder));
    LLVMValueRef due = LLVMBuildAnd(builder, load_word(builder, hub->mask), live, "due");
    LLVMValueRef group = find_group(builder, kernel, due), waits = lacks_any(builder, due, group);
    LLVMBuildStore(builder, exchange_in_group(builder, hub, group), hub->result);

    LLVMBasicBlockRef stuck = ir_append_block(kernel, "stuck"), decide = ir_append_block(kernel, "decide"),
                      met = ir_append_block(kernel, "met");
    LLVMValueRef some_leave =
        LLVMBuildIsNotNull(builder, build_vote(builder, LLVMBuildNot(builder, waits, "")), "");
    LLVMBuildCondBr(builder, LLVMBuildOr(builder, are_elsewhere, some_leave, ""), decide, stuck);
    LLVMPositionBuilderAtEnd(builder, stuck);
    primitive_call(builder, PRIMITIVE_fault, ir_void(), VALUES(ir_int32(ABI_FAULT_WARP_DEADLOCK)));
    LLVMBuildBr(builder, decide);
    LLVMPositionBuilderAtEnd(builder, decide);
    LLVMBuildCondBr(builder, waits, hub->entry, met);
    LLVMPositionBuilderAtEnd(builder, met);
    hub->dispatch = LLVMBuildSwitch(builder, load_word(builder, hub->site), first_exit, 0);
}

/* Needs: nothing but its own result is used after the call. */
static void send_to_hub(LLVMBuilderRef builder, LLVMValueRef call, struct hub *hub, LLVMValueRef running)
{
    LLVMValueRef next = LLVMGetNextInstruction(call);
    ir_split_before(next);
    ir_before(builder, call);
    if (!hub->entry)
        build_hub(builder, hub, running, LLVMGetInstructionParent(next));
    LLVMValueRef site = ir_int32(LLVMGetNumSuccessors(hub->dispatch));
    LLVMAddCase(hub->dispatch, site, LLVMGetInstructionParent(next));
    ir_before(builder, next);
    LLVMReplaceAllUsesWith(call, load_word(builder, hub->result));
    ir_after(builder, call);
    LLVMBuildStore(builder, call, hub->result);

    test_attendance(builder, call);
    bool votes = primitive_of(call) == PRIMITIVE_gang_vote;
    LLVMBuildStore(builder, exchange_mask(call), hub->mask);
    LLVMBuildStore(builder, LLVMBuildZExt(builder, LLVMGetOperand(call, 1), ir_int(32), ""), hub->value);
    LLVMBuildStore(builder, votes ? ir_int32(BALLOT) : LLVMGetOperand(call, 2), hub->source);
    LLVMBuildStore(builder, site, hub->site);
    LLVMBuildBr(builder, hub->entry);
    LLVMSetOperand(call, 0, LLVMGetPoison(ir_int(32))); /* its lanes have met */
}

static bool starts_with_barrier(const struct cfg_block *block)
{
    return primitive_of(LLVMGetFirstInstruction(block->llvm)) == PRIMITIVE_barrier;
}

/* Adds the warp operations of all the blocks that are joined to this one by edges that lead to no barrier. */
static void survey_region(const struct cfg_block *block, GHashTable *visited, GPtrArray *calls)
{
    if (!g_hash_table_add(visited, block->llvm))
        return;
    EACH_INSTRUCTION (call, block->llvm)
        if (exchange_mask(call))
            g_ptr_array_add(calls, call);
    for (unsigned i = 0; i < block->successors->len; i++)
        if (!starts_with_barrier(block->successors->pdata[i]))
            survey_region(block->successors->pdata[i], visited, calls);
    for (unsigned i = 0; !starts_with_barrier(block) && i < block->predecessors->len; i++)
        survey_region(block->predecessors->pdata[i], visited, calls);
}

static bool may_meet_unproved(const struct vectoriser *v, LLVMValueRef call, const GPtrArray *calls)
{
    for (unsigned i = 0; i < calls->len; i++) {
        LLVMValueRef own = exchange_mask(call), other = exchange_mask(calls->pdata[i]);
        if (is_unproved_exchange(v, calls->pdata[i]) &&
            (own == other || !LLVMIsAConstantInt(own) || !LLVMIsAConstantInt(other)))
            return true;
    }
    return false;
}

/* Returns the operations that need a hub, with a null after those of each region. */
static GPtrArray *find_hub_users(struct vectoriser *v)
{
    g_autoptr(Cfg) cfg = cfg_new(v->c->unit.kernel, NULL);
    g_autoptr(GHashTable) visited = g_hash_table_new(NULL, NULL);
    GPtrArray *users = g_ptr_array_new();
    for (unsigned n = 0; n < cfg->blocks->len; n++) {
        g_autoptr(GPtrArray) calls = g_ptr_array_new();
        survey_region(cfg_at(cfg, n), visited, calls);
        for (unsigned i = 0; i < calls->len; i++)
            if (may_meet_unproved(v, calls->pdata[i], calls))
                g_ptr_array_add(users, calls->pdata[i]);
        g_ptr_array_add(users, NULL);
    }
    return users;
}

static void send_to_hubs(struct vectoriser *v, LLVMBuilderRef builder, LLVMValueRef running)
{
    g_autoptr(GPtrArray) users = find_hub_users(v);
    for (unsigned i = 0; i < users->len; i++)
        if (users->pdata[i])
            ir_split_before(LLVMGetNextInstruction(users->pdata[i]));
    demote_values(v->c);
    struct hub hub = {0};
    for (unsigned i = 0; i < users->len; i++)
        if (users->pdata[i])
            send_to_hub(builder, users->pdata[i], &hub, running);
        else
            hub = (struct hub){0};
}

LLVMValueRef reunite_warps(struct vectoriser *v)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    LLVMValueRef running = ir_local(v->c->unit.kernel, ir_int(32), "running");
    if (g_hash_table_size(v->unproved) > 0)
        send_to_hubs(v, builder, running);
    g_autoptr(GHashTable) visited = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) meetings = g_ptr_array_new();
    EACH_INSTRUCTION_OF (call, v->c->unit.kernel)
        if (primitive_of(call) == PRIMITIVE_yield)
            find_meetings(LLVMGetNextInstruction(call), visited, meetings);
    for (unsigned i = 0; i < meetings->len; i++)
        await_lanes(builder, meetings->pdata[i], running);
    return running;
}
