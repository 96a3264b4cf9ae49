/* A thread that accesses adjacent words, as in a float4, a struct or a row of a register tile, would make a
 * gather of each. Taken together they are one short contiguous access for each thread, or one long one for
 * the whole piece, and a transposition in registers. The same goes for one access whose words are adjacent
 * from row to row of the gang, as in a transposed tile. */
#include "compiler/cpu/vector/widener.h"

enum { REACH = MAX_LANES, MIN_ROWS = 4, MAX_SCANNED = 600 };

struct bundle {
    LLVMValueRef members[MAX_LANES]; /* by rising address */
    unsigned count;
    unsigned row;      /* member i is the access as made by the threads i * row further on */
    LLVMValueRef root; /* the first member is `start` bytes from this pointer */
    int64_t start;
    unsigned size;   /* of a member */
    bool is_dense;   /* each thread's words follow its neighbour's */
    LLVMValueRef at; /* where it is emitted: at the first load, or at the last store */
};

static bool can_join(LLVMValueRef access)
{
    LLVMTypeRef type = ir_accessed_type(access);
    return !ir_is_atomic(access) && !ir_is_volatile(access) && packs_in_memory(type) &&
           LLVMGetTypeKind(type) != LLVMPointerTypeKind;
}

static bool is_obstacle(const struct widener *w, LLVMValueRef access, LLVMValueRef other)
{
    if (!ir_address(other))
        return LLVMIsAFenceInst(other) || LLVMIsAMemIntrinsic(other) || primitive_kind(other) > KIND_INDEX;
    return !(LLVMIsALoadInst(access) && LLVMIsALoadInst(other)) &&
           !pointers_are_apart(w->c, ir_address(access), ir_address(other));
}

