/* A thread that accesses adjacent words, as in a float4, a struct or a row of a register tile, would make a
 * gather of each. Taken together they are one short contiguous access for each thread, or one long one for
 * the whole piece, and a transposition in registers. */
#include "compiler/vector/widener.h"

enum { REACH = MAX_LANES, MAX_SCANNED = 600 };

struct bundle {
    LLVMValueRef members[MAX_LANES]; /* by rising address */
    unsigned count;
    LLVMValueRef root; /* the first member is `start` bytes from this pointer */
    int64_t start;
    unsigned size;   /* of a member */
    bool is_dense;   /* each thread's words follow its neighbour's */
    LLVMValueRef at; /* where it is emitted: at the first load, or at the last store */
};

static LLVMValueRef strip_displacement(LLVMModuleRef module, LLVMValueRef pointer, int64_t *displacement)
{
    *displacement = 0;
    for (; LLVMIsAGetElementPtrInst(pointer); pointer = LLVMGetOperand(pointer, 0)) {
        int64_t sum = 0;
        for (unsigned i = 1; i < (unsigned)LLVMGetNumOperands(pointer); i++) {
            struct ir_step step = ir_gep_step(module, pointer, i);
            if (step.index)
                return pointer;
            sum += step.constant;
        }
        *displacement += sum;
    }
    return pointer;
}

static bool can_join(LLVMValueRef access)
{
    LLVMTypeRef type = ir_accessed_type(access);
    return !ir_is_atomic(access) && !ir_is_volatile(access) && packs_in_memory(type) &&
           LLVMGetTypeKind(type) != LLVMPointerTypeKind;
}

static bool are_apart(const struct widener *w, LLVMValueRef a, LLVMValueRef b)
{
    LLVMValueRef x = ir_base_object(a), y = ir_base_object(b);
    if (!x || !y || x == y)
        return false;
    if (LLVMIsAArgument(x) && LLVMIsAArgument(y))
        return w->c->facts.disjoint;
    return (LLVMIsAArgument(x) && is_block_memory(y)) || (LLVMIsAArgument(y) && is_block_memory(x));
}

static bool is_obstacle(const struct widener *w, LLVMValueRef access, LLVMValueRef other)
{
    if (!ir_address(other))
        return LLVMIsAFenceInst(other) || LLVMIsAMemIntrinsic(other) || primitive_kind(other) > KIND_INDEX;
    return !(LLVMIsALoadInst(access) && LLVMIsALoadInst(other)) &&
           !are_apart(w, ir_address(access), ir_address(other));
}

/* Fills `near` with the later accesses of the same kind, by their distance in elements from `access`. */
static void find_neighbours(struct widener *w, LLVMValueRef access, const struct bundle *b,
                            LLVMValueRef *near)
{
    LLVMValueRef other = access;
    for (unsigned scanned = 0; other && scanned < MAX_SCANNED;
         scanned++, other = LLVMGetNextInstruction(other)) {
        int64_t displacement = 0;
        bool alike = ir_opcode(other) == ir_opcode(access) && can_join(other) &&
                     ir_size_of(w->c->module, ir_accessed_type(other)) == b->size &&
                     strip_displacement(w->c->module, ir_address(other), &displacement) == b->root &&
                     (displacement - b->start) % b->size == 0;
        int64_t distance = (displacement - b->start) / b->size;
        if (!alike && is_obstacle(w, access, other))
            return;
        if (!alike || ABS(distance) >= REACH || g_hash_table_contains(w->bundles, other))
            continue;
        if (near[distance])
            return;
        near[distance] = other;
    }
}

/* The distance between neighbouring threads' addresses, if it is the same all through each piece; else 0. */
static int64_t known_stride(const struct widener *w, const struct shape *shape)
{
    int64_t stride = shape->offsets[1] - shape->offsets[0];
    for (unsigned t = 0; t < w->size; t++)
        if (t % w->lanes && shape->offsets[t] - shape->offsets[t - 1] != stride)
            return 0;
    return shape->depends & (w->lanes - 1) ? 0 : stride;
}

