/* The image: the device code of one translation unit (or of several, once linked), as executables and objects
 * store it. Users keep those files, so every later release must read this format whole.
 *
 * An image is a header, a directory of sections, and the sections, each aligned to 8 bytes. Numbers are
 * little-endian. Readers skip sections they do not know, so a new section needs no new version. */
#ifndef HEDDLE_IMAGE_H
#define HEDDLE_IMAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define IMAGE_MAGIC "HEDDLE\x1a\n"
enum { IMAGE_VERSION = 1 };

enum image_dialect { IMAGE_CUDA, IMAGE_MUSA, IMAGE_BANG };

enum image_flag {
    IMAGE_RELOCATABLE = 1 << 0, /* input to a device link: it may use names that it does not define */
    IMAGE_ALTERNATIVE = 1 << 1, /* it lies within another, and is for GPUs alone */
    IMAGE_FOREIGN_PTX = 1 << 2, /* its PTX is another's work, and needs nothing of its tables */
};

struct image_header {
    char magic[8];
    uint32_t version;
    uint32_t section_count;
    uint64_t size;    /* of the whole image */
    uint64_t hash[2]; /* XXH3-128 of everything after the header */
    uint32_t flags;
    uint16_t dialect;
    uint16_t architecture; /* as compiled: 80 for sm_80, 21 for mp_21, 372 for mtp_372 */
};

enum image_section_kind {
    IMAGE_BITCODE,         /* unoptimised LLVM bitcode for nvptx64, with line tables */
    IMAGE_STRINGS,         /* NUL-terminated names; records refer to them by offset */
    IMAGE_KERNELS,         /* struct image_kernel */
    IMAGE_PARAMETERS,      /* struct image_parameter */
    IMAGE_VARIABLES,       /* struct image_variable */
    IMAGE_DATA,            /* the variables' initial bytes */
    IMAGE_RELOCATIONS,     /* struct image_relocation */
    IMAGE_PTX,             /* the same code for NVIDIA's GPUs, NUL-terminated; or empty */
    IMAGE_PTX_PROBLEM,     /* why there is no PTX, NUL-terminated; or empty */
    IMAGE_TARGETS,         /* struct image_target, in rising order; empty unless several were named */
    IMAGE_ALTERNATIVES,    /* whole images, for the targets whose source reads otherwise */
    IMAGE_FINGERPRINTS,    /* struct image_fingerprint, one for each kernel; or empty */
    IMAGE_NAMED,           /* for NVRTC, the name of what each expression points to, NUL-terminated */
    IMAGE_REQUIRED_BLOCKS, /* struct image_block, one for each kernel; or empty */
    IMAGE_SECTION_KINDS
};

struct image_section {
    uint64_t kind, offset, size;
};

struct image_kernel {
    uint32_t name;
    uint32_t first_parameter, parameter_count;
    uint32_t parameter_bytes; /* the size of the packed arguments */
    uint32_t shared_bytes;    /* of the __shared__ variables that it can reach */
    uint32_t max_threads;     /* from __launch_bounds__, or 0 */
};

/* The only shape of block that a kernel may be launched with, from .reqntid; or zeros. */
struct image_block {
    uint32_t sides[3];
};

enum image_fingerprint_flag {
    IMAGE_WANTS_LINES = 1 << 0,      /* its machine code must always have a line table */
    IMAGE_CALLS_INDIRECTLY = 1 << 1, /* so it depends on functions that it does not name */
};

/* Kernels of any images compile alike if they agree in `code`, and with the same line table if in `lines`
 * too. */
struct image_fingerprint {
    uint64_t code[2], lines;
    uint64_t flags;
};

/* PTX does not say which parameters are pointers. This one seems to be, but may be an offset. */
enum { IMAGE_GUESSED_POINTER = 2 };

struct image_parameter {
    uint32_t offset, size; /* within the packed arguments, where each has its natural alignment */
    uint32_t is_pointer;   /* 0, 1 or IMAGE_GUESSED_POINTER */
};

enum image_space { IMAGE_GLOBAL, IMAGE_CONSTANT, IMAGE_MANAGED };

