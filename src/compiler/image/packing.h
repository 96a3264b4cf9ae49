/* Turns a module of device code into an image. The commands `pack` and `link` share these steps. */
#ifndef HEDDLE_COMPILER_IMAGE_PACKING_H
#define HEDDLE_COMPILER_IMAGE_PACKING_H

#include "common/image.h"

#include <glib.h>
#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

enum { PACKING_SHARED_SPACE = 3, PACKING_CONSTANT_SPACE = 4 }; /* NVPTX's address spaces */

struct packing {
    struct image_header header;
    LLVMModuleRef module;
    GByteArray *sections[IMAGE_SECTION_KINDS];
    GHashTable *managed; /* the names of the __managed__ variables */
    bool failed;
};

/* packing.c */

/* Parses bitcode or textual IR, or says why not and returns NULL. `name` is for that message. */
LLVMModuleRef packing_parse(const void *bytes, size_t size, const char *name);

/* Makes an image of `module` with the flags, dialect and architecture of `header`, for the caller to free. Or
 * it says why not, and returns NULL. */
struct image_header *packing_run(LLVMModuleRef module, const struct image_header *header);
bool packing_write(const struct image_header *image, const char *path);

uint32_t packing_add_string(struct packing *packing, const char *text);

/* Reports a fault in the user's code, at the line of `place` if it has one. */
G_GNUC_PRINTF(3, 4) void packing_error(struct packing *packing, LLVMValueRef place, const char *format, ...);

const char *packing_name(LLVMValueRef value);
char *packing_source_name(LLVMValueRef value); /* demangled; the caller frees it */

static inline bool packing_is_kernel(LLVMValueRef function)
{
    return LLVMGetFunctionCallConv(function) == LLVMPTXKernelCallConv && !LLVMIsDeclaration(function);
}

static inline unsigned packing_space(LLVMValueRef global)
{
    return LLVMGetPointerAddressSpace(LLVMTypeOf(global));
}

/* The steps, in their order; each has the file of its name. */
void packing_plain_references(LLVMModuleRef module);
void packing_prune(struct packing *packing);
void packing_objects(struct packing *packing);
void packing_check(struct packing *packing);
void packing_variables(struct packing *packing);
void packing_on_chip(struct packing *packing);
void packing_kernels(struct packing *packing);

/* Whether the source said __constant__. Clang puts variables that are only const in the same space. */
bool packing_is_declared_constant(LLVMValueRef global);

/* Whether this is a string whose address a kernel may leave in memory. */
bool packing_is_escaping_literal(LLVMValueRef global);

#endif
