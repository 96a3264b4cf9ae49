/* Code that launches kernels needs NVIDIA's libcudadevrt, which is in its toolkit and not in its driver. */
#ifndef HEDDLE_NVIDIA_LINKER_H
#define HEDDLE_NVIDIA_LINKER_H

#include "runtime/nvidia/driver.h"

bool linker_is_needed(const struct image *image);

/* Loads the image's PTX with that library. The options are the driver's. */
enum status linker_load(struct card_module **module, const struct image *image, unsigned count, int *options,
                        void **values);

#endif