#define IMAGE_ZERO_FILLED UINT64_MAX

/* A variable that the runtime allocates. Every other global of the bitcode is either __shared__, or read-only
 * data that neither points to one of these nor is pointed to by one. */
struct image_variable {
    uint32_t name;
    uint16_t space;
    uint16_t alignment_log2;
    uint64_t size;
    uint64_t data; /* an offset into IMAGE_DATA, or IMAGE_ZERO_FILLED */
};

/* The address of variable `target` is added to the 64 bits at `offset` within variable `variable`. */
struct image_relocation {
    uint32_t variable, target;
    uint64_t offset;
};

enum image_target_code {
    IMAGE_OWN_CODE,
    IMAGE_ALTERNATIVE_CODE,
    IMAGE_NO_CODE, /* Heddle could not compile it */
};

/* One of the architectures that nvcc was asked for. A card takes the last that suits it. */
struct image_target {
    uint16_t architecture;
    char suffix; /* a for one card's own features, f for a family's, or 0 */
    uint8_t code;
    uint32_t offset; /* of its image, within IMAGE_ALTERNATIVES */
};

/* A checked view of an image. It points into the bytes that it was opened on. */
struct image {
    const struct image_header *header;
    const void *bitcode;
    const char *strings;
    const struct image_kernel *kernels;
    const struct image_parameter *parameters;
    const struct image_variable *variables;
    const unsigned char *data;
    const struct image_relocation *relocations;
    const char *ptx, *ptx_problem, *named;
    const struct image_fingerprint *fingerprints;
    const struct image_block *required_blocks;
    const struct image_target *targets;
    const unsigned char *alternatives;
    size_t ptx_size, ptx_problem_size, named_size, fingerprint_count, required_block_count, target_count,
        alternatives_size;
    size_t bitcode_size, strings_size, kernel_count, parameter_count, variable_count, data_size,
        relocation_count;
};

/* Checks the image at `bytes`, which are aligned to 8, and fills `image`. Reads at most `limit` bytes; pass
 * SIZE_MAX to trust the header's size. Returns NULL, or a phrase that says what is wrong. */
const char *image_open(struct image *image, const void *bytes, size_t limit);

/* Whether it has the hash that its header gives. This reads all of it, so it is for those who compile it. */
bool image_is_intact(const struct image *image);

/* Whether its PTX is yet to be made. NVRTC leaves that until a card or the program wants it. */
bool image_defers_ptx(const struct image *image);

/* NVRTC writes a variable of this name for each expression, with its number and its value. */
#define IMAGE_EXPRESSION_VARIABLE "__heddle_expression_%zu"

/* Both return NULL if there is none of that name. */
const struct image_kernel *image_find_kernel(const struct image *image, const char *name);
const struct image_variable *image_find_variable(const struct image *image, const char *name);

/* Whether the kernel's .reqntid, if it has one, allows a block of that shape. */
bool image_allows_block(const struct image *image, const struct image_kernel *kernel,
                        const uint32_t sides[3]);

/* The one that the image has for the kernel; failing that, one made of the whole image. */
struct image_fingerprint image_fingerprint(const struct image *image, const struct image_kernel *kernel);

/* What a pointer to the device function `name` holds. It is a number and no address, so that it means the
 * same in every kernel, however each was compiled; an indirect call is a switch over these numbers. */
uint64_t image_function_id(const char *name);

/* The PTX leaves out any kernel with more static shared memory than this, which no NVIDIA card allows. */
enum { IMAGE_PTX_SHARED_BYTES = 48 << 10 };

/* A kernel in the PTX may have a coarsened variant with this suffix, whose every block does the work of so
 * many along one axis. It takes four more arguments of 32 bits: the sides of the true grid, and the number of
 * that axis. */
#define IMAGE_COARSENED_SUFFIX "$merged"
enum { IMAGE_COARSENED_BLOCKS = 4 };

/* What the PTX calls a kernel or a variable, as it allows fewer characters. The caller frees the result,
 * which is null if there is too little memory. */
char *image_ptx_name(const char *name);

#endif
