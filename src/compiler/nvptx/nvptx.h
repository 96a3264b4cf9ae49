/* Makes the PTX of an image, when the image is built. NVIDIA's driver compiles it for the card at hand. */
#ifndef HEDDLE_COMPILER_PTX_H
#define HEDDLE_COMPILER_PTX_H

#include "common/image.h"

#include <llvm-c/Core.h>

/* `module` is the image's code, and stays as it is. Returns the text; or NULL, and sets `problem`. */
char *ptx_generate(LLVMModuleRef module, const struct image *image, char **problem);

#endif
