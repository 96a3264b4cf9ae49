/* Surfaces on the CPU: plain accesses behind a test of the bounds. */
#include "common/abi.h"
#include "common/texture.h"
#include "device/internal.h"

#include <heddle/texels.h>
#include <stdbool.h>

enum boundary { ZERO, CLAMP, TRAP };

/* Gives the element's number, counted in its own size. Returns false if there is to be no access. */
HELPER bool locate(int *index, const struct texture *t, unsigned bytes, int boundary, int x, int y, int z)
{
    int shift = __builtin_ctz(bytes), at[] = {x >> shift, y, z};
    int sizes[] = {t->row_bytes >> shift, t->size[1], t->size[2]};
    bool inside = true;
    EACH(axis, 3)
    {
        if (boundary == CLAMP)
            at[axis] = __builtin_elementwise_max(__builtin_elementwise_min(at[axis], sizes[axis] - 1), 0);
        inside &= (unsigned)at[axis] < (unsigned)sizes[axis];
    }
    if (x & (bytes - 1) || (!inside && boundary == TRAP))
        __heddle_fault(x & (bytes - 1) ? ABI_FAULT_MISALIGNED : ABI_FAULT_BAD_ADDRESS);
    *index = (at[2] * sizes[1] + at[1]) * sizes[0] + at[0];
    return inside;
}

__heddle_four_words __heddle_read_surface(unsigned long long object, int shape, unsigned bytes, int boundary,
                                          int x, int y, int z)
{
    (void)shape;
    const struct texture *t = __heddle_open_texture(object);
    const void *start = t->start;
    unsigned words[4] = {0};
    int index;
    if (locate(&index, t, bytes, boundary, x, y, z))
        EACH(i, 4)
    if (i * 4U < bytes)
        words[i] = bytes == 1   ? ((const unsigned char *)start)[index]
                   : bytes == 2 ? ((const unsigned short *)start)[index]
                                : ((const unsigned *)start)[index * (int)(bytes / 4) + i];
    return (__heddle_four_words){words[0], words[1], words[2], words[3]};
}

void __heddle_write_surface(unsigned long long object, int shape, unsigned bytes, int boundary, int x, int y,
                            int z, __heddle_four_words words)
{
    (void)shape;
    const struct texture *t = __heddle_open_texture(object);
    void *start = t->start;
    int index;
    if (!locate(&index, t, bytes, boundary, x, y, z))
        return;
    if (bytes == 1)
        ((unsigned char *)start)[index] = words[0];
    if (bytes == 2)
        ((unsigned short *)start)[index] = words[0];
    EACH(i, 4)
    if (i < (int)(bytes / 4))
        ((unsigned *)start)[index * (int)(bytes / 4) + i] = words[i];
}

int __heddle_texture_size(unsigned long long object, int axis)
{
    return ((const struct texture *)__heddle_open_texture(object))->size[axis];
}
