/* Emitting a kernel for gangs. Each scalar value becomes a few parts, one for each class of its shape:
 * scalars that hold the leaders' values, or vectors that hold a piece each. Parts are indexed by their first
 * thread. */
#ifndef HEDDLE_COMPILER_WIDENER_H
#define HEDDLE_COMPILER_WIDENER_H

#include "compiler/cpu/vector/vectoriser.h"

enum { MAX_LANES = 16, MAX_PIECES = MAX_GANG / 4 };

/* The threads that are active. Inactive lanes may hold anything, poison too. */
struct mask {
    LLVMValueRef pieces[MAX_PIECES]; /* vectors of i1 */
    unsigned varies;                 /* thread bits, as in a shape; with none, the gang is full */
    bool any_active;                 /* some thread is active */
};

struct widener {
    struct compilation *c;
    struct vectoriser *v;
    unsigned lanes, size, pieces;
    LLVMValueRef function;
    LLVMBuilderRef builder;
    LLVMValueRef launch;
    LLVMValueRef primitives[PRIMITIVE_COUNT]; /* what those that name the current gang stand for */
    LLVMValueRef gang;                        /* its number in the batch */
    LLVMBasicBlockRef region_entry;           /* comes before the loop over gangs */
    struct mask mask;
    GHashTable *parts;
    GPtrArray *defined; /* the keys of `parts`, oldest first */
    GHashTable *slots;
    GPtrArray *deferred;        /* atomics that go through a cache: see atomics.c */
    GHashTable *caches;         /* of those atomics */
    GHashTable *groups;         /* the interleave groups of the accesses in the current block */
    GHashTable *transpositions; /* of quads, by their first result: see transposes.c */
    unsigned emitted;           /* scalar instructions so far, times pieces */
    unsigned copied;            /* those of them that have a version for a full gang too */
    bool owns_arguments;        /* see claim_arguments() */
    bool streams;
};

