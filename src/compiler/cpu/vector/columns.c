/* Finds accesses whose elements lie side by side down the rows of a gang, and so can be transposed. */
#include "compiler/cpu/vector/vectoriser.h"

unsigned column_height(struct vectoriser *v, LLVMValueRef access)
{
    const struct layout *l = &v->layout;
    if (l->width < l->lanes)
        return 1;
    struct linear address = linear_address(v->c, ir_address(access), INTO_EXTENSIONS);
    unsigned height = MIN(l->size / l->width, l->lanes);
    for (unsigned t = l->width; t < l->size; t++) {
        uint64_t distance = 0;
        for (unsigned i = 0; i < address.count; i++) {
            const struct shape *shape = shape_of(v, address.terms[i].index);
            if (shape->depends & BY_THREAD & -l->width)
                return 1;
            distance += ((uint64_t)shape->offsets[t] - (uint64_t)shape->offsets[t - l->width]) *
                        (uint64_t)address.terms[i].scale;
        }
        if (distance != ir_size_of(v->c->unit.module, ir_accessed_type(access)))
            return 1;
    }
    return height;
}
