/* Accesses that are widened together. A thread that accesses adjacent words, as in a float4, a struct or a
 * row of a register tile, would make a gather of each:
 *
 *     x = points[2 * t];  y = points[2 * t + 1];
 *
 * Taken together they are one short contiguous access for each thread, or one long one for the whole piece,
 * and a transposition in registers. LLVM's loop vectoriser has the same groups (after Nuzman, Rosen and Zaks,
 * "Auto-Vectorization of Interleaved Data for SIMD", 2006). Here a group may also be one access whose words
 * are adjacent from row to row of the gang, as in a transposed tile. */
#include "compiler/cpu/vector/widener.h"

enum { REACH = MAX_LANES, MIN_ROWS = 4, MAX_SCANNED = 600, MAX_QUADS = MAX_LANES * MAX_LANES / QUAD };

struct interleave_group {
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
        if (!alike || ABS(distance) >= REACH || g_hash_table_contains(w->groups, other))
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

static bool group_neighbours(struct widener *w, LLVMValueRef access, unsigned most,
                             struct interleave_group *g)
{
    LLVMValueRef neighbours[2 * REACH] = {0}, *near = neighbours + REACH;
    find_neighbours(w, access, g->size, near);
    int low = 0;
    while (1 - low < (int)most && held_alike(w, access, near[low - 1]))
        low--;
    while (g->count < most && held_alike(w, access, near[low + (int)g->count]))
        g->count++;
    g->is_dense = known_stride(w, shape_of(w->v, g->root)) == (int64_t)g->count * g->size;
    if (!g->is_dense)
        g->count = 1U << (g_bit_storage(g->count) - 1);
    g->start = (int64_t)low * g->size;
    for (unsigned i = 0; i < g->count; i++)
        g->members[i] = near[low + (int)i];
    return g->count >= 2 && low + (int)g->count > 0;
}

static bool group_rows(struct widener *w, LLVMValueRef access, struct interleave_group *g)
{
    *g = (struct interleave_group){
        .count = column_height(w->v, access), .row = w->v->layout.width, .root = g->root, .size = g->size};
    for (unsigned i = 0; i < g->count; i++)
        g->members[i] = access;
    return g->count >= MIN_ROWS && !(w->mask.varies & (g->count - 1) * g->row);
}

static bool form_group(struct widener *w, LLVMValueRef access, struct interleave_group *g)
{
    *g = (struct interleave_group){.root = ir_address(access),
                                   .size = (unsigned)ir_size_of(w->c->unit.module, ir_accessed_type(access))};
    int64_t guessed = 0;
    unsigned most = w->lanes;
    if (guess_stride(w->v, g->root, &guessed) && (guessed != 0 || shape_of(w->v, g->root)->is_vector))
        most = (unsigned)MIN(most, ABS(guessed) / g->size);
    return most >= 2 && (group_neighbours(w, access, most, g) || group_rows(w, access, g));
}

/* Only AVX-512 shuffles as fast across a register as within its segments. */
static bool moves_in_quads(const struct widener *w, const struct interleave_group *g)
{
    return g->size == sizeof(float) && g->count % QUAD == 0 && (w->lanes < MAX_LANES || !g->is_dense);
}

static LLVMValueRef words_of(struct widener *w, const struct interleave_group *g, unsigned thread,
                             unsigned word)
{
    return ir_offset(w->builder, lane_value(w, g->root, thread),
                     ir_int64(g->start + ((int64_t)word * g->size)));
}

/* Where each thread of a piece has its words. Inactive threads get a place of their own. */
static void find_threads(struct widener *w, const struct interleave_group *g, unsigned first,
                         LLVMValueRef flags, LLVMValueRef *places)
{
    if (is_true(flags) && !shape_of(w->v, g->root)->is_vector) {
        for (unsigned lane = 0; lane < w->lanes; lane++)
            places[lane] = words_of(w, g, first + lane, 0);
        return;
    }
    struct addresses addresses = piece_addresses(w, g->root, first);
    if (!is_true(flags)) {
        LLVMValueRef harmless =
            ir_local(w->function, LLVMArrayType2(ir_int(8 * g->size), g->count), "nowhere");
        harmless = ir_splat(w->builder, ir_offset(w->builder, harmless, ir_int64(-g->start)), w->lanes);
        addresses = (struct addresses){
            .index = LLVMBuildSelect(w->builder, flags, addresses_as_pointers(w, addresses), harmless, "")};
    }
    for (unsigned lane = 0; lane < w->lanes; lane++) {
        struct addresses own = {addresses.base,
                                LLVMBuildExtractElement(w->builder, addresses.index, ir_int32(lane), ""),
                                addresses.unit};
        places[lane] = ir_offset(w->builder, addresses_as_pointers(w, own), ir_int64(g->start));
    }
}

static LLVMValueRef flags_of_words(struct widener *w, const struct interleave_group *g, LLVMValueRef flags,
                                   unsigned word, unsigned count)
{
    unsigned owners[MAX_GANG];
    for (unsigned i = 0; i < count; i++)
        owners[i] = (word + i) / g->count;
    return ir_shuffle(w->builder, flags, owners, count);
}

/* The bytes of a uchar4 are better had by shifts than by shuffles. */
static bool fits_one_lane(const struct interleave_group *g)
{
    return g->is_dense && (g->count * g->size == 2 || g->count * g->size == 4);
}

/* The address of a piece's word, counted in memory order. */
static LLVMValueRef word_at(struct widener *w, const struct interleave_group *g, const LLVMValueRef *places,
                            unsigned word)
{
    return ir_offset(w->builder, places[word / g->count], ir_int64((int64_t)(word % g->count) * g->size));
}

static void load_quads(struct widener *w, const struct interleave_group *g, unsigned first,
                       LLVMValueRef flags, LLVMValueRef *vectors)
{
    LLVMValueRef places[MAX_LANES] = {0}, quads[MAX_QUADS] = {0};
    LLVMTypeRef word = ir_int(8 * g->size);
    if (g->is_dense && !is_true(flags)) {
        for (unsigned at = 0; at < g->count * w->lanes; at += w->lanes) {
            LLVMValueRef whole = load_lanes(w, LLVMVectorType(word, w->lanes), words_of(w, g, first, at),
                                            flags_of_words(w, g, flags, at, w->lanes));
            for (unsigned k = 0; k < w->lanes; k += QUAD)
                quads[(at + k) / QUAD] = ir_slice(w->builder, whole, k, 1, QUAD);
        }
    } else {
        find_threads(w, g, first, flags, places);
        for (unsigned at = 0; at < g->count * w->lanes; at += QUAD)
            quads[at / QUAD] = ir_load(w->builder, LLVMVectorType(word, QUAD), word_at(w, g, places, at), 1);
    }
    from_quads(w, vectors, g->count, quads);
}

static void load_piece(struct widener *w, const struct interleave_group *g, unsigned first,
                       LLVMValueRef *vectors)
{
    g_assert(g->count > 0);
    LLVMTypeRef word = ir_int(8 * g->size), vector = LLVMVectorType(word, w->lanes);
    LLVMValueRef flags = mask_of_pieces(w, &w->mask, shape_of(w->v, g->members[0])->depends, first);
    if (fits_one_lane(g)) {
        LLVMValueRef whole =
            load_lanes(w, ir_like(vector, ir_int(8 * g->size * g->count)), words_of(w, g, first, 0), flags);
        for (unsigned i = 0; i < g->count; i++)
            vectors[i] = LLVMBuildTrunc(
                w->builder,
                LLVMBuildLShr(w->builder, whole, ir_constant(LLVMTypeOf(whole), 8LL * g->size * i), ""),
                vector, "");
        return;
    }
    if (moves_in_quads(w, g)) {
        load_quads(w, g, first, flags, vectors);
        return;
    }
    LLVMValueRef places[MAX_LANES];
    if (!g->is_dense)
        find_threads(w, g, first, flags, places);
    for (unsigned i = 0, threads = w->lanes / g->count; i < g->count; i++) {
        LLVMValueRef own[MAX_LANES];
        for (unsigned k = 0; !g->is_dense && k < threads; k++)
            own[k] = ir_load(w->builder, LLVMVectorType(word, g->count), places[(i * threads) + k], 1);
        vectors[i] = g->is_dense ? load_lanes(w, vector, words_of(w, g, first, i * w->lanes),
                                              flags_of_words(w, g, flags, i * w->lanes, w->lanes))
                                 : ir_concatenate(w->builder, own, threads);
    }
    to_lane_order(w, vectors, g->count);
}

static void load_group(struct widener *w, const struct interleave_group *g)
{
    LLVMValueRef *parts[MAX_LANES], vectors[MAX_LANES];
    for (unsigned i = 0; i < g->count; i++)
        parts[i] = g->row && i > 0 ? parts[i - 1] + g->row : define(w, g->members[i]);
    EACH_LEADER (first, shape_of(w->v, g->members[0])->depends & -w->lanes & ~((g->count - 1) * g->row)) {
        load_piece(w, g, first, vectors);
        for (unsigned i = 0; i < g->count; i++)
            parts[i][first] = LLVMBuildBitCast(w->builder, vectors[i],
                                               LLVMVectorType(LLVMTypeOf(g->members[i]), w->lanes), "");
    }
}

static void store_quads(struct widener *w, const struct interleave_group *g, unsigned first,
                        LLVMValueRef flags, LLVMValueRef *vectors)
{
    LLVMValueRef places[MAX_LANES] = {0}, quads[MAX_QUADS] = {0};
    to_quads(w, vectors, g->count, quads);
    if (g->is_dense) {
        for (unsigned at = 0; at < g->count * w->lanes; at += w->lanes)
            store_lanes(w, g->at, ir_concatenate(w->builder, quads + (at / QUAD), w->lanes / QUAD),
                        words_of(w, g, first, at), flags_of_words(w, g, flags, at, w->lanes),
                        (first * g->count) + at);
        return;
    }
    find_threads(w, g, first, flags, places);
    for (unsigned at = 0; at < g->count * w->lanes; at += QUAD)
        ir_store(w->builder, quads[at / QUAD], word_at(w, g, places, at), 1);
}

static void store_piece(struct widener *w, const struct interleave_group *g, unsigned first,
                        LLVMValueRef *vectors)
{
    g_assert(g->count > 0);
    LLVMValueRef flags = w->mask.pieces[first / w->lanes];
    if (fits_one_lane(g)) {
        LLVMValueRef whole = LLVMConstNull(LLVMVectorType(ir_int(8 * g->size * g->count), w->lanes));
        for (unsigned i = 0; i < g->count; i++) {
            LLVMValueRef field = LLVMBuildZExt(w->builder, vectors[i], LLVMTypeOf(whole), "");
            whole = LLVMBuildOr(
                w->builder,
                LLVMBuildShl(w->builder, field, ir_constant(LLVMTypeOf(whole), 8LL * g->size * i), ""), whole,
                "");
        }
        store_lanes(w, g->at, whole, words_of(w, g, first, 0), flags, first);
        return;
    }
    if (moves_in_quads(w, g)) {
        store_quads(w, g, first, flags, vectors);
        return;
    }
    to_memory_order(w, vectors, g->count);
    LLVMValueRef places[MAX_LANES];
    if (!g->is_dense)
        find_threads(w, g, first, flags, places);
    for (unsigned i = 0, threads = w->lanes / g->count; i < g->count; i++) {
        if (g->is_dense)
            store_lanes(w, g->at, vectors[i], words_of(w, g, first, i * w->lanes),
                        flags_of_words(w, g, flags, i * w->lanes, w->lanes),
                        (first * g->count) + (i * w->lanes));
        for (unsigned k = 0; !g->is_dense && k < threads; k++)
            ir_store(w->builder, ir_slice(w->builder, vectors[i], k * g->count, 1, g->count),
                     places[(i * threads) + k], 1);
    }
}

static void store_group(struct widener *w, const struct interleave_group *g)
{
    EACH_LEADER (first, (w->size - w->lanes) & ~((g->count - 1) * g->row)) {
        LLVMValueRef vectors[MAX_LANES];
        for (unsigned i = 0; i < g->count; i++)
            vectors[i] = LLVMBuildBitCast(
                w->builder, piece_value(w, LLVMGetOperand(g->members[i], 0), first + (i * g->row)),
                LLVMVectorType(ir_int(8 * g->size), w->lanes), "");
        store_piece(w, g, first, vectors);
    }
}

static void record_group(struct widener *w, const struct interleave_group *formed, LLVMValueRef access)
{
    for (unsigned i = 0; i < formed->count; i++)
        g_hash_table_insert(w->groups, formed->members[i], NULL);
    struct interleave_group *g = g_memdup2(formed, sizeof *formed);
    g->at = access;
    for (unsigned left = LLVMIsAStoreInst(access) && !g->row ? g->count - 1 : 0; left > 0;) {
        g->at = LLVMGetNextInstruction(g->at);
        for (unsigned i = 0; i < g->count; i++)
            left -= g->members[i] == g->at;
    }
    g_hash_table_insert(w->groups, g->at, g);
}

bool widen_in_group(struct widener *w, LLVMValueRef access)
{
    if (!g_hash_table_contains(w->groups, access)) {
        struct interleave_group formed = {0};
        if (!can_join(access) || has_few_classes(w->v, shape_of(w->v, ir_address(access))->varies) ||
            !form_group(w, access, &formed))
            return false;
        record_group(w, &formed, access);
    }
    const struct interleave_group *g = g_hash_table_lookup(w->groups, access);
    if (g)
        (LLVMIsALoadInst(access) ? load_group : store_group)(w, g);
    return true;
}
