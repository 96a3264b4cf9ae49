/* Choosing elements by a mask or an index. */
#ifndef HEDDLE_BANG_SELECTIONS_H
#define HEDDLE_BANG_SELECTIONS_H

namespace __bang
{
template <class T> __HEDDLE_DEVICE bool is_chosen(const T *mask, long i)
{
    return element(mask, i) != 0;
}

struct mask_bits {
    uint8_t eight;
};

__HEDDLE_DEVICE bool is_chosen(const mask_bits *mask, long i)
{
    return mask[i / 8].eight >> i % 8 & 1;
}

/* Every element is written and only the chosen are kept, so no branch depends on the mask. */
template <class T, class Mask> __BANG_BULK uint32_t pack(T *d, const T *a, const Mask *mask, long n)
{
    T *packed = room<T>(0, n);
    long count = 0;
    for (long i = 0; i < n; i++) {
        packed[count] = a[i];
        count += is_chosen(mask, i);
    }
    __builtin_memcpy(d, packed, count * sizeof(T));
    return count;
}

template <class T, class Mask>
__HEDDLE_DEVICE void pack_after_count(T *d, const T *a, const Mask *mask, long n)
{
    enum { header_bytes = 128 };
    uint32_t count = pack(d + header_bytes / sizeof(T), a, mask, n);
    __builtin_memset(d, 0, header_bytes);
    __builtin_memcpy(d, &count, sizeof count);
}

template <class T, class Index>
__BANG_BULK void look_up(T *d, const Index *indices, const T *table, long n, long length)
{
    indices = ahead(d, n, indices, 0);
    table = apart(d, n, table, length, 1);
    __BANG_EACH(i, n)
    d[i] = indices[i] < length ? table[indices[i]] : 0;
}
} // namespace __bang

#define __BANG_FILTER(name, mask)                                                 \
    template <class T, class M>                                                   \
    __BANG_QUERY(uint32_t, name, (T * d, __bang::source<T> a, const M *m, int n), \
                 __bang::pack(d, a, mask m, n))
__BANG_FILTER(__bang_filter, )
__BANG_FILTER(__bang_collect, )
__BANG_FILTER(__bang_filter_bitindex, (const __bang::mask_bits *))
__BANG_FILTER(__bang_collect_bitindex, (const __bang::mask_bits *))

#define __BANG_MASKED(name, function, mask)                                 \
    template <class T, class M>                                             \
    __BANG_INTRINSIC(name, (T * d, __bang::source<T> a, const M *m, int n), \
                     __bang::function(d, a, mask m, n))
#define __BANG_LOOK_UP(name)                                                             \
    template <class T, class Index>                                                      \
    __BANG_INTRINSIC(                                                                    \
        name, (T * d, const Index *indices, __bang::source<T> table, int n, int length), \
        __bang::look_up(__bang::as_bits(d), __bang::as_bits(indices), __bang::as_bits(table), n, length))
// clang-format off
__BANG_MASKED(__bang_select, pack_after_count, )
__BANG_MASKED(__bang_select_bitindex, pack_after_count, (const __bang::mask_bits *))
__BANG_LOOK_UP(__bang_lut)
__BANG_LOOK_UP(__bang_lut_s16)
__BANG_LOOK_UP(__bang_lut_s32)
// clang-format on

#endif
