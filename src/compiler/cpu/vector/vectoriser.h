/* The vectoriser turns one thread's code into code for a run of blocks, with a thread in each SIMD lane. The
 * model is ISPC's (Pharr and Mark, "ispc: A SPMD Compiler for High-Performance CPU Programming", 2012), with
 * barriers added.
 *
 *     piece    as many threads as a register has lanes
 *     gang     a few pieces that run in lock step, as one stream of instructions
 *     batch    adjacent blocks that are run together, so that their gangs walk through memory in order
 *     region   code without a barrier (PoCL's parallel region); it becomes a loop over the batch's gangs
 *     shape    how a value differs among a gang's threads (the Region Vectorizer's vector shape)
 *
 * So a kernel `A; __syncthreads(); B;` becomes
 *
 *     for each batch of the run {
 *         for each gang { A, on vectors; keep in slots what B needs }
 *         for each gang { B, on vectors }
 *     }
 *
 * pipeline.c lists the passes. This header has what they find out about the scalar kernel, and widener.h the
 * means to emit it anew. */
#ifndef HEDDLE_COMPILER_VECTORISER_H
#define HEDDLE_COMPILER_VECTORISER_H

#include "compiler/cpu/scalar/scalar.h"

enum {
    MAX_GANG = 128,
    TALL = 8, /* rows in a gang that transposes */
};

struct gang_request {
    unsigned pieces;
    bool transposed, tall;
    bool scalar; /* a gang of one thread, which is scalar code */
};

/* How gangs cover a block. A gang's threads are numbered row by row. */
struct layout {
    unsigned lanes;         /* threads in a piece */
    unsigned size;          /* threads in a gang */
    unsigned width;         /* threads in one row of a gang; 0 if gangs simply count through the block */
    unsigned columns, rows; /* gangs in a block; at most so many, if its size is dynamic */
    unsigned fused;         /* blocks side by side in one gang */
    unsigned batch;         /* blocks in a batch; 0 for as many as a run has */
    bool transposed;        /* a gang's rows run along y */
};

/* A set of these bits says what a value may differ by. The low ones are those of a thread's number in its
 * gang. */
enum {
    BY_THREAD = MAX_GANG - 1,
    BY_GANG = MAX_GANG,      /* its place in its block */
    BY_BLOCK = 2 * MAX_GANG, /* its place in its batch */
    BY_GANG_OR_BLOCK = BY_GANG | BY_BLOCK,
    /* Gangs read memory one after another, and a store may come between. Those that use the value agree, or
     * they would race; but LLVM also lets threads load what they never use. So they may branch on it
     * together, and must each keep their own. */
    BY_LOAD_TIME = 4 * MAX_GANG,
};

/* Threads whose numbers agree in the bits of `depends` form a class, led by the lowest. In thread t the value
 * is
 *
 *     base[class of t] + offsets[t]
 *
 * modulo its width. That holds for the inactive threads too, as they are computed here, so an inactive leader
 * can speak for its class. A uniform value has one class and equal offsets, an array index has one class and
 * rising offsets, and the same index in a gang of four rows has four classes. */
struct shape {
    const int64_t *offsets;
    unsigned depends;
    unsigned varies; /* `depends`, and the bits that the offsets differ by */
    unsigned zeros;  /* low bits that are 0 in every base; with 64 of them, the value is its offsets */
    bool is_vector;  /* it is held as a vector for each class of pieces, not as a scalar for each leader */
};

/* The kernel as a tree of sequences. A branch or a loop always stands between two blocks. */
struct node {
    enum { NODE_BLOCK, NODE_IF, NODE_LOOP, NODE_REGION } kind;
    GPtrArray *body;
    LLVMBasicBlockRef block;               /* a loop's header, or the block itself */
    LLVMBasicBlockRef before, last, after; /* around the body and at its end */
    unsigned size;                         /* instructions */
    bool reads, writes, calls, loops;      /* what is in it */
    bool has_barrier, yields;              /* a yield counts as a barrier too */
    bool is_breadth_first;                 /* all gangs end one of its regions before any begins the next */
    bool skippers_have_work;               /* threads that skip it, or leave it early */
    uint64_t masks_ahead;                  /* of the same threads: see find_masks_ahead() */
};

