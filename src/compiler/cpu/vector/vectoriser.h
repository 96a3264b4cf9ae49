/* The vectoriser turns one thread's code into code for a run of blocks.
 *
 *     piece   as many threads as a register has lanes
 *     gang    a few pieces that run in lock step, as one stream of instructions
 *     batch    adjacent blocks, its members, whose gangs take turns
 *     span    the code between two barriers; it becomes a loop over the batch's gangs
 *
 * This header has what the analyses find out about the scalar kernel. widener.h has the means to emit it
 * anew. */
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
    bool alone; /* a gang of one thread, which is scalar code */
};

/* How gangs cover a block. A gang's threads are numbered row by row. */
struct layout {
    unsigned lanes;         /* threads in a piece */
    unsigned size;          /* threads in a gang */
    unsigned width;         /* threads in one row of a gang; 0 if gangs simply count through the block */
    unsigned columns, rows; /* gangs in a block; at most so many, if its shape is open */
    unsigned fused;         /* blocks side by side in one gang */
    unsigned batch;         /* blocks in a batch; 0 for as many as a run has */
    bool transposed;        /* a gang's rows run along y */
};

/* A set of these bits says what a value may differ by. The low ones are those of a thread's number in its
 * gang. */
enum {
    BY_THREAD = MAX_GANG - 1,
    BY_GANG = MAX_GANG,
    BY_BLOCK = 2 * MAX_GANG,
    BY_TURN = BY_GANG | BY_BLOCK,
    /* Each gang reads memory in its own turn, and a store may come between. Those that use the value agree,
     * or they would race; but LLVM also lets threads load what they never use. So they may branch on it
     * together, and must each keep their own. */
    BY_READING = 4 * MAX_GANG,
};

/* Threads whose numbers agree in the bits of `depends` form a class, led by the lowest. In thread t the value
 * is
 *
 *     base[class of t] + offsets[t]
 *
 * modulo its width. That holds for the idle threads too, as they are computed here, so an idle leader can
 * speak for its class. A uniform value has one class and equal offsets, an array index has one class and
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
    enum { NODE_BLOCK, NODE_IF, NODE_LOOP, NODE_SPAN } kind;
    GPtrArray *body;
    LLVMBasicBlockRef block;               /* a loop's header, or the block itself */
    LLVMBasicBlockRef before, last, after; /* around the body and at its end */
    unsigned size;                         /* instructions */
    bool reads, writes, calls, loops;      /* what is in it */
    bool has_barrier, yields;              /* a yield counts as a barrier too */
    bool takes_turns;                      /* all gangs go through it together */
    bool strands;         /* threads that skip it, or leave it early, still have work to do */
    uint64_t masks_ahead; /* of those threads: see find_masks_ahead() */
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
    GHashTable *unproved;       /* the numbers of some of those operations */
    LLVMModuleRef unstructured; /* a copy, in case the barriers must be united */
    struct node *tree;
    GHashTable *shapes;       /* of values */
    GHashTable *undefined;    /* values, while shapes are being found */
    GHashTable *after_yields; /* blocks that a thread can reach from a yield, with no barrier between */
    GHashTable *tables;       /* every distinct array of offsets */
    GHashTable *kept; /* values that a later span needs, each mapped to the value whose slot it uses */
};

void run_vector_passes(struct vectoriser *v); /* until one finds an obstacle */

/* The passes, in order. Each file introduces its own. */
void place_spins(struct compilation *c);
void prepare_for_gangs(struct compilation *c);
void plan_gangs(struct vectoriser *v);
void add_prefetches(struct compilation *c);
void lay_out_gangs(struct vectoriser *v);
void place_locals(struct vectoriser *v);
void structurise(struct vectoriser *v);
void find_shapes(struct vectoriser *v);
void unite_barriers(struct vectoriser *v);
void check_exchanges(struct vectoriser *v);
void cut_spans(struct vectoriser *v);
void widen(struct vectoriser *v);
void polish(struct compilation *c);
void keep_masks_in_lanes(struct compilation *c);

/* layout.c and turns.c. */
bool layout_is_open(const struct compilation *c);
enum stride { STRIDE_NONE, STRIDE_BLOCK, STRIDE_GRID };
enum stride mark_strided_loops(struct compilation *c); /* returns the longest stride */
bool loop_takes_turns(LLVMBasicBlockRef header);

/* indices.c. */
bool is_index_arithmetic(LLVMValueRef value); /* cheap, and safe to compute anywhere */
bool derives_from(LLVMValueRef value, enum primitive primitive);
LLVMValueRef induction_step(LLVMValueRef phi,
                            LLVMValueRef next); /* NULL unless `next` is the phi plus something */

/* columns.c. */
unsigned column_height(struct vectoriser *v,
                       LLVMValueRef access); /* rows of a gang whose elements are adjacent */

/* guess.c. The distance between neighbouring lanes' values in most pieces. */
bool guess_stride(struct vectoriser *v, LLVMValueRef value, int64_t *stride);

/* waits.c. A load with LLVM's weakest ordering reads the same in every gang, while they go the same way. */
GHashTable *find_blocks_after_yields(const struct compilation *c);
void forget_steady_loads(struct compilation *c);
bool yields_part_warps(struct vectoriser *v, const struct node *parent, bool has_parted);

/* meetings.c. */
LLVMValueRef build_roll_call(LLVMBuilderRef builder); /* the lanes that are here */
/* Returns a variable, which must hold the lanes that resume in each round. */
LLVMValueRef reunite_warps(struct vectoriser *v);

/* machines.c. Each returns whether it could be done; `running` is from reunite_warps, or NULL. */
bool build_region_machines(struct compilation *c, LLVMValueRef running); /* between barriers, around yields */
bool build_kernel_machine(struct compilation *c, LLVMValueRef running);
void demote_values(struct compilation *c);       /* to variables, wherever they outlive their block */
bool is_region_machine(const struct node *loop); /* whose threads have a barrier or their end next */

/* exchanges.c. */
LLVMValueRef
exchange_mask(LLVMValueRef instruction);     /* NULL unless it is a warp operation that waits for lanes */
void number_exchanges(struct vectoriser *v); /* so that a copy of the kernel knows them too */
bool is_unproved_exchange(const struct vectoriser *v, LLVMValueRef call);
/* For each block, the set of masks with which a thread may yet meet others before the next barrier. */
uint64_t *find_masks_ahead(struct vectoriser *v, const struct cfg *cfg);

/* structure.c. */
struct node *node_new(int kind);
void node_add(struct node *parent, struct node *child);
LLVMValueRef node_condition(const struct node *node); /* to enter an if, or to repeat a loop */

/* shape.c. */
const struct shape *shape_of(struct vectoriser *v, LLVMValueRef value);
unsigned node_divergence(struct vectoriser *v, const struct node *node); /* what its condition varies by */
bool shape_is_constant(const struct shape *shape);
bool has_few_classes(const struct vectoriser *v, unsigned bits); /* in one piece: scalars will do */
bool fits_in_lanes(LLVMTypeRef type);
bool packs_in_memory(LLVMTypeRef type); /* a vector of them is laid out like an array */
void print_shapes(struct vectoriser *v);

/* pointers.c. */
void spell_pointers(struct compilation *c);

/* extensions.c, which defines the kinds of step. Those that are not plain have one index, an extension. */
enum step_kind { STEP_PLAIN, STEP_NEAR, STEP_RUNNING };
enum step_kind step_kind(LLVMValueRef gep);
bool extends_sign(LLVMValueRef extension);
bool remove_extensions(struct vectoriser *v); /* returns whether it changed anything */

#endif
