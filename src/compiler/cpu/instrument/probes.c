/* The pass "probes" makes a kernel tell an observer of each access and each meeting of threads;
 * common/probe.h says how. An access goes to the address that its probe returns, so that a wrong one does no
 * harm.
 *
 *     x = p[i];     =>     (from, taint) = probe_load(site, thread, &p[i], p);
 *                          x = *from;
 *
 * accesses.c probes memory, barriers.c the barriers, and taint.c follows undefined values. The kernel then
 * runs on fibers.
 *
 * It runs before any optimisation, which would delete or move the very accesses that are wrong. Only calls
 * are inlined and variables put in registers first, so that a pointer can be traced to its object. The device
 * library is linked afterwards, and so is not probed. */
#include "compiler/cpu/instrument/prober.h"

#include "common/bang.h"

#include <string.h>

enum { LOCAL_ALIGNMENT = 16 };

/* SROA would delete an access at a constant place beyond a local array, so it must not see the constant. */
static void hide_out_of_bounds_index(struct compilation *c, LLVMBuilderRef builder, LLVMValueRef gep)
{
    int64_t offset = 0;
    LLVMValueRef object = gep;
    for (; LLVMIsAGetElementPtrInst(object); object = LLVMGetOperand(object, 0))
        for (int i = 1; i < LLVMGetNumOperands(object); i++)
            offset += ir_gep_step(c->unit.module, object, i).constant;
    if (!LLVMIsAAllocaInst(object) ||
        (uint64_t)offset < ir_size_of(c->unit.module, LLVMGetAllocatedType(object)))
        return;
    ir_before(builder, gep);
    LLVMSetOperand(gep, 1, LLVMBuildFreeze(builder, LLVMGetOperand(gep, 1), ""));
}

static void expose_objects(struct compilation *c)
{
    choose_inlined_calls(&c->unit);
    unit_optimise(&c->unit, "function(mem2reg),always-inline,globaldce,function(mem2reg)");
    g_auto(LLVMBuilderRef) builder = ir_builder();
    EACH_FUNCTION (function, c->unit.module)
        EACH_INSTRUCTION_OF (instruction, function)
            if (LLVMIsAGetElementPtrInst(instruction))
                hide_out_of_bounds_index(c, builder, instruction);
    unit_optimise(&c->unit, "function(sroa<preserve-cfg>)");
}

static void declare_shared_memory(struct prober *p)
{
    EACH_GLOBAL (global, p->c->unit.module)
        if (ir_in_section(global, SHARED_SECTION)) {
            struct probe_site site = {.bytes = ir_variable_size(global)};
            PROBE(p, declare, ir_void(), ir_int32(sites_add(p->sites, NULL, global, site)), global);
        }
}

static void declare_on_chip_memory(struct prober *p)
{
    uint32_t lane_stride = (bang_capacity(BANG_WRAM, p->c->architecture) << 10) / __BANG_WRAM_LANES;
    for (enum bang_space space = 0; space < BANG_SPACES; space++) {
        g_autofree char *section = g_strconcat("heddle.", bang_section(space), NULL);
        EACH_GLOBAL (global, p->c->unit.module) {
            if (!ir_in_section(global, section))
                continue;
            struct probe_site site = {
                .bytes = ir_variable_size(global), .alignment = lane_stride, .space = space};
            PROBE(p, declare_on_chip, ir_void(), ir_int32(sites_add(p->sites, NULL, global, site)), p->thread,
                  global, primitive_call(p->builder, PRIMITIVE_cluster_bytes, ir_int(64), NULL, 0));
        }
    }
}

static LLVMValueRef add_site(struct prober *p, LLVMValueRef instruction, uint32_t flags)
{
    return ir_int32(sites_add(p->sites, instruction, NULL, (struct probe_site){.flags = flags}));
}

static void probe_warp_operation(struct prober *p, LLVMValueRef call)
{
    enum primitive primitive = primitive_of(call);
    bool shuffles = primitive >= PRIMITIVE_shuffle && primitive <= PRIMITIVE_shuffle_xor;
    LLVMValueRef site = add_site(p, call, SITE_MEETS | (shuffles ? SITE_SHUFFLE : 0));
    PROBE(p, meet, ir_void(), site, p->thread, LLVMGetOperand(call, 0));
    if (shuffles)
        taint_shuffle(p, call, LLVMConstIntGetZExtValue(site));
    else if (primitive == PRIMITIVE_sync_warp)
        LLVMInstructionEraseFromParent(call);
    else
        taint_propagate(p, call);
}

