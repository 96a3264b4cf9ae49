/* What the calls on functions and those on libraries' kernels have in common. */
#ifndef HEDDLE_API_KERNELS_H
#define HEDDLE_API_KERNELS_H

#include "api/api.h"
#include "runtime/module.h"

/* `attributes` are the function's own, or its defaults. */
enum status api_set_attribute(struct attributes *attributes, const struct function *function,
                              enum cudaFuncAttribute attribute, int value);
enum status api_find_parameter(size_t *offset, size_t *bytes, const struct image *image,
                               const struct image_kernel *kernel, size_t index);

#endif
