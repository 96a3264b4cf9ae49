/* Decides what gangs should look like, by trying: it takes a copy of the kernel as far as its shapes, and
 * looks.
 *
 * More pieces in a gang mean more independent operations in flight, and a gang of several rows loads what
 * they share only once. The limits are the registers, the size of the code, and loops in which a gang must
 * wait for its slowest thread. Where neighbouring threads' addresses lie far apart there are three remedies:
 * run the lanes along y, make the gang tall enough to transpose, or unroll the loop in which each thread
 * walks along its own row. A kernel that does little but look things up from lists of different lengths is
 * best left scalar. */
#include "compiler/floats.h"
#include "compiler/vector/vectoriser.h"

enum {
    MAX_PIECES_IN_LOOPS = 8,
    MAX_PIECES_APART = 4, /* in straight code, and in loops that threads leave at different times */
    REGISTERS_APART = 32,
    MAX_VECTOR_WORK = 1200, /* instructions times registers */
    MAX_WALKING_LOOP = 64,  /* instructions */
    WALKING_UNROLL = 8,
    LOOP_WEIGHT = 8,
    EFFORT_PER_GATHER = 3, /* with less, half-empty vectors of gathers lose to scalar code */
};

struct trial {
    struct compilation c;
    GHashTable *originals; /* of the copy's blocks */
    GPtrArray *walks;      /* headers, in the original, of loops along a thread's own row */
    unsigned work, pieces;
    /* Weighted by the loops around them. */
    double effort;     /* operations on vectors */
    double scattering; /* gathers and scatters in global memory */
    double straggling; /* those in loops that threads leave at different times */
    bool chases;       /* one of which no transposing can mend */
};

static unsigned registers_for(struct trial *t, LLVMValueRef value)
{
    if (!LLVMIsAInstruction(value) || !shape_of(t->c.vectoriser, value)->is_vector ||
        ir_is(value, LLVMPointerTypeKind) || is_flush(value))
        return 0;
    return ir_size_of(t->c.module, LLVMTypeOf(value)) > sizeof(float) ? 2 : 1;
}

static void limit_pieces(struct trial *t, unsigned most)
{
    while (t->pieces > 1 && t->pieces > most)
        t->pieces /= 2;
}

static bool is_left_apart(struct trial *t, const struct node *loop)
{
    return shape_of(t->c.vectoriser, node_condition(loop))->varies & BY_THREAD && !loop->takes_turns;
}

static void weigh_loop(struct trial *t, const struct node *loop)
{
    bool apart = is_left_apart(t, loop);
    unsigned carried = apart && !t->c.machine.has_masks, widest = 1;
    EACH_PHI (phi, loop->block) {
        carried += registers_for(t, phi);
        widest = MAX(widest, registers_for(t, phi));
    }
    if (apart)
        EACH_PHI (phi, loop->after)
            carried += registers_for(t, phi);
    /* Such a loop waits for its own exit test, and would rather spill than have too little to do meanwhile.
     */
    limit_pieces(t, (apart ? REGISTERS_APART : t->c.machine.registers * 3 / 4) / (carried + 1));
    if (apart)
        limit_pieces(t, MAX_PIECES_APART / widest);
}

static bool walks_along_row(struct trial *t, LLVMValueRef access, const struct node *loop)
{
    struct linear address = linear_address(&t->c, ir_address(access), INTO_ALL);
    int64_t advance = 0;
    for (unsigned i = 0; i < address.count; i++) {
        LLVMValueRef phi = LLVMIsAPHINode(address.terms[i].index);
        LLVMValueRef next =
            phi && LLVMGetInstructionParent(phi) == loop->block ? ir_incoming(phi, loop->last) : NULL;
        LLVMValueRef step = next ? induction_step(phi, next) : NULL;
        if (step && LLVMIsAConstantInt(step))
            advance += address.terms[i].scale * (LLVMIsAGetElementPtrInst(next)
                                                     ? ir_gep_step(t->c.module, next, 1).constant
                                                     : LLVMConstIntGetSExtValue(step));
    }
    return advance == (int64_t)ir_size_of(t->c.module, ir_accessed_type(access));
}