static bool form_bundle(struct widener *w, LLVMValueRef access, struct bundle *b)
{
    b->size = (unsigned)ir_size_of(w->c->module, ir_accessed_type(access));
    b->root = strip_displacement(w->c->module, ir_address(access), &b->start);
    int64_t guessed = 0;
    unsigned most = w->lanes;
    if (guess_stride(w, b->root, &guessed) && (guessed != 0 || shape_of(w->v, b->root)->is_vector))
        most = (unsigned)MIN(most, ABS(guessed) / b->size);
    if (most < 2)
        return false;

    LLVMValueRef neighbours[2 * REACH] = {0}, *near = neighbours + REACH;
    find_neighbours(w, access, b, near);
    int low = 0;
    while (near[low - 1] && 1 - low < (int)most)
        low--;
    while (b->count < most && near[low + (int)b->count])
        b->count++;
    b->is_dense = known_stride(w, shape_of(w->v, b->root)) == (int64_t)b->count * b->size;
    if (!b->is_dense)
        b->count = 1U << (g_bit_storage(b->count) - 1);
    if (b->count < 2 || low + (int)b->count <= 0 || (!b->is_dense && w->mask.varies))
        return false;
    b->start += (int64_t)low * b->size;
    for (unsigned i = 0; i < b->count; i++)
        b->members[i] = near[low + (int)i];
    return true;
}

/* Both work in place on `count` vectors. In memory order they hold one thread's words after another's; in
 * lane order, vector i holds each thread's word i. Even counts halve, which takes n log n shuffles and not
 * n^2. */
static void to_lane_order(struct widener *w, LLVMValueRef *vectors, unsigned count)
{
    if (count % 2 == 1) {
        LLVMValueRef all = ir_concatenate(w->builder, vectors, count);
        for (unsigned i = 0; i < count; i++)
            vectors[i] = ir_slice(w->builder, all, i, count, w->lanes);
        return;
    }
    LLVMValueRef halves[2][MAX_LANES / 2];
    for (unsigned i = 0; i < count; i++)
        halves[i % 2][i / 2] =
            ir_slice(w->builder, ir_concatenate(w->builder, vectors + (i & ~1U), 2), i % 2, 2, w->lanes);
    to_lane_order(w, halves[0], count / 2);
    to_lane_order(w, halves[1], count / 2);
    for (unsigned i = 0; i < count; i++)
        vectors[i] = halves[i % 2][i / 2];
}

static LLVMValueRef interleave(struct widener *w, const LLVMValueRef *vectors, unsigned count, unsigned part)
{
    unsigned sources[MAX_LANES];
    for (unsigned lane = 0; lane < w->lanes; lane++) {
        unsigned word = (part * w->lanes) + lane;
        sources[lane] = (word % count * w->lanes) + (word / count);
    }
    return ir_shuffle(w->builder, ir_concatenate(w->builder, vectors, count), sources, w->lanes);
}

static void to_memory_order(struct widener *w, LLVMValueRef *vectors, unsigned count)
{
    LLVMValueRef halves[2][MAX_LANES], *all = halves[0];
    for (unsigned i = 0; i < count; i++)
        *(count % 2 == 1 ? &all[i] : &halves[i % 2][i / 2]) = vectors[i];
    if (count % 2 == 0) {
        to_memory_order(w, halves[0], count / 2);
        to_memory_order(w, halves[1], count / 2);
    }
    for (unsigned i = 0; i < count; i++)
        vectors[i] = count % 2 == 1
                         ? interleave(w, all, count, i)
                         : interleave(w, (LLVMValueRef[]){halves[0][i / 2], halves[1][i / 2]}, 2, i % 2);
}

static LLVMValueRef words_of(struct widener *w, const struct bundle *b, unsigned thread, unsigned word)
{
    return ir_offset(w->builder, lane_value(w, b->root, thread),
                     ir_int64(b->start + ((int64_t)word * b->size)));
}

static LLVMValueRef flags_of_words(struct widener *w, const struct bundle *b, LLVMValueRef flags,
                                   unsigned word, unsigned count)
{
    unsigned owners[MAX_GANG];
    for (unsigned i = 0; i < count; i++)
        owners[i] = (word + i) / b->count;
    return ir_shuffle(w->builder, flags, owners, count);
}

/* The bytes of a uchar4 are better had by shifts than by shuffles. */
static bool fits_one_lane(const struct bundle *b)
{
    return b->is_dense && (b->count * b->size == 2 || b->count * b->size == 4);
}

