/* An image's PTX on a card: its variables and its kernels. These are the back end's hooks. */
#ifndef HEDDLE_NVIDIA_CODE_H
#define HEDDLE_NVIDIA_CODE_H

#include "runtime/backend.h"

enum status code_load(struct program **program, const struct image *image, void **variables);
void code_unload(struct program *program);
enum status code_launch(struct queue *queue, struct program *program, const struct image_kernel *kernel,
                        const struct launch_config *config, void *const *arguments);
enum status code_measure(struct footprint *footprint, struct program *program,
                         const struct image_kernel *kernel);
enum status code_occupancy(int *blocks, struct program *program, const struct image_kernel *kernel,
                           int threads, size_t shared_bytes);

#endif
