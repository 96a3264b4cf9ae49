/* Matrix products by a whole warp: tensor-core instructions on a GPU, and SIMD code on the CPU.
 *
 * Programs are not meant to know which thread holds which element, but some do, so the CPU deals them out as
 * NVIDIA's cards have since Ampere. Its loads and stores are written here, where a checker sees them. */
#ifndef __CUDA_MMA_H__
#define __CUDA_MMA_H__

#include "cuda_bf16.h"
#include "cuda_fp16.h"

#ifdef __HEDDLE__
#pragma clang system_header

#include <heddle/device.h>
#include <heddle/matrices.h>

namespace nvcuda
{
namespace wmma
{

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

namespace precision
{
struct tf32;
}

namespace experimental
{
namespace precision
{
struct __HEDDLE_UNSUPPORTED("matrices of 4-bit integers") s4;
struct __HEDDLE_UNSUPPORTED("matrices of 4-bit integers") u4;
struct __HEDDLE_UNSUPPORTED("matrices of bits") b1;
} // namespace precision
} // namespace experimental

/* To the nearest, and away from zero in a tie. */
__HEDDLE_DEVICE float __float_to_tf32(float x)
{
    return x == x ? __uint_as_float((__float_as_uint(x) + 0x1000) & ~0x1fffU) : __uint_as_float(0x7fffe000);
}

/* A type's number, how it is stored, and the number of the widest type that its products may be summed in. */
template <class T> struct __element;
#define __HEDDLE_ELEMENT(type, code_, stored_, sum_)             \
    template <> struct __element<type> {                         \
        typedef stored_ stored;                                  \
        enum { code = __heddle_##code_, sum = __heddle_##sum_ }; \
    }
__HEDDLE_ELEMENT(__half, f16, __half, f32);
__HEDDLE_ELEMENT(__nv_bfloat16, bf16, __nv_bfloat16, f32);
__HEDDLE_ELEMENT(precision::tf32, tf32, float, f32);
__HEDDLE_ELEMENT(signed char, s8, signed char, s32);
__HEDDLE_ELEMENT(unsigned char, u8, unsigned char, s32);
__HEDDLE_ELEMENT(float, f32, float, f32);
__HEDDLE_ELEMENT(int, s32, int, s32);
__HEDDLE_ELEMENT(double, f64, double, f64);

constexpr bool __has_shape(int code, int m, int n, int k)
{
    return code == __heddle_f64    ? m == 8 && n == 8 && k == 4
           : code == __heddle_tf32 ? m == 16 && n == 16 && k == 8
                                   : k == 16 && m * n == 256 && m >= 8 && n >= 8;
}

constexpr bool __exists(int use, int code, int m, int n, int k)
{
    return use == __heddle_sum
               ? (code == __heddle_f16 || code >= __heddle_f32) &&
                     __has_shape(code == __heddle_f32 && k == 8 ? __heddle_tf32 : code, m, n, k)
               : code != __heddle_f32 && code != __heddle_s32 && __has_shape(code, m, n, k);
}

template <class Use, int m, int n, int k, class T, class Layout = void> class fragment
{
  public:
    typedef T element_type;
    typedef typename __element<T>::stored storage_element_type;

    enum {
        __use = __is_same(Use, matrix_a)   ? __heddle_left
                : __is_same(Use, matrix_b) ? __heddle_right
                                           : __heddle_sum,
        __code = __element<T>::code,
        __by_columns = __is_same(Layout, col_major),
        __distinct = (__use == __heddle_left    ? m * k
                      : __use == __heddle_right ? k * n
                                                : m * n) /
                     32,
        /* Halves are repeated to fill 8 registers. */
        num_elements = __use != __heddle_sum && __code == __heddle_f16 ? 16 : __distinct,
        num_storage_elements = num_elements
    };
    static_assert(__exists(__use, __code, m, n, k), "there is no fragment of this shape and type");
    static_assert((__use == __heddle_sum) == __is_same(Layout, void),
                  "matrix_a and matrix_b need a layout, and an accumulator has none");

    storage_element_type x[num_elements] __align__(4);

    __HEDDLE_DEVICE __heddle_eight_words __words() const
    {
        __heddle_eight_words words = {0};
        __builtin_memcpy(&words, (const void *)x, sizeof x);
        return words;
    }

    __HEDDLE_DEVICE void __assign(__heddle_eight_words words)
    {
        __builtin_memcpy((void *)x, &words, sizeof x);
    }

    /* A matrix is cut into tiles of 8 lines. Four lanes share a line, and each holds a run of neighbours from
     * it. A product that is wider than it is tall is held transposed. */
    enum {
        __run = __use == __heddle_sum ? 2
                : sizeof *x < 4       ? 4 / sizeof *x
                                      : 1,
        __tiles_along = __use == __heddle_sum ? (m < n ? m : n) / 8 : k / (4 * __run),
        __is_tall = __use == __heddle_sum || (__use == __heddle_left) == (m >= n),
        __pair = __is_tall && __distinct > __run *__tiles_along ? 2 : 1, /* tiles across that come together */
        __lines_are_columns = __use == __heddle_sum ? m < n : __use == __heddle_right
    };

    /* Where a lane's element i lies. */
    static __HEDDLE_DEVICE size_t __place(int lane, int i, bool by_columns, unsigned stride)
    {
        int tile = i / __run,
            line = (tile / (__pair * __tiles_along) * __pair + tile % __pair) * 8 + lane / 4;
        int along = (tile / __pair % __tiles_along * 4 + lane % 4) * __run + i % __run;
        return __lines_are_columns == by_columns ? (size_t)line * stride + along
                                                 : (size_t)along * stride + line;
    }

    /* As ldmatrix does: each lane reads a line of 16 bytes, and the warp deals out up to four tiles of them.
     */
    template <bool by_columns, int first>
    __HEDDLE_DEVICE void __load_tiles(const storage_element_type *from, unsigned stride)
    {
        const int left = __distinct / __run - first, count = left < 4 ? left : 4;
        if (count <= 0)
            return;
        unsigned lane = __heddle_lane();
        __heddle_four_words words;
        __builtin_memcpy(
            &words,
            from + __place(0, (first + lane / 8 % (count > 0 ? count : 1)) * __run, by_columns, stride) +
                (size_t)(lane % 8) * stride,
            sizeof words);
        words = __heddle_deal_tiles(~0U, words, count, __lines_are_columns != by_columns);
        __builtin_memcpy((void *)(x + first * __run), &words, count * sizeof(unsigned));
    }

    template <bool by_columns> __HEDDLE_DEVICE void __load(const storage_element_type *from, unsigned stride)
    {
        if (__heddle_has_tensor_cores())
            return __assign(__heddle_load_matrix(m, n, k, __use, __code, by_columns, from, stride));
        __syncwarp();
        if (__run * sizeof *x == sizeof(unsigned) && (sizeof *x == 2 || __lines_are_columns == by_columns)) {
            __load_tiles<by_columns, 0>(from, stride);
            __load_tiles<by_columns, 4>(from, stride);
        } else {
#pragma unroll
            for (int i = 0; i < __distinct; i++)
                x[i] = from[__place(__heddle_lane(), i, by_columns, stride)];
        }
#pragma unroll
        for (int i = __distinct; i < num_elements; i++)
            x[i] = x[i % __distinct];
        __syncwarp();
    }

    template <bool by_columns> __HEDDLE_DEVICE void __store(storage_element_type *to, unsigned stride) const
    {
        if (__heddle_has_tensor_cores())
            return __heddle_store_matrix(m, n, k, __use, __code, by_columns, to, stride, __words());
        __syncwarp();
#pragma unroll
        for (int i = 0; i < num_elements; i++)
            to[__place(__heddle_lane(), i, by_columns, stride)] = x[i];
        __syncwarp();
    }
};

template <class Use, int m, int n, int k, class T, class Layout>
__HEDDLE_DEVICE void fill_fragment(fragment<Use, m, n, k, T, Layout> &matrix,
                                   const typename __element<T>::stored &value)
{
#pragma unroll
    for (int i = 0; i < matrix.num_elements; i++)
        matrix.x[i] = value;
}

template <class Use, int m, int n, int k, class T, class Layout>
__HEDDLE_DEVICE void load_matrix_sync(fragment<Use, m, n, k, T, Layout> &matrix,
                                      const typename __element<T>::stored *from, unsigned stride)
{
    static_assert(!__is_same(Use, accumulator), "loading an accumulator takes a layout");
    matrix.template __load<__is_same(Layout, col_major)>(from, stride);
}

template <int m, int n, int k, class T>
__HEDDLE_DEVICE void load_matrix_sync(fragment<accumulator, m, n, k, T> &matrix,
                                      const typename __element<T>::stored *from, unsigned stride,
                                      layout_t layout)
{
    layout == mem_col_major ? matrix.template __load<true>(from, stride)
                            : matrix.template __load<false>(from, stride);
}

template <int m, int n, int k, class T>
__HEDDLE_DEVICE void store_matrix_sync(typename __element<T>::stored *to,
                                       const fragment<accumulator, m, n, k, T> &matrix, unsigned stride,
                                       layout_t layout)
{
    layout == mem_col_major ? matrix.template __store<true>(to, stride)
                            : matrix.template __store<false>(to, stride);
}

template <class T> __HEDDLE_DEVICE void __make_finite(T &)
{
}

__HEDDLE_DEVICE void __make_finite(float &x)
{
    x = x == x ? fminf(fmaxf(x, -__FLT_MAX__), __FLT_MAX__) : 0;
}

__HEDDLE_DEVICE void __make_finite(__half &x)
{
    float wide = __half2float(x);
    x = __float2half(wide == wide ? fminf(fmaxf(wide, -65504), 65504) : 0);
}

/* d = a * b + c */
template <int m, int n, int k, class Sum, class T, class LayoutA, class LayoutB, class C>
__HEDDLE_DEVICE void mma_sync(fragment<accumulator, m, n, k, Sum> &d,
                              const fragment<matrix_a, m, n, k, T, LayoutA> &a,
                              const fragment<matrix_b, m, n, k, T, LayoutB> &b,
                              const fragment<accumulator, m, n, k, C> &c, bool saturate = false)
{
    const int of_t = __element<T>::code, of_c = __element<C>::code, of_d = __element<Sum>::code,
              widest = __element<T>::sum;
    static_assert((of_c == widest || of_c == of_t) && (of_d == widest || of_d == of_t),
                  "products of this type cannot be summed in that one");
    const int layouts = __is_same(LayoutA, col_major) + 2 * __is_same(LayoutB, col_major);
    if (saturate && of_d == __heddle_s32)
        d.__assign(__heddle_multiply_matrices(~0U, m, n, k, of_t, of_c, of_d, layouts, of_d == __heddle_s32,
                                              a.__words(), b.__words(), c.__words()));
    else
        d.__assign(__heddle_multiply_matrices(~0U, m, n, k, of_t, of_c, of_d, layouts, 0, a.__words(),
                                              b.__words(), c.__words()));
    if (saturate)
#pragma unroll
        for (int i = 0; i < d.num_elements; i++)
            __make_finite(d.x[i]);
}

} // namespace wmma
} // namespace nvcuda
#endif

#endif
