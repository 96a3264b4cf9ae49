/* Makes the PTX of an image, when the image is built. NVIDIA's driver compiles it for the card at hand. */
#ifndef HEDDLE_COMPILER_NVPTX_H
#define HEDDLE_COMPILER_NVPTX_H

#include "common/image.h"

#include <llvm-c/Core.h>

/* `module` is the image's code, and stays as it is. Returns the text; or NULL, and sets `problem`. */
char *nvptx_generate(LLVMModuleRef module, const struct image *image, char **problem);

/* For tests. Changes `module`; returns the problem, if there is one. */
char *nvptx_run_named_passes(LLVMModuleRef module, const struct image *image, const char *names);

#endif