/* Every thread whose number has only these bits. */
#define EACH_LEADER(t, bits)                                                      \
    for (unsigned t##_bits = (bits) & BY_THREAD, (t) = 0, t##_more = 1; t##_more; \
         t##_more = (t) = ((t) - t##_bits) & t##_bits)
#define EACH_PART(t, w, shape) \
    EACH_LEADER (t, (shape)->is_vector ? (shape)->depends & -(w)->lanes : (shape)->depends)
#define EACH_PIECE(first, w) EACH_LEADER (first, (w)->size - (w)->lanes)

/* batch.c */
struct batch {
    struct widener w;
    LLVMValueRef blocks, columns; /* how many to loop over; fused blocks count as one */
    LLVMValueRef locals;
    bool keeps_locals; /* each gang needs local arrays of its own */
};
void widen_batch(struct batch *batch);

/* values.c */
LLVMValueRef *define(struct widener *w, LLVMValueRef value); /* returns the parts, to be filled */
void forget_since(struct widener *w, unsigned defined); /* when leaving code that dominates nothing further */
LLVMValueRef lane_value(struct widener *w, LLVMValueRef value, unsigned thread);
LLVMValueRef piece_value(struct widener *w, LLVMValueRef value, unsigned first);
LLVMValueRef part_value(struct widener *w, LLVMValueRef value, const struct shape *as, unsigned thread);
LLVMValueRef gang_value(struct widener *w, LLVMValueRef value);
LLVMValueRef lane_constants(LLVMTypeRef type, const int64_t *numbers, unsigned count);
LLVMValueRef lane_flags(unsigned bits, unsigned count);
unsigned element_size(const struct widener *w, LLVMTypeRef type);
LLVMBasicBlockRef new_block(struct widener *w, const char *name);

/* An array on the stack with an element for each thread. */
LLVMValueRef spill(struct widener *w, LLVMValueRef value);
LLVMValueRef spilled_value(struct widener *w, LLVMValueRef array, LLVMValueRef thread);
void define_from_spill(struct widener *w, LLVMValueRef value, LLVMValueRef array);

/* slots.c */
void lay_out_slots(struct widener *w);
LLVMValueRef gang_slot(struct widener *w, LLVMValueRef slots);
LLVMValueRef add_gang_slots(struct widener *w, LLVMTypeRef type, const char *name);
LLVMValueRef slot_load(struct widener *w, LLVMValueRef value, unsigned thread);
void slot_store(struct widener *w, LLVMValueRef value, unsigned thread, LLVMValueRef part);
struct slot_write {
    LLVMValueRef value, part;
    unsigned thread;
};
void slot_store_all(struct widener *w, const GArray *writes); /* after everything that has been loaded */

/* masks.c */
struct mask mask_full(const struct widener *w);
struct mask mask_where(struct widener *w, LLVMValueRef condition); /* of the threads now active */
struct mask mask_from_bits(struct widener *w, LLVMValueRef bits, unsigned varies);
LLVMValueRef mask_bits(struct widener *w, const struct mask *mask); /* a bit for each thread */
LLVMValueRef mask_all(struct widener *w, const struct mask *mask);
LLVMValueRef mask_any(struct widener *w, const struct mask *mask);
/* These two are about the class of `thread`, among those that `depends` makes. */
LLVMValueRef mask_of_pieces(struct widener *w, const struct mask *mask, unsigned depends, unsigned thread);
LLVMValueRef mask_any_of(struct widener *w, const struct mask *mask, unsigned depends, unsigned thread);
LLVMValueRef blend(struct widener *w, const struct mask *mask, const struct shape *shape, unsigned thread,
                   LLVMValueRef active, LLVMValueRef inactive);
bool is_true(LLVMValueRef flags); /* constant, and in every lane */
bool is_false(LLVMValueRef flags);
LLVMValueRef both(struct widener *w, LLVMValueRef a, LLVMValueRef b);
LLVMValueRef all_lanes(struct widener *w, LLVMValueRef flags);

/* control.c */
void widen_body(struct widener *w, const struct node *node);
void go_to(struct widener *w, LLVMBasicBlockRef block); /* and continues there */
bool claim_full_version(struct widener *w, const struct node *node);

/* Code between guard_open() and guard_close() runs only if the condition holds. The first returns false if it
 * never does. With no `next`, the second goes on to `otherwise`. */
struct guard {
    LLVMBasicBlockRef otherwise;
    unsigned defined;
};
bool guard_open(struct widener *w, struct guard *guard, LLVMValueRef condition);
void guard_close(struct widener *w, const struct guard *guard, LLVMBasicBlockRef next);

/* operations.c */
void widen_instruction(struct widener *w, LLVMValueRef instruction);
LLVMValueRef clone_with(struct widener *w, LLVMValueRef instruction, const LLVMValueRef *operands);

/* memory.c. `along` is how many elements of the gang's row come before these. */
void widen_load(struct widener *w, LLVMValueRef load);
void widen_store(struct widener *w, LLVMValueRef store);
void widen_prefetch(struct widener *w, LLVMValueRef call);
LLVMValueRef load_lanes(struct widener *w, LLVMTypeRef type, LLVMValueRef address, LLVMValueRef flags);
void store_lanes(struct widener *w, LLVMValueRef store, LLVMValueRef value, LLVMValueRef address,
                 LLVMValueRef flags, unsigned along);
bool may_overhang(LLVMValueRef access, LLVMValueRef flags);

/* transposes.c. There are `count` vectors, one for each word of a thread. The first two work in place. A quad
 * is four adjacent 32-bit words of one thread, and `quads` are in memory order. */
enum { QUAD = 4 };
void to_lane_order(struct widener *w, LLVMValueRef *vectors, unsigned count);
void to_memory_order(struct widener *w, LLVMValueRef *vectors, unsigned count);
void from_quads(struct widener *w, LLVMValueRef *vectors, unsigned count, const LLVMValueRef *quads);
void to_quads(struct widener *w, LLVMValueRef *vectors, unsigned count, LLVMValueRef *quads);

/* interleave_groups.c and windows.c. Each returns false or NULL if the access is not of its kind. */
bool widen_in_group(struct widener *w, LLVMValueRef access);
LLVMValueRef load_in_windows(struct widener *w, LLVMValueRef load, unsigned first, LLVMValueRef flags);
bool store_in_windows(struct widener *w, LLVMValueRef store, unsigned first, LLVMValueRef flags);

/* gathers.c. Lane i of a piece is at base + index[i] * unit; with no base, `index` is a vector of
 * pointers. */
struct addresses {
    LLVMValueRef base, index;
    int64_t unit;
};
struct addresses piece_addresses(struct widener *w, LLVMValueRef pointer, unsigned first);
LLVMValueRef addresses_as_pointers(struct widener *w, struct addresses addresses);
LLVMValueRef harmless_address(struct widener *w, LLVMTypeRef type);
LLVMValueRef widen_as_gather(struct widener *w, LLVMValueRef load, unsigned first, LLVMValueRef flags);
void widen_as_scatter(struct widener *w, LLVMValueRef store, unsigned first, LLVMValueRef flags);

/* serial.c */
typedef LLVMValueRef thread_action(struct widener *w, LLVMValueRef instruction, const LLVMValueRef *operands,
                                   void *data);
void run_serially(struct widener *w, LLVMValueRef instruction, thread_action *act, void *data);
void widen_serially(struct widener *w, LLVMValueRef instruction);

/* atomics.c */
void widen_atomic(struct widener *w, LLVMValueRef atomic);
void write_back_deferred(struct widener *w); /* at the end of the run */

/* warp.c */
void widen_count(struct widener *w, LLVMValueRef call);
void widen_permute(struct widener *w, LLVMValueRef call);
void widen_vote(struct widener *w, LLVMValueRef call);

#endif
