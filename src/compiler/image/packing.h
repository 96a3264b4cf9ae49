/* Turns a module of device code into an image. The commands `pack` and `link` share these steps. */
#ifndef HEDDLE_COMPILER_IMAGE_PACKING_H
#define HEDDLE_COMPILER_IMAGE_PACKING_H

#include "common/image.h"
#include "compiler/core/nvvm.h"
#include "compiler/core/source.h"
#include "compiler/core/unit.h"

struct packing {
    struct unit unit;
    struct image_header header;
    GByteArray *sections[IMAGE_SECTION_KINDS];
    GHashTable *managed; /* the names of the __managed__ variables */
    bool defers_ptx;
};

/* packing.c */

/* Parses bitcode or textual IR, or says why not and returns NULL. `name` is for that message. */
LLVMModuleRef packing_parse(const void *bytes, size_t size, const char *name);

/* Makes an image of `module` with the flags, dialect and architecture of `header`, for the caller to free. Or
 * it says why not, and returns NULL. */
struct image_header *packing_run(LLVMModuleRef module, const struct image_header *header);
struct image_header *packing_run_without_ptx(LLVMModuleRef module, const struct image_header *header);

/* A copy of `image`, whose bitcode `module` is, with its PTX. That of NVVM IR is relocatable. That of other
 * relocatable code is what it would be if linked alone, or none if it cannot be. */
struct image_header *packing_add_ptx(const struct image *image, LLVMModuleRef module);

bool packing_write(const struct image_header *image, const char *path);

/* For tests. Prints `module` after the named passes of the way to PTX; returns the exit status. */
int packing_show_nvptx_passes(LLVMModuleRef module, const struct image_header *header, const char *names);

uint32_t packing_add_string(struct packing *packing, const char *text);

/* Reports a fault in the user's code, at the line of `place` if it has one. */
G_GNUC_PRINTF(3, 4) void packing_error(struct packing *packing, LLVMValueRef place, const char *format, ...);

/* The passes, in their order; each has the file of its name. */
void packing_plain_references(LLVMModuleRef module);
void packing_expressions(struct packing *packing);
void packing_prune(struct packing *packing);
void packing_calls(struct packing *packing);
void packing_pointers(struct packing *packing);
void packing_objects(struct packing *packing);
void packing_check(struct packing *packing);
void packing_variables(struct packing *packing);
void packing_on_chip(struct packing *packing);
void packing_kernels(struct packing *packing);
void packing_fingerprints(struct packing *packing);

/* round_trip.c. Takes over `first`, which may be NULL, and returns it unless HEDDLE_THROUGH_PTX is set. */
struct image_header *packing_round_trip(struct image_header *first, const char *source);

/* Whether this is a string whose address a kernel may leave in memory. */
bool packing_is_escaping_literal(LLVMValueRef global);

#endif