static bool is_small_and_innermost(const struct node *loop)
{
    EACH_NODE (node, loop->body)
        if (node->loops)
            return false;
    return loop->size <= MAX_WALKING_LOOP && !loop->takes_turns && !loop->calls;
}

static void weigh_access(struct trial *t, LLVMValueRef access, const struct node *loop, double weight)
{
    int64_t stride = 0, size = (int64_t)ir_size_of(t->c.module, ir_accessed_type(access));
    if (guess_stride(&t->c, ir_address(access), &stride) && ABS(stride) <= 4 * size)
        return;
    LLVMBasicBlockRef header = loop ? g_hash_table_lookup(t->originals, loop->block) : NULL;
    bool walks = header && is_small_and_innermost(loop) && walks_along_row(t, access, loop);
    if (walks)
        g_ptr_array_add(t->walks, header);
    if (is_block_memory(ir_address(access))) /* a gather from the first-level cache is no great loss */
        return;
    t->scattering += weight * (column_height(&t->c, access) >= TALL ? 1 : 3);
    if (loop && is_left_apart(t, loop)) {
        t->straggling += weight;
        t->chases |= !walks;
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
    struct trial t = {.c = *c, .originals = g_hash_table_new(NULL, NULL), .walks = g_ptr_array_new()};
    t.c.module = LLVMCloneModule(c->module);
    t.c.kernel = LLVMGetNamedFunction(t.c.module, ir_name(c->kernel));
    t.c.vectoriser = g_new0(struct vectoriser, 1);
    t.c.vectoriser->request = request;
    LLVMBasicBlockRef copy = LLVMGetFirstBasicBlock(t.c.kernel);
    EACH_BLOCK (block, c->kernel) {
        g_hash_table_insert(t.originals, copy, block);
        copy = LLVMGetNextBasicBlock(copy);
    }
    lay_out_gangs(&t.c);
    place_locals(&t.c);
    structurise(&t.c);
    find_shapes(&t.c);
    const struct node *tree = t.c.vectoriser->tree;
    t.pieces = tree->loops || tree->has_barrier ? MAX_PIECES_IN_LOOPS : MAX_PIECES_APART;
    weigh(&t, tree, NULL, 1);
    limit_pieces(&t, MAX_VECTOR_WORK / MAX(t.work, 1));
    g_hash_table_unref(t.originals);
    LLVMDisposeModule(t.c.module);
    return t;
}

static void unroll(struct compilation *c, const GPtrArray *headers)
{
    g_autoptr(Cfg) cfg = cfg_new(c->kernel, NULL);
    for (unsigned i = 0; i < headers->len; i++)
        cfg_ask_to_unroll(cfg_find(cfg, headers->pdata[i]), WALKING_UNROLL);
    compilation_optimise(
        c, "function(loop-unroll<O1;no-partial;no-runtime;no-peeling;no-upperbound>,early-cse,simplifycfg)");
    prepare_for_gangs(c);
}

void plan_gangs(struct compilation *c)
{
    struct gang_request best = {.pieces = MAX_PIECES_APART};
    struct trial outcome = try(c, best);
    const struct gang_request others[] = {{.pieces = MAX_PIECES_APART, .transposed = true},
                                          {.pieces = TALL, .tall = true}};
    for (size_t i = 0; i < G_N_ELEMENTS(others) && outcome.scattering > 0; i++) {
        if (c->facts.block[1] < others[i].pieces)
            continue;
        struct trial other = try(c, others[i]);
        if (other.scattering < outcome.scattering &&
            (!others[i].tall || other.work * TALL <= MAX_VECTOR_WORK)) {
            best = others[i];
            outcome = other;
        }
    }
    best.alone = outcome.chases && outcome.walks->len > 0 && !c->traits.barriers &&
                 outcome.effort < EFFORT_PER_GATHER * outcome.straggling;
    if (outcome.walks->len > 0 && !best.alone) {
        unroll(c, outcome.walks);
        limit_pieces(&outcome,
                     ABI_WARP_SIZE / 2 / c->machine.lanes); /* or the prefetchers lose track of the rows */
    }
    best.pieces = best.tall ? TALL : outcome.pieces;
    c->vectoriser->request = best;
}