#define EACH_NODE(item, sequence)                                                                   \
    for (struct node **item##_at = (struct node **)(sequence)->pdata, *(item) = NULL;               \
         item##_at != (struct node **)(sequence)->pdata + (sequence)->len && ((item) = *item##_at); \
         item##_at++)

struct vectoriser {
    struct compilation *c;
    struct gang_request request;
    struct layout layout;
    uint64_t local_bytes;       /* of one gang's local arrays */
    uint64_t kept_bytes;        /* in all the slots of a batch */
    GPtrArray *constant_masks;  /* of warp operations */
    GHashTable *unproved;       /* the numbers of the warp operations that may be divergent */
    LLVMModuleRef unstructured; /* a copy, in case a state machine must be made of it */
    struct node *tree;
    GHashTable *shapes;       /* of values */
    GHashTable *undefined;    /* values, while shapes are being found */
    GHashTable *after_yields; /* blocks that a thread can reach from a yield, with no barrier between */
    GHashTable *tables;       /* every distinct array of offsets */
    GHashTable *kept; /* values that a later region needs, each mapped to the value whose slot it uses */
};

void run_vector_passes(struct vectoriser *v); /* until one finds an obstacle */

/* The passes, in order. Each file introduces its own. */
void hoist_spin_yields(struct compilation *c);
void restate_guards(struct compilation *c);
void prepare_for_gangs(struct compilation *c);
void place_barriers(struct compilation *c);
void plan_gangs(struct vectoriser *v);
void add_prefetches(struct compilation *c);
void lay_out_gangs(struct vectoriser *v);
void place_locals(struct vectoriser *v);
void structurise(struct vectoriser *v);
void find_shapes(struct vectoriser *v);
void prove_convergence(struct vectoriser *v);
void lower_divergent_barriers(struct vectoriser *v);
void form_register_tiles(struct vectoriser *v);
void cut_regions(struct vectoriser *v);
void widen(struct vectoriser *v);
void clean_up(struct compilation *c);
void keep_masks_in_lanes(struct compilation *c);

/* What "prepare", "layout", "locals" and "structure" forbid, in that order, until "widen". */
instruction_test is_unprepared, reads_thread_index, is_alloca, has_narrow_index;

/* prepare.c. After that pass: whether an instruction, or NULL, only computes its result from its operands. */
bool is_arithmetic(LLVMValueRef instruction);

/* register_tiles.c. A step adds something to a sum. */
unsigned count_steps(LLVMValueRef sum); /* in its own block */
bool sums_overflow_registers(const struct compilation *c, unsigned count);

/* layout.c and strided_loops.c. */
bool block_is_dynamic(const struct compilation *c); /* the launch does not promise its size */
unsigned gangs_in_batch(const struct layout *layout);
enum stride { STRIDE_NONE, STRIDE_BLOCK, STRIDE_GRID };
enum stride mark_strided_loops(struct compilation *c); /* returns the longest stride */
bool loop_is_breadth_first(LLVMBasicBlockRef header);

/* indices.c. The step is NULL unless `next` is the phi plus something. */
bool is_index_arithmetic(LLVMValueRef value); /* cheap, and safe to compute anywhere */
bool derives_from(LLVMValueRef value, enum primitive primitive);
bool starts_from(LLVMValueRef value, enum primitive primitive); /* also by way of a counter's first value */
LLVMValueRef induction_step(LLVMValueRef phi, LLVMValueRef next);

/* columns.c. How many rows of a gang access adjacent elements. */
unsigned column_height(struct vectoriser *v, LLVMValueRef access);

/* stride_guess.c. The distance between neighbouring lanes' values in most pieces. */
bool guess_stride(struct vectoriser *v, LLVMValueRef value, int64_t *stride);
/* Whether a lane's index is multiplied by a number of bytes that only the run knows, as NumPy's strides are.
 * That is most often the element's size. */
bool has_stride_in_bytes(struct vectoriser *v, LLVMValueRef address);

/* spin_loops.c. */
GHashTable *find_blocks_after_yields(const struct compilation *c);
void unmark_uniform_polls(struct compilation *c);
bool yields_split_warps(struct vectoriser *v, const struct node *parent, bool is_divergent);

/* reconvergence.c. */
LLVMValueRef build_active_mask(LLVMBuilderRef builder);
/* Returns a variable, which must hold the lanes that resume in each round. */
LLVMValueRef reconverge_warps(struct vectoriser *v);

/* state_machines.c. Each returns whether it could be done; `resumed` is from reconverge_warps, or NULL. */
bool build_interval_machines(struct compilation *c, LLVMValueRef resumed);
bool build_kernel_machine(struct compilation *c, LLVMValueRef resumed);
void demote_values(struct compilation *c);         /* to variables, wherever they outlive their block */
bool is_interval_machine(const struct node *loop); /* whose threads have a barrier or their end next */

/* convergence.c. The member mask is NULL unless the instruction is a warp operation that waits for lanes. */
LLVMValueRef member_mask(LLVMValueRef instruction);
void number_warp_operations(struct vectoriser *v); /* so that a copy of the kernel knows them too */
bool is_unproved(const struct vectoriser *v, LLVMValueRef call);
/* For each block, the set of masks with which a thread may yet meet others before the next barrier. */
uint64_t *find_masks_ahead(struct vectoriser *v, const struct cfg *cfg);

/* structure.c, which gives each barrier the start of a block. */
bool starts_with_barrier(LLVMBasicBlockRef block);
struct node *node_new(int kind);
void node_add(struct node *parent, struct node *child);
LLVMValueRef node_condition(const struct node *node); /* to enter an if, or to repeat a loop */

/* shape.c. */
const struct shape *shape_of(struct vectoriser *v, LLVMValueRef value);
unsigned node_divergence(struct vectoriser *v, const struct node *node); /* what its condition varies by */
bool varies_by_lane(struct vectoriser *v, LLVMValueRef value);           /* within a piece */
bool varies_by_thread(struct vectoriser *v, LLVMValueRef value);         /* within a gang */
bool shape_is_constant(const struct shape *shape);
bool has_few_classes(const struct vectoriser *v, unsigned bits); /* in one piece: scalars will do */
bool fits_in_lanes(LLVMTypeRef type);
bool packs_in_memory(LLVMTypeRef type); /* a vector of them is laid out like an array */
void print_shapes(struct vectoriser *v);

/* regions.c. */
void print_regions(struct vectoriser *v);

/* pointers.c. */
void canonicalise_pointers(struct compilation *c);

/* extensions.c, which defines the kinds of getelementptr. All but plain ones have one index, an extension. */
enum step_kind { STEP_PLAIN, STEP_NEAR, STEP_MASKED };
enum step_kind step_kind(LLVMValueRef gep);
bool extends_sign(LLVMValueRef extension);
bool remove_extensions(struct vectoriser *v); /* returns whether it changed anything */

#endif