/* Fills `near` with the later accesses of the same kind, by their distance in elements from `access`. */
static void find_neighbours(struct widener *w, LLVMValueRef access, unsigned size, LLVMValueRef *near)
{
    const struct linear own = linear_address(w->c, ir_address(access), INTO_EXTENSIONS);
    LLVMValueRef other = access;
    for (unsigned scanned = 0; other && scanned < MAX_SCANNED;
         scanned++, other = LLVMGetNextInstruction(other)) {
        bool alike = ir_opcode(other) == ir_opcode(access) && can_join(other) &&
                     ir_size_of(w->c->unit.module, ir_accessed_type(other)) == size;
        const struct linear theirs = alike ? linear_address(w->c, ir_address(other), INTO_EXTENSIONS) : own;
        int64_t distance = (theirs.constant - own.constant) / size;
        alike &= linear_same_terms(&own, &theirs) && (theirs.constant - own.constant) % size == 0;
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

static bool held_alike(struct widener *w, LLVMValueRef access, LLVMValueRef other)
{
    return other &&
           (LLVMIsAStoreInst(access) || shape_of(w->v, access)->depends == shape_of(w->v, other)->depends);
}

static bool bundle_neighbours(struct widener *w, LLVMValueRef access, unsigned most, struct bundle *b)
{
    LLVMValueRef neighbours[2 * REACH] = {0}, *near = neighbours + REACH;
    find_neighbours(w, access, b->size, near);
    int low = 0;
    while (1 - low < (int)most && held_alike(w, access, near[low - 1]))
        low--;
    while (b->count < most && held_alike(w, access, near[low + (int)b->count]))
        b->count++;
    b->is_dense = known_stride(w, shape_of(w->v, b->root)) == (int64_t)b->count * b->size;
    if (!b->is_dense)
        b->count = 1U << (g_bit_storage(b->count) - 1);
    b->start = (int64_t)low * b->size;
    for (unsigned i = 0; i < b->count; i++)
        b->members[i] = near[low + (int)i];
    return b->count >= 2 && low + (int)b->count > 0;
}

static bool bundle_rows(struct widener *w, LLVMValueRef access, struct bundle *b)
{
    *b = (struct bundle){
        .count = column_height(w->v, access), .row = w->v->layout.width, .root = b->root, .size = b->size};
    for (unsigned i = 0; i < b->count; i++)
        b->members[i] = access;
    return b->count >= MIN_ROWS && !(w->mask.varies & (b->count - 1) * b->row);
}

static bool form_bundle(struct widener *w, LLVMValueRef access, struct bundle *b)
{
    *b = (struct bundle){.root = ir_address(access),
                         .size = (unsigned)ir_size_of(w->c->unit.module, ir_accessed_type(access))};
    int64_t guessed = 0;
    unsigned most = w->lanes;
    if (guess_stride(w->v, b->root, &guessed) && (guessed != 0 || shape_of(w->v, b->root)->is_vector))
        most = (unsigned)MIN(most, ABS(guessed) / b->size);
    return most >= 2 && (bundle_neighbours(w, access, most, b) || bundle_rows(w, access, b));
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

/* Where each thread of a piece has its words. Idle threads get a place of their own. */
static void find_threads(struct widener *w, const struct bundle *b, unsigned first, LLVMValueRef flags,
                         LLVMValueRef *places)
{
    if (is_true(flags) && !shape_of(w->v, b->root)->is_vector) {
        for (unsigned lane = 0; lane < w->lanes; lane++)
            places[lane] = words_of(w, b, first + lane, 0);
        return;
    }
    struct addresses addresses = piece_addresses(w, b->root, first);
    if (!is_true(flags)) {
        LLVMValueRef harmless =
            ir_local(w->function, LLVMArrayType2(ir_int(8 * b->size), b->count), "nowhere");
        harmless = ir_splat(w->builder, ir_offset(w->builder, harmless, ir_int64(-b->start)), w->lanes);
        addresses = (struct addresses){
            .index = LLVMBuildSelect(w->builder, flags, addresses_as_pointers(w, addresses), harmless, "")};
    }
    for (unsigned lane = 0; lane < w->lanes; lane++) {
        struct addresses own = {addresses.base,
                                LLVMBuildExtractElement(w->builder, addresses.index, ir_int32(lane), ""),
                                addresses.unit};
        places[lane] = ir_offset(w->builder, addresses_as_pointers(w, own), ir_int64(b->start));
    }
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
    g_assert(b->count > 0);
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
    LLVMValueRef places[MAX_LANES];
    if (!b->is_dense)
        find_threads(w, b, first, flags, places);
    for (unsigned i = 0, threads = w->lanes / b->count; i < b->count; i++) {
        LLVMValueRef own[MAX_LANES];
        for (unsigned k = 0; !b->is_dense && k < threads; k++)
            own[k] = ir_load(w->builder, LLVMVectorType(word, b->count), places[(i * threads) + k], 1);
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
        parts[i] = b->row && i > 0 ? parts[i - 1] + b->row : define(w, b->members[i]);
    EACH_LEADER (first, shape_of(w->v, b->members[0])->depends & -w->lanes & ~((b->count - 1) * b->row)) {
        load_piece(w, b, first, vectors);
        for (unsigned i = 0; i < b->count; i++)
            parts[i][first] = LLVMBuildBitCast(w->builder, vectors[i],
                                               LLVMVectorType(LLVMTypeOf(b->members[i]), w->lanes), "");
    }
}

static void store_piece(struct widener *w, const struct bundle *b, unsigned first, LLVMValueRef *vectors)
{
    g_assert(b->count > 0);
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
        store_lanes(w, b->at, whole, words_of(w, b, first, 0), flags, first);
        return;
    }
    to_memory_order(w, vectors, b->count);
    LLVMValueRef places[MAX_LANES];
    if (!b->is_dense)
        find_threads(w, b, first, flags, places);
    for (unsigned i = 0, threads = w->lanes / b->count; i < b->count; i++) {
        if (b->is_dense)
            store_lanes(w, b->at, vectors[i], words_of(w, b, first, i * w->lanes),
                        flags_of_words(w, b, flags, i * w->lanes, w->lanes),
                        (first * b->count) + (i * w->lanes));
        for (unsigned k = 0; !b->is_dense && k < threads; k++)
            ir_store(w->builder, ir_slice(w->builder, vectors[i], k * b->count, 1, b->count),
                     places[(i * threads) + k], 1);
    }
}

static void store_bundle(struct widener *w, const struct bundle *b)
{
    EACH_LEADER (first, (w->size - w->lanes) & ~((b->count - 1) * b->row)) {
        LLVMValueRef vectors[MAX_LANES];
        for (unsigned i = 0; i < b->count; i++)
            vectors[i] = LLVMBuildBitCast(
                w->builder, piece_value(w, LLVMGetOperand(b->members[i], 0), first + (i * b->row)),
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
    for (unsigned left = LLVMIsAStoreInst(access) && !b->row ? b->count - 1 : 0; left > 0;) {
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
