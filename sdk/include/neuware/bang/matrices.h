/* Products with weights in WRAM. Filter r is in lane r % 64, at slot r / 64, and a slot is a multiple of 64
 * bytes. A matrix product is a convolution with a window of one pixel.
 *
 * The 64 filters of a slot are transposed into a panel, a stretch of their length at a time. A few pixels
 * then meet the panel together, with their sums in registers. Each sum takes its terms in order, whatever the
 * width of the registers. */
#ifndef HEDDLE_BANG_MATRICES_H
#define HEDDLE_BANG_MATRICES_H

namespace __bang
{
enum { panel_width = __BANG_WRAM_LANES, panel_depth = 128, pixels_at_once = 6 };

template <class T> __HEDDLE_DEVICE long slot_bytes(long length)
{
    return (length * sizeof(T) + 63) & -64;
}

template <class Vector> __HEDDLE_DEVICE Vector multiply_add(Vector x, Vector y, Vector sum)
{
    if constexpr (is_real<__remove_cvref(decltype(x[0]))>)
        return __builtin_elementwise_fma(x, y, sum);
    else
        return x * y + sum;
}

/* sums[p][0..64) += pixels[p][0..depth) times the panel */
template <int Lanes, int Vectors, class Sum>
__HEDDLE_DEVICE void multiply_strips(Sum *sums, const Sum *const *pixels, const Sum *panel, long depth)
{
    typedef typename simd<Sum, Lanes>::type Vector;
#pragma nounroll
    for (int column = 0; column < panel_width; column += Lanes * Vectors) {
        Vector held[pixels_at_once * Vectors];
#pragma unroll
        for (int i = 0; i < pixels_at_once * Vectors; i++)
            held[i] = ((Vector *)(sums + i / Vectors * panel_width + column))[i % Vectors];
#pragma nounroll
        for (long k = 0; k < depth; k++)
#pragma unroll
            for (int i = 0; i < pixels_at_once * Vectors; i++)
                held[i] = multiply_add<Vector>(
                    pixels[i / Vectors][k], ((const Vector *)(panel + k * panel_width + column))[i % Vectors],
                    held[i]);
#pragma unroll
        for (int i = 0; i < pixels_at_once * Vectors; i++)
            ((Vector *)(sums + i / Vectors * panel_width + column))[i % Vectors] = held[i];
    }
}

template <class Sum>
__BANG_BULK void multiply_panel(Sum *sums, const Sum *const *pixels, const Sum *panel, long depth)
{
    if (__heddle_register_lanes() == 16)
        multiply_strips<64 / sizeof(Sum), 4>(sums, pixels, panel, depth);
    else
        multiply_strips<32 / sizeof(Sum), 2>(sums, pixels, panel, depth);
}

template <class Sum, class T> __HEDDLE_DEVICE const Sum *widen(const T *a, long n, Sum *widened)
{
    if constexpr (__is_same(Sum, T))
        return a;
    __BANG_EACH(i, n)
    widened[i] = (Sum)a[i];
    return widened;
}

template <class Sum, class Weight>
__HEDDLE_DEVICE void load_panel(Sum *panel, const Weight *weights, long depth)
{
    typedef bits_of<Weight> Bits;
    Bits narrow[panel_depth * panel_width];
    Bits *transposed = __is_same(Sum, Weight) ? (Bits *)panel : narrow;
    transpose(transposed, panel_width, as_bits(weights), wram_lane_bytes / sizeof(Weight), panel_width,
              depth);
    widen((const Weight *)transposed, depth * panel_width, panel);
}

/* An image of `channels` numbers to a pixel, and the way of the window over it. */
template <class Sum> struct windows {
    const Sum *image;
    long channels;
    sweep down, across;
};

/* sums[place][0..64) = each place of the window times the filters of one slot */
template <class Sum, class Weight>
__HEDDLE_DEVICE void apply_slot(Sum *sums, const windows<Sum> &in, const Weight *weights, long places)
{
    alignas(64) Sum panel[panel_depth * panel_width];
    long columns = in.across.places();
    for (long tap = 0; tap < in.down.window * in.across.window; tap++)
        for (long start = 0; start < in.channels; start += panel_depth) {
            long depth = min((long)panel_depth, in.channels - start);
            long y = tap / in.across.window, x = tap % in.across.window, row = 0, column = 0;
            load_panel(panel, weights + tap * in.channels + start, depth);
            for (long place = 0; place < places; place += pixels_at_once) {
                const Sum *pixels[pixels_at_once];
                for (int i = 0; i < pixels_at_once; i++) { /* past the last place, it is taken again */
                    long pixel = in.down.at(row, y) * in.across.size + in.across.at(column, x);
                    pixels[i] = in.image + pixel * in.channels + start;
                    if (place + i + 1 < places && ++column == columns)
                        row++, column = 0;
                }
                multiply_panel(sums + place * panel_width, pixels, panel, depth);
            }
        }
}

/* Integers are summed exactly, and then scaled by 2 to the power `position`. */
template <class D, class A, class Weight>
__BANG_BULK void convolve(D *d, const A *a, const Weight *weights, const D *bias, long channels, sweep down,
                          sweep across, long filters, int position)
{
    typedef either<is_real<A> || is_real<Weight>, float, either<sizeof(A) + sizeof(Weight) == 2, int, long>>
        Sum;
    long places = down.places() * across.places(), inputs = channels * down.size * across.size;
    long slot = slot_bytes<Weight>(channels * down.window * across.window);
    require((filters + panel_width - 1) / panel_width * slot <= wram_lane_bytes,
            "the filters are larger than WRAM");
    Sum *widened = __is_same(Sum, A) ? nullptr : room<Sum>(1, inputs);
    windows<Sum> in = {widen(apart(d, places * filters, a, inputs), inputs, widened), channels, down, across};
    bias = bias ? apart(d, places * filters, bias, filters, 2) : nullptr;
    long held = (places + pixels_at_once) * panel_width;
    Sum *sums = room<Sum>(3, held);
    float scale = is_real<Sum> ? 1 : from_bits<float>((127 + position) << 23);
    for (long first = 0; first < filters; first += panel_width, weights += slot / sizeof(Weight)) {
        __builtin_memset(sums, 0, held * sizeof(Sum));
        apply_slot(sums, in, weights, places);
        for (long place = 0; place < places; place++)
            __BANG_EACH(i, min((long)panel_width, filters - first))
            {
                Sum sum = sums[place * panel_width + i];
                wide<D> extra = bias ? element(bias, first + i) : 0;
                if constexpr (is_real<D>)
                    d[place * filters + first + i] = (D)((float)sum * scale + extra);
                else
                    d[place * filters + first + i] =
                        convert<D, toward_zero>((long)((double)sum * scale) + extra);
            }
    }
}

/* Lays filters out `lane_bytes` to a lane, or as closely as they fit if that is 0. */
template <class T> __BANG_BULK void deal_filters(T *d, const T *a, long filters, long length, long lane_bytes)
{
    long slot = slot_bytes<T>(length), slots = (filters + panel_width - 1) / panel_width;
    require(slots * slot <= wram_lane_bytes, "the filters are larger than WRAM");
    if (!lane_bytes) {
        slot = slots == 1 ? length * sizeof(T) : slot; /* nothing follows a lane's only filter */
        lane_bytes = slots * slot;
        a = apart((char *)d, panel_width * lane_bytes, a, filters * length);
    }
    for (long r = 0; r < filters; r++)
        __builtin_memcpy((char *)d + r % panel_width * lane_bytes + r / panel_width * slot, a + r * length,
                         length * sizeof(T));
}
} // namespace __bang

