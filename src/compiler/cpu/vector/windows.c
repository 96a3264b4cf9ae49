/* An access whose lanes lie at known distances from a few bases, as a few contiguous moves and shuffles. That
 * covers plain, reversed and short-strided accesses, and pieces that region several rows. */
#include "compiler/cpu/vector/widener.h"

enum { MAX_WINDOWS = 4 };

/* A stretch of memory, no longer than a vector, that some lanes of a piece access. */
struct window {
    unsigned lowest;                /* the lane at its start */
    unsigned length;                /* in elements; a power of two */
    unsigned lanes, elements;       /* which are used, as bits */
    unsigned element_of[MAX_LANES]; /* for each lane */
    unsigned lane_of[MAX_LANES];    /* for each element: the last lane that accesses it */
};

struct windows {
    struct window at[MAX_WINDOWS];
    unsigned count;
};

static struct window next_window(const struct widener *w, const struct shape *shape, unsigned first,
                                 unsigned left, int64_t size)
{
    const int64_t *offsets = shape->offsets + first;
    struct window window = {.lowest = (unsigned)__builtin_ctz(left), .length = 1};
    for (unsigned lane = 0; lane < w->lanes; lane++)
        if ((lane ^ window.lowest) & shape->depends)
            left &= ~(1U << lane);
        else if (left >> lane & 1 && offsets[lane] < offsets[window.lowest])
            window.lowest = lane;
    for (unsigned lane = 0; lane < w->lanes; lane++) {
        uint64_t distance = (uint64_t)offsets[lane] - (uint64_t)offsets[window.lowest];
        if (!(left >> lane & 1) || distance % size != 0 || distance / size >= w->lanes)
            continue;
        unsigned element = (unsigned)(distance / size);
        window.lanes |= 1U << lane;
        window.elements |= 1U << element;
        window.element_of[lane] = element;
        window.lane_of[element] = lane;
        while (window.length <= element)
            window.length *= 2;
    }
    return window;
}

/* Fails if it takes too many, or if a mask would have to be merged for lanes that share an element. */
static bool find_windows(struct widener *w, LLVMValueRef access, unsigned first, LLVMValueRef flags,
                         struct windows *windows)
{
    const struct shape *shape = shape_of(w->v, ir_address(access));
    unsigned left = 0;
    for (unsigned lane = 0; lane < w->lanes; lane++)
        left |= (unsigned)(!LLVMIsAConstant(flags) || is_true(LLVMGetAggregateElement(flags, lane))) << lane;
    for (windows->count = 0; left; windows->count++) {
        if (shape->is_vector || windows->count == MAX_WINDOWS)
            return false;
        struct window window = next_window(w, shape, first, left, element_size(w, ir_accessed_type(access)));
        if (!LLVMIsAConstant(flags) &&
            __builtin_popcount(window.lanes) != __builtin_popcount(window.elements))
            return false;
        windows->at[windows->count] = window;
        left &= ~window.lanes;
    }
    return true;
}

static LLVMValueRef window_flags(struct widener *w, const struct window *window, LLVMValueRef flags)
{
    LLVMValueRef used = lane_flags(window->elements, window->length);
    return LLVMIsAConstant(flags)
               ? used
               : LLVMBuildAnd(w->builder, ir_shuffle(w->builder, flags, window->lane_of, window->length),
                              used, "");
}

LLVMValueRef load_in_windows(struct widener *w, LLVMValueRef load, unsigned first, LLVMValueRef flags)
{
    struct windows found;
    if (!find_windows(w, load, first, flags, &found))
        return NULL;
    LLVMValueRef result = LLVMConstNull(LLVMVectorType(LLVMTypeOf(load), w->lanes));
    for (unsigned i = 0; i < found.count; i++) {
        const struct window *window = &found.at[i];
        LLVMValueRef start = lane_value(w, ir_address(load), first + window->lowest),
                     wanted = window_flags(w, window, flags);
        /* What lies between two elements of an array is in the array. */
        if (may_overhang(load, wanted) ||
            (LLVMIsAConstant(wanted) && window->elements >> (window->length - 1)))
            wanted = lane_flags(~0U, window->length);
        LLVMValueRef data = load_lanes(w, LLVMVectorType(LLVMTypeOf(load), window->length), start, wanted);
        data = ir_shuffle(w->builder, data, window->element_of, w->lanes);
        result = i == 0 ? data
                        : LLVMBuildSelect(w->builder, lane_flags(window->lanes, w->lanes), data, result, "");
    }
    return result;
}

bool store_in_windows(struct widener *w, LLVMValueRef store, unsigned first, LLVMValueRef flags)
{
    struct windows found;
    if (!find_windows(w, store, first, flags, &found))
        return false;
    LLVMValueRef value = piece_value(w, LLVMGetOperand(store, 0), first);
    for (unsigned i = 0; i < found.count; i++) {
        const struct window *window = &found.at[i];
        LLVMValueRef start = lane_value(w, ir_address(store), first + window->lowest);
        store_lanes(w, store, ir_shuffle(w->builder, value, window->lane_of, window->length), start,
                    window_flags(w, window, flags), first);
    }
    return true;
}
