/* Modules that a program loads itself. Each belongs to a context, and ends with it, unless it is a library.
 */
#ifndef HEDDLE_API_MODULES_H
#define HEDDLE_API_MODULES_H

#include "api/contexts.h"

/* Takes over the bytes, which are a checked image from malloc. */
enum status modules_adopt(CUmodule *module, void *bytes);
enum status modules_unload(CUmodule module);
void modules_end_context(void); /* unloads those of the current one */

/* The same for a library, whose functions and variables are those of whichever context uses them. */
enum status modules_adopt_library(CUmodule *module, void *bytes);
enum status modules_unload_library(CUmodule module);
bool modules_is_library(CUmodule module); /* a live one */

/* A function is its kernel's stub, so the runtime API takes it too. */
enum status modules_function(CUfunction *function, CUmodule module, const char *name);
enum status modules_count_functions(unsigned *count, CUmodule module);
enum status modules_list_functions(CUfunction *functions, unsigned count, CUmodule module);
enum status modules_of_function(CUmodule *module, CUfunction function);
enum status modules_variable(CUdeviceptr *address, size_t *bytes, CUmodule module, const char *name);

#endif