template <class D, class A, class W>
__BANG_INTRINSIC(__bang_conv,
                 (D * d, const A *a, const W *weights, __bang::source<D> bias, int ci, int h, int w, int kh,
                  int kw, int sx, int sy, int co, int position = 0),
                 __bang::convolve(d, a, weights, bias, ci, {h, kh, sy}, {w, kw, sx}, co, position))

template <class D, class A, class W>
__BANG_INTRINSIC(__bang_conv,
                 (D * d, const A *a, const W *weights, int ci, int h, int w, int kh, int kw, int sx, int sy,
                  int co, int position = 0),
                 __bang_conv(d, a, weights, nullptr, ci, h, w, kh, kw, sx, sy, co, position))

template <class D, class A, class W>
__BANG_INTRINSIC(__bang_matmul, (D * d, const A *a, const W *weights, int m, int k, int n, int position = 0),
                 __bang_conv(d, a, weights, nullptr, k, 1, m, 1, 1, 1, 1, n, position))

template <class D, class A, class W>
__BANG_INTRINSIC(__bang_mlp, (D * d, const A *a, const W *weights, int ci, int co, int position = 0),
                 __bang_matmul(d, a, weights, 1, ci, co, position))

template <class D, class A, class W>
__BANG_INTRINSIC(__bang_mlp,
                 (D * d, const A *a, __bang::source<D> bias, const W *weights, int ci, int co,
                  int position = 0),
                 __bang_conv(d, a, weights, bias, ci, 1, 1, 1, 1, 1, 1, co, position))

template <class T>
__BANG_INTRINSIC(__bang_reshape_filter,
                 (T * d, __bang::source<T> a, int n, int h, int w, int c,
                  mluMemcpyDirection_t direction = NRAM2NRAM),
                 __bang::deal_filters(d, a, n, (long)h * w * c,
                                      direction == NRAM2WRAM ? __bang::wram_lane_bytes : 0))

#endif
