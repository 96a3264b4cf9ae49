/* The cost model. It decides what gangs should look like by trying: it takes a copy of the kernel as far as
 * its shapes, and weighs that. The outcome is a gang_request for layout.c.
 *
 * More pieces in a gang mean more independent operations in flight, and a gang of several rows loads what
 * they share only once. The limits are the registers, the size of the code, and loops in which a gang must
 * wait for its slowest thread.
 *
 * Where neighbouring threads' addresses lie far apart, as in
 *
 *     for (k = 0; k < n; k++) sum += matrix[threadIdx.x * n + k];
 *
 * there are three remedies: run the lanes along y, make the gang tall enough to transpose, or unroll the loop
 * in which each thread walks along its own row, so that its loads form an interleave group. A tall gang
 * then transposes that once for all the rows that share it. A loop with more sums than there are registers is
 * unrolled too, for register_tiles.c, and that is all that this pass does to the kernel. One that does little
 * but look things up from lists of different lengths is best left scalar.
 *
 * Needs and keeps: what prepare.c leaves. */
#include "compiler/core/floats.h"
#include "compiler/cpu/vector/vectoriser.h"

enum {
    MAX_PIECES_IN_LOOPS = 8,
    DEFAULT_PIECES = 4, /* and the most in straight code, or in a loop with a divergent exit */
    DIVERGENT_REGISTERS = 32,
    MAX_VECTOR_WORK = 1200, /* instructions times registers */
    MAX_ROW_LOOP = 64,      /* instructions */
    ROW_UNROLL = 8,
    TILE_STEPS = 8,           /* that a sum should make between a load and a store */
    MAX_TILE_WORK = 512,      /* steps of all the sums */
    MAX_PREFETCHED_ROWS = 16, /* with more, the processor loses track of them */
    LOOP_WEIGHT = 8,
    EFFORT_PER_GATHER = 3, /* with less, half-empty vectors of gathers lose to scalar code */
};

struct trial {
    struct vectoriser v;
    GHashTable *originals;  /* of the copy's blocks */
    GPtrArray *row_loops;   /* headers, in the original, of loops along a thread's own row */
    GHashTable *tile_loops; /* likewise of loops with a register tile, and how often to unroll each */
    unsigned work, pieces;
    /* Weighted by the loops around them. */
    double effort;             /* operations on vectors */
    double gathers;            /* gathers and scatters in global memory */
    double divergent_gathers;  /* those in loops with a divergent exit */
    bool has_irregular_gather; /* a divergent one that no transposing can mend */
};

static unsigned registers_for(struct trial *t, LLVMValueRef value)
{
    if (!LLVMIsAInstruction(value) || !shape_of(&t->v, value)->is_vector ||
        ir_is(value, LLVMPointerTypeKind) || is_flush(value))
        return 0;
    return ir_size_of(t->v.c->unit.module, LLVMTypeOf(value)) > sizeof(float) ? 2 : 1;
}

static int64_t access_size(const struct trial *t, LLVMValueRef access)
{
    return (int64_t)ir_size_of(t->v.c->unit.module, ir_accessed_type(access));
}

static void limit_pieces(struct trial *t, unsigned most)
{
    while (t->pieces > 1 && t->pieces > most)
        t->pieces /= 2;
}

static bool has_divergent_exit(struct trial *t, const struct node *loop)
{
    return varies_by_thread(&t->v, node_condition(loop)) && !loop->is_breadth_first;
}

static bool is_straight(const struct node *loop)
{
    EACH_NODE (node, loop->body)
        if (node->kind != NODE_BLOCK)
            return false;
    return !loop->is_breadth_first && !loop->calls;
}