/* Returns whether it is one of the calls with which BANG C copies and waits. */
static bool probe_task_call(struct prober *p, LLVMValueRef call)
{
    if (ir_calls(call, "__heddle_note_copy")) {
        PROBE(p, begin_copy, ir_void(), add_site(p, call, 0), p->thread, LLVMGetOperand(call, 0),
              LLVMGetOperand(call, 1), LLVMGetOperand(call, 2), LLVMGetOperand(call, 3),
              LLVMGetOperand(call, 4));
    } else if (ir_calls(call, "__heddle_note_sync")) {
        PROBE(p, drain, ir_void(), p->thread, LLVMGetOperand(call, 0));
    } else if (primitive_of(call) == PRIMITIVE_sync_cores) {
        PROBE(p, arrive, ir_void(), add_site(p, call, 0), p->thread, LLVMGetOperand(call, 0));
        LLVMPositionBuilderBefore(p->builder, LLVMGetNextInstruction(call));
        PROBE(p, depart, ir_void(), p->thread);
    } else {
        return false;
    }
    return true;
}

static bool has_block_scope(LLVMValueRef fence)
{
    return LLVMGetAtomicSyncScopeID(fence) == LLVMGetSyncScopeID(ir_context(), "block", strlen("block"));
}

static void probe_instruction(struct prober *p, LLVMValueRef instruction)
{
    enum primitive primitive = primitive_of(instruction);
    if (ir_address(instruction)) {
        probe_access(p, instruction);
    } else if (LLVMIsAMemIntrinsic(instruction)) {
        probe_block_operation(p, instruction);
    } else if (LLVMIsAFenceInst(instruction)) {
        PROBE(p, fence, ir_void(),
              add_site(p, instruction, has_block_scope(instruction) ? SITE_BLOCK_SCOPE : 0), p->thread);
    } else if (primitive_kind(instruction) == KIND_WARP && primitive != PRIMITIVE_active_mask) {
        probe_warp_operation(p, instruction);
    } else if (primitive == PRIMITIVE_allocate) {
        ir_replace(instruction, PROBE(p, allocate, ir_pointer(), add_site(p, instruction, 0), p->thread,
                                      LLVMGetOperand(instruction, 0)));
    } else if (primitive == PRIMITIVE_release) {
        PROBE(p, release, ir_void(), add_site(p, instruction, 0), p->thread, LLVMGetOperand(instruction, 0));
        LLVMInstructionEraseFromParent(instruction);
    } else if (LLVMIsAAllocaInst(instruction)) {
        /* A GPU's compiler aligns local arrays well enough for the casts that programs make. */
        LLVMSetAlignment(instruction, MAX(LOCAL_ALIGNMENT, LLVMGetAlignment(instruction)));
    } else if (!probe_task_call(p, instruction)) {
        if (!primitive && ir_calls(instruction, "__heddle_") && LLVMGetNumArgOperands(instruction) > 1 &&
            !ir_is(LLVMGetOperand(instruction, 0), LLVMPointerTypeKind))
            probe_results(p, instruction);
        taint_propagate(p, instruction);
    }
}

static void probe_function(struct compilation *c, struct sites *sites, LLVMValueRef function)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    g_autoptr(GHashTable) bases = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) taints = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) shadows = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) original = g_ptr_array_new();
    g_autoptr(Cfg) cfg = cfg_new(function, NULL);
    for (unsigned n = 0; n < cfg->blocks->len; n++)
        EACH_INSTRUCTION (instruction, cfg_at(cfg, n)->llvm)
            g_ptr_array_add(original, instruction);

    LLVMPositionBuilderBefore(builder, ir_first_instruction(function));
    struct prober p = {c, sites, function, primitive_thread_number(builder), builder, bases, taints, shadows};
    if (function == c->unit.kernel) {
        declare_shared_memory(&p);
        declare_on_chip_memory(&p);
    }
    taint_open_phis(&p);
    for (unsigned i = 0; i < original->len; i++) {
        ir_before(builder, original->pdata[i]);
        probe_instruction(&p, original->pdata[i]);
    }
    taint_close_phis(&p);
    probe_barriers(&p, cfg);
}

struct sites *add_probes(struct compilation *c)
{
    c->choice = CHOOSE_FIBER;
    c->facts.disjoint = false;
    struct sites *sites = sites_new(&c->unit);
    compilation_decline(c, NULL, "it is being checked");
    expose_objects(c);
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    EACH_FUNCTION (function, c->unit.module)
        if (!LLVMIsDeclaration(function))
            g_ptr_array_add(functions, function);
    for (unsigned i = 0; i < functions->len; i++)
        probe_function(c, sites, functions->pdata[i]);
    return sites;
}