static void load_piece(struct widener *w, const struct bundle *b, unsigned first, LLVMValueRef *vectors)
{
    LLVMTypeRef word = ir_int(8 * b->size), vector = LLVMVectorType(word, w->lanes);
    LLVMValueRef flags = mask_of_pieces(w, &w->mask, shape_of(w->v, b->members[0])->depends, first);
    if (fits_one_lane(b)) {
        LLVMValueRef whole =
            load_lanes(w, ir_like(vector, ir_int(8 * b->size * b->count)), words_of(w, b, first, 0), flags);
        for (unsigned i = 0; i < b->count; i++)
            vectors[i] = LLVMBuildTrunc(
                w->builder,
                LLVMBuildLShr(w->builder, whole, ir_constant(LLVMTypeOf(whole), 8LL * b->size * i), ""),
                vector, "");
        return;
    }
    for (unsigned i = 0, threads = w->lanes / b->count; i < b->count; i++) {
        LLVMValueRef own[MAX_LANES];
        for (unsigned k = 0; !b->is_dense && k < threads; k++)
            own[k] = ir_load(w->builder, LLVMVectorType(word, b->count),
                             words_of(w, b, first + (i * threads) + k, 0), 1);
        vectors[i] = b->is_dense ? load_lanes(w, vector, words_of(w, b, first, i * w->lanes),
                                              flags_of_words(w, b, flags, i * w->lanes, w->lanes))
                                 : ir_concatenate(w->builder, own, threads);
    }
    to_lane_order(w, vectors, b->count);
}

static void load_bundle(struct widener *w, const struct bundle *b)
{
    LLVMValueRef *parts[MAX_LANES], vectors[MAX_LANES];
    for (unsigned i = 0; i < b->count; i++)
        parts[i] = define(w, b->members[i]);
    EACH_PART(first, w, shape_of(w->v, b->members[0]))
    {
        load_piece(w, b, first, vectors);
        for (unsigned i = 0; i < b->count; i++)
            parts[i][first] = LLVMBuildBitCast(w->builder, vectors[i],
                                               LLVMVectorType(LLVMTypeOf(b->members[i]), w->lanes), "");
    }
}

static void store_piece(struct widener *w, const struct bundle *b, unsigned first, LLVMValueRef *vectors)
{
    LLVMValueRef flags = w->mask.pieces[first / w->lanes];
    if (fits_one_lane(b)) {
        LLVMValueRef whole = LLVMConstNull(LLVMVectorType(ir_int(8 * b->size * b->count), w->lanes));
        for (unsigned i = 0; i < b->count; i++) {
            LLVMValueRef field = LLVMBuildZExt(w->builder, vectors[i], LLVMTypeOf(whole), "");
            whole = LLVMBuildOr(
                w->builder,
                LLVMBuildShl(w->builder, field, ir_constant(LLVMTypeOf(whole), 8LL * b->size * i), ""), whole,
                "");
        }
        store_lanes(w, b->at, whole, words_of(w, b, first, 0), flags);
        return;
    }
    to_memory_order(w, vectors, b->count);
    for (unsigned i = 0, threads = w->lanes / b->count; i < b->count; i++) {
        if (b->is_dense)
            store_lanes(w, b->at, vectors[i], words_of(w, b, first, i * w->lanes),
                        flags_of_words(w, b, flags, i * w->lanes, w->lanes));
        for (unsigned k = 0; !b->is_dense && k < threads; k++)
            ir_store(w->builder, ir_slice(w->builder, vectors[i], k * b->count, 1, b->count),
                     words_of(w, b, first + (i * threads) + k, 0), 1);
    }
}

static void store_bundle(struct widener *w, const struct bundle *b)
{
    EACH_PIECE (first, w) {
        LLVMValueRef vectors[MAX_LANES];
        for (unsigned i = 0; i < b->count; i++)
            vectors[i] = LLVMBuildBitCast(w->builder, piece_value(w, LLVMGetOperand(b->members[i], 0), first),
                                          LLVMVectorType(ir_int(8 * b->size), w->lanes), "");
        store_piece(w, b, first, vectors);
    }
}

static void enrol(struct widener *w, const struct bundle *formed, LLVMValueRef access)
{
    for (unsigned i = 0; i < formed->count; i++)
        g_hash_table_insert(w->bundles, formed->members[i], NULL);
    struct bundle *b = g_memdup2(formed, sizeof *formed);
    b->at = access;
    for (unsigned left = LLVMIsAStoreInst(access) ? b->count - 1 : 0; left > 0;) {
        b->at = LLVMGetNextInstruction(b->at);
        for (unsigned i = 0; i < b->count; i++)
            left -= b->members[i] == b->at;
    }
    g_hash_table_insert(w->bundles, b->at, b);
}

bool widen_in_bundle(struct widener *w, LLVMValueRef access)
{
    if (!g_hash_table_contains(w->bundles, access)) {
        struct bundle formed = {0};
        if (!can_join(access) || has_few_classes(w->v, shape_of(w->v, ir_address(access))->varies) ||
            !form_bundle(w, access, &formed))
            return false;
        enrol(w, &formed, access);
    }
    const struct bundle *b = g_hash_table_lookup(w->bundles, access);
    if (b)
        (LLVMIsALoadInst(access) ? load_bundle : store_bundle)(w, b);
    return true;
}