static void weigh_sums(struct trial *t, const struct node *loop)
{
    unsigned sums = 0, steps = 0, times = 1;
    EACH_PHI (phi, loop->block) {
        unsigned own = registers_for(t, phi) ? count_steps(ir_incoming(phi, loop->last)) : 0;
        sums += own > 0;
        steps += own;
    }
    LLVMBasicBlockRef header = g_hash_table_lookup(t->originals, loop->block);
    if (!header || !is_straight(loop) || loop->writes || !sums_overflow_registers(t->v.c, sums))
        return;
    while (2 * times * steps <= MIN(sums * TILE_STEPS, MAX_TILE_WORK) &&
           2 * times * loop->size <= 2 * MAX_TILE_WORK)
        times *= 2;
    if (times > 1)
        g_hash_table_insert(t->tile_loops, header, GUINT_TO_POINTER(times));
}

static void weigh_loop(struct trial *t, const struct node *loop)
{
    bool diverges = has_divergent_exit(t, loop);
    unsigned carried = diverges && !t->v.c->machine.has_masks, widest = 1;
    EACH_PHI (phi, loop->block) {
        carried += registers_for(t, phi);
        widest = MAX(widest, registers_for(t, phi));
    }
    if (diverges)
        EACH_PHI (phi, loop->after)
            carried += registers_for(t, phi);
    /* A divergent loop waits for its exit test, and would rather spill than have nothing else to do. */
    limit_pieces(t, (diverges ? DIVERGENT_REGISTERS : t->v.c->machine.registers * 3 / 4) / (carried + 1));
    if (diverges)
        limit_pieces(t, DEFAULT_PIECES / widest);
    else
        weigh_sums(t, loop);
}

static bool walks_along_row(struct trial *t, LLVMValueRef access, const struct node *loop)
{
    struct linear address = linear_address(t->v.c, ir_address(access), INTO_ALL);
    int64_t advance = 0;
    for (unsigned i = 0; i < address.count; i++) {
        LLVMValueRef phi = LLVMIsAPHINode(address.terms[i].index);
        LLVMValueRef next =
            phi && LLVMGetInstructionParent(phi) == loop->block ? ir_incoming(phi, loop->last) : NULL;
        LLVMValueRef step = next ? induction_step(phi, next) : NULL;
        if (step && LLVMIsAConstantInt(step))
            advance += address.terms[i].scale * (LLVMIsAGetElementPtrInst(next)
                                                     ? ir_gep_step(t->v.c->unit.module, next, 1).constant
                                                     : LLVMConstIntGetSExtValue(step));
    }
    return advance == access_size(t, access);
}

static bool is_small_and_innermost(const struct node *loop)
{
    EACH_NODE (node, loop->body)
        if (node->loops)
            return false;
    return loop->size <= MAX_ROW_LOOP && !loop->is_breadth_first && !loop->calls;
}

/* A load that is the same in several rows of a gang is made once. */
static unsigned rows_sharing(struct trial *t, LLVMValueRef access)
{
    const struct layout *l = &t->v.layout;
    unsigned alike = ~shape_of(&t->v, ir_address(access))->varies & (l->size - l->lanes);
    return 1U << __builtin_popcount(alike);
}

static void weigh_access(struct trial *t, LLVMValueRef access, const struct node *loop, double weight)
{
    int64_t stride = 0, size = access_size(t, access);
    if (guess_stride(&t->v, ir_address(access), &stride) && ABS(stride) <= 4 * size)
        return;
    LLVMBasicBlockRef header = loop ? g_hash_table_lookup(t->originals, loop->block) : NULL;
    bool walks = header && is_small_and_innermost(loop) && walks_along_row(t, access, loop);
    if (walks)
        g_ptr_array_add(t->row_loops, header);
    if (is_block_memory(ir_address(access))) /* a gather from the first-level cache is no great loss */
        return;
    t->gathers +=
        weight * (column_height(&t->v, access) >= TALL ? 1 : 3) / (walks ? rows_sharing(t, access) : 1);
    if (loop && has_divergent_exit(t, loop)) {
        t->divergent_gathers += weight;
        t->has_irregular_gather |= !walks;
    }
}

