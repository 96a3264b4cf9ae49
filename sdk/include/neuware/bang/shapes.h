/* Transposing, turning and padding. These only move bits, so all types of one size share their code. */
#ifndef HEDDLE_BANG_SHAPES_H
#define HEDDLE_BANG_SHAPES_H

namespace __bang
{
template <class T, int Lanes> struct simd {
    typedef T type __attribute__((__ext_vector_type__(Lanes), __aligned__(1)));
};

/* Three rounds of interleaving transpose a square of eight. Strides are in elements. */
template <class T> __HEDDLE_DEVICE void transpose_square(T *d, long d_stride, const T *a, long a_stride)
{
    typedef typename simd<T, 8>::type Row;
    Row rows[4][8];
#pragma unroll
    for (int i = 0; i < 8; i++)
        rows[0][i] = *(const Row *)(a + i * a_stride);
#pragma unroll
    for (int round = 0; round < 3; round++)
#pragma unroll
        for (int i = 0; i < 4; i++) {
            Row upper = rows[round][i], lower = rows[round][i + 4];
            rows[round + 1][2 * i] = __builtin_shufflevector(upper, lower, 0, 8, 1, 9, 2, 10, 3, 11);
            rows[round + 1][2 * i + 1] = __builtin_shufflevector(upper, lower, 4, 12, 5, 13, 6, 14, 7, 15);
        }
#pragma unroll
    for (int i = 0; i < 8; i++)
        *(Row *)(d + i * d_stride) = rows[3][i];
}

/* d[x * d_stride + y] = a[y * a_stride + x], where the two do not overlap. */
template <class T> __BANG_BULK void transpose(T *d, long d_stride, const T *a, long a_stride, long h, long w)
{
    long square_h = h & -8, square_w = w & -8;
    for (long y = 0; y < square_h; y += 8)
        for (long x = 0; x < square_w; x += 8)
            transpose_square(d + x * d_stride + y, d_stride, a + y * a_stride + x, a_stride);
    for (long y = square_w < w ? 0 : square_h; y < h; y++)
#pragma clang loop vectorize(disable)
        for (long x = y < square_h ? square_w : 0; x < w; x++)
            d[x * d_stride + y] = a[y * a_stride + x];
}

/* Reading the rows from the last turns a transposition clockwise, and writing them so turns it back. */
template <int QuarterTurns, class T> __HEDDLE_DEVICE void transpose_turning(T *d, const T *a, long h, long w)
{
    a = apart(d, h * w, a, h * w);
    if (QuarterTurns == 1)
        transpose(d, h, a + (h - 1) * w, -w, h, w);
    else if (QuarterTurns == 3)
        transpose(d + (w - 1) * h, -h, a, w, h, w);
    else
        transpose(d, h, a, w, h, w);
}

template <class T> __BANG_BULK void reverse_rows(T *d, const T *a, long h, long w)
{
    a = apart(d, h * w, a, h * w);
    for (long y = 0; y < h; y++, d += w, a += w)
        __BANG_EACH(x, w)
    d[x] = a[w - 1 - x];
}

template <class T> __HEDDLE_DEVICE void transpose_each(T *d, const T *a, long count, long h, long w)
{
    a = apart(d, count * h * w, a, count * h * w);
    for (long i = 0; i < count; i++)
        transpose(d + i * h * w, h, a + i * h * w, w, h, w);
}

/* A pixel is `pixel` bytes. */
template <class Byte>
__BANG_BULK void pad(Byte *d, const Byte *a, long pixel, long h, long w, long top, long bottom, long left,
                     long right)
{
    long row = (left + w + right) * pixel, bytes = (top + h + bottom) * row;
    require((pixel | h | w | top | bottom | left | right) >= 0, "an image's size or border is negative");
    a = apart(d, bytes, a, h * w * pixel);
    __builtin_memset(d, 0, bytes);
    for (long y = 0; y < h; y++)
        __builtin_memcpy(d + (top + y) * row + left * pixel, a + y * w * pixel, w * pixel);
}
} // namespace __bang

#define __BANG_OF_MATRIX(name, function, ...)                          \
    template <class T>                                                 \
    __BANG_INTRINSIC(name, (T * d, __bang::source<T> a, int h, int w), \
                     __bang::function(__bang::as_bits(d), __bang::as_bits(a), __VA_ARGS__))
__BANG_OF_MATRIX(__bang_transpose, transpose_turning<0>, h, w)
__BANG_OF_MATRIX(__bang_rotate90, transpose_turning<1>, h, w)
__BANG_OF_MATRIX(__bang_rotate180, reverse_rows, 1, (long)h *w)
__BANG_OF_MATRIX(__bang_rotate270, transpose_turning<3>, h, w)
__BANG_OF_MATRIX(__bang_mirror, reverse_rows, h, w)

template <class T>
__BANG_INTRINSIC(__bang_reshape_nhwc2nchw, (T * d, __bang::source<T> a, int n, int h, int w, int c),
                 __bang::transpose_each(__bang::as_bits(d), __bang::as_bits(a), n, (long)h *w, c))
template <class T>
__BANG_INTRINSIC(__bang_reshape_nchw2nhwc, (T * d, __bang::source<T> a, int n, int h, int w, int c),
                 __bang::transpose_each(__bang::as_bits(d), __bang::as_bits(a), n, c, (long)h *w))

template <class T>
__BANG_INTRINSIC(__bang_pad,
                 (T * d, __bang::source<T> a, int c, int h, int w, int top, int bottom, int left, int right),
                 __bang::pad((char *)d, (const char *)a, c * sizeof(T), h, w, top, bottom, left, right))

template <class T>
__BANG_INTRINSIC(__bang_pad, (T * d, __bang::source<T> a, int c, int h, int w, int vertical, int horizontal),
                 __bang_pad(d, a, c, h, w, vertical, vertical, horizontal, horizontal))

#endif