static void weigh(struct trial *t, const struct node *node, const struct node *loop, double weight)
{
    if (node->kind == NODE_LOOP) {
        weigh_loop(t, loop = node);
        weight *= LOOP_WEIGHT;
    }
    EACH_NODE (child, node->body)
        weigh(t, child, loop, weight);
    if (node->kind == NODE_BLOCK)
        EACH_INSTRUCTION (instruction, node->block) {
            t->work += registers_for(t, instruction);
            t->effort += LLVMIsAPHINode(instruction) || LLVMIsACastInst(instruction)
                             ? 0
                             : weight * registers_for(t, instruction);
            if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction))
                weigh_access(t, instruction, loop, weight);
        }
}

static struct trial try(const struct compilation *c, struct gang_request request)
{
    struct compilation scratch = *c;
    unit_clone(&scratch.unit, c->unit.module);
    struct trial t = {.v = {.c = &scratch, .request = request},
                      .originals = g_hash_table_new(NULL, NULL),
                      .row_loops = g_ptr_array_new(),
                      .tile_loops = g_hash_table_new(NULL, NULL)};
    LLVMBasicBlockRef copy = LLVMGetFirstBasicBlock(scratch.unit.kernel);
    EACH_BLOCK (block, c->unit.kernel) {
        g_hash_table_insert(t.originals, copy, block);
        copy = LLVMGetNextBasicBlock(copy);
    }
    lay_out_gangs(&t.v);
    place_locals(&t.v);
    structurise(&t.v);
    find_shapes(&t.v);
    const struct node *tree = t.v.tree;
    t.pieces = tree->loops || tree->has_barrier ? MAX_PIECES_IN_LOOPS : DEFAULT_PIECES;
    weigh(&t, tree, NULL, 1);
    limit_pieces(&t, MAX_VECTOR_WORK / MAX(t.work, 1));
    g_hash_table_unref(t.originals);
    LLVMDisposeModule(scratch.unit.module);
    t.v.c = NULL;
    return t;
}

static void unroll(struct compilation *c, const struct trial *t)
{
    g_autoptr(Cfg) cfg = cfg_new(c->unit.kernel, NULL);
    EACH_BLOCK (header, c->unit.kernel) {
        unsigned times = GPOINTER_TO_UINT(g_hash_table_lookup(t->tile_loops, header));
        if (times || g_ptr_array_find(t->row_loops, header, NULL))
            cfg_ask_to_unroll(cfg_find(cfg, header), times ? times : ROW_UNROLL);
    }
    unit_optimise(
        &c->unit,
        "function(loop-unroll<O1;no-partial;no-runtime;no-peeling;no-upperbound>,early-cse,simplifycfg)");
    prepare_for_gangs(c);
}

void plan_gangs(struct vectoriser *v)
{
    struct gang_request best = {.pieces = DEFAULT_PIECES};
    struct trial outcome = try(v->c, best);
    const struct gang_request others[] = {{.pieces = DEFAULT_PIECES, .transposed = true},
                                          {.pieces = TALL, .tall = true}};
    for (size_t i = 0; i < G_N_ELEMENTS(others) && outcome.gathers > 0; i++) {
        if (v->c->facts.block[1] < others[i].pieces)
            continue;
        struct trial other = try(v->c, others[i]);
        if (other.gathers < outcome.gathers && (!others[i].tall || other.work * TALL <= MAX_VECTOR_WORK)) {
            best = others[i];
            outcome = other;
        }
    }
    best.scalar = outcome.has_irregular_gather && outcome.row_loops->len > 0 && !v->c->traits.barriers &&
                  outcome.effort < EFFORT_PER_GATHER * outcome.divergent_gathers;
    if (outcome.row_loops->len + g_hash_table_size(outcome.tile_loops) > 0 && !best.scalar)
        unroll(v->c, &outcome);
    if (outcome.row_loops->len > 0)
        limit_pieces(&outcome, MAX_PREFETCHED_ROWS / v->c->machine.lanes);
    best.pieces = best.tall ? TALL : outcome.pieces;
    v->request = best;
}
