#include "common/image.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static const char damaged[] = "it is damaged";

static bool within(uint64_t offset, uint64_t size, uint64_t limit)
{
    return offset <= limit && size <= limit - offset;
}

static void attach_section(struct image *image, const struct image_section *section)
{
    const void *start = (const char *)image->header + section->offset;
#define ATTACH(kind, table, count, unit)       \
    case kind:                                 \
        image->table = start;                  \
        image->count = section->size / (unit); \
        break
    switch (section->kind) {
        ATTACH(IMAGE_BITCODE, bitcode, bitcode_size, 1);
        ATTACH(IMAGE_STRINGS, strings, strings_size, 1);
        ATTACH(IMAGE_KERNELS, kernels, kernel_count, sizeof *image->kernels);
        ATTACH(IMAGE_PARAMETERS, parameters, parameter_count, sizeof *image->parameters);
        ATTACH(IMAGE_VARIABLES, variables, variable_count, sizeof *image->variables);
        ATTACH(IMAGE_DATA, data, data_size, 1);
        ATTACH(IMAGE_RELOCATIONS, relocations, relocation_count, sizeof *image->relocations);
        ATTACH(IMAGE_PTX, ptx, ptx_size, 1);
        ATTACH(IMAGE_PTX_PROBLEM, ptx_problem, ptx_problem_size, 1);
        ATTACH(IMAGE_NAMED, named, named_size, 1);
        ATTACH(IMAGE_FINGERPRINTS, fingerprints, fingerprint_count, sizeof *image->fingerprints);
        ATTACH(IMAGE_REQUIRED_BLOCKS, required_blocks, required_block_count, sizeof *image->required_blocks);
        ATTACH(IMAGE_TARGETS, targets, target_count, sizeof *image->targets);
        ATTACH(IMAGE_ALTERNATIVES, alternatives, alternatives_size, 1);
    default: break;
    }
#undef ATTACH
}

static bool kernel_is_sound(const struct image *image, const struct image_kernel *kernel)
{
    if (kernel->name >= image->strings_size ||
        !within(kernel->first_parameter, kernel->parameter_count, image->parameter_count))
        return false;
    for (uint32_t i = 0; i < kernel->parameter_count; i++) {
        const struct image_parameter *parameter = &image->parameters[kernel->first_parameter + i];
        if (!within(parameter->offset, parameter->size, kernel->parameter_bytes))
            return false;
    }
    return true;
}

static bool variable_is_sound(const struct image *image, const struct image_variable *variable)
{
    return variable->name < image->strings_size && variable->alignment_log2 < 32 &&
           variable->space <= IMAGE_MANAGED &&
           (variable->data == IMAGE_ZERO_FILLED || within(variable->data, variable->size, image->data_size));
}

static bool relocation_is_sound(const struct image *image, const struct image_relocation *relocation)
{
    return relocation->variable < image->variable_count && relocation->target < image->variable_count &&
           within(relocation->offset, sizeof(uint64_t), image->variables[relocation->variable].size);
}

static bool is_text(const char *text, size_t size)
{
    return size == 0 || text[size - 1] == '\0';
}

static bool records_are_sound(const struct image *image)
{
    bool sound = is_text(image->strings, image->strings_size) && is_text(image->ptx, image->ptx_size) &&
                 is_text(image->ptx_problem, image->ptx_problem_size) &&
                 is_text(image->named, image->named_size);
    for (size_t i = 0; sound && i < image->kernel_count; i++)
        sound = kernel_is_sound(image, &image->kernels[i]);
    uint64_t total = 0; /* which must not wrap when the runtime lays them out */
    for (size_t i = 0; sound && i < image->variable_count; total += image->variables[i++].size)
        sound = variable_is_sound(image, &image->variables[i]) &&
                within(total, image->variables[i].size, INT64_MAX / 2);
    for (size_t i = 0; sound && i < image->relocation_count; i++)
        sound = relocation_is_sound(image, &image->relocations[i]);
    return sound;
}

const char *image_open(struct image *image, const void *bytes, size_t limit)
{
    const struct image_header *header = bytes;
    if (limit < sizeof *header || memcmp(header->magic, IMAGE_MAGIC, sizeof header->magic) != 0)
        return "Heddle did not build it";
    if (header->version > IMAGE_VERSION || header->dialect > IMAGE_BANG)
        return "a newer release of Heddle built it";

    const struct image_section *sections = (const struct image_section *)(header + 1);
    if (header->size > limit ||
        !within(sizeof *header, header->section_count * sizeof *sections, header->size))
        return damaged;
    *image = (struct image){.header = header};
    for (uint32_t i = 0; i < header->section_count; i++) {
        if (sections[i].offset % 8 != 0 || !within(sections[i].offset, sections[i].size, header->size))
            return damaged;
        attach_section(image, &sections[i]);
    }
    return records_are_sound(image) ? NULL : damaged;
}

bool image_is_intact(const struct image *image)
{
    const struct image_header *header = image->header;
    XXH128_hash_t hash = XXH3_128bits(header + 1, header->size - sizeof *header);
    return hash.low64 == header->hash[0] && hash.high64 == header->hash[1];
}

bool image_defers_ptx(const struct image *image)
{
    return !image->ptx_size && !image->ptx_problem_size;
}

const struct image_kernel *image_find_kernel(const struct image *image, const char *name)
{
    for (size_t i = 0; i < image->kernel_count; i++)
        if (strcmp(image->strings + image->kernels[i].name, name) == 0)
            return &image->kernels[i];
    return NULL;
}

const struct image_variable *image_find_variable(const struct image *image, const char *name)
{
    for (size_t i = 0; i < image->variable_count; i++)
        if (strcmp(image->strings + image->variables[i].name, name) == 0)
            return &image->variables[i];
    return NULL;
}

bool image_allows_block(const struct image *image, const struct image_kernel *kernel, const uint32_t sides[3])
{
    size_t index = kernel - image->kernels;
    return index >= image->required_block_count || !image->required_blocks[index].sides[0] ||
           memcmp(image->required_blocks[index].sides, sides, sizeof(struct image_block)) == 0;
}

struct image_fingerprint image_fingerprint(const struct image *image, const struct image_kernel *kernel)
{
    size_t index = kernel - image->kernels;
    if (index < image->fingerprint_count)
        return image->fingerprints[index];
    XXH128_hash_t hash = XXH3_128bits_withSeed(image->header, sizeof *image->header, index);
    return (struct image_fingerprint){
        {hash.low64, hash.high64}, 0, IMAGE_WANTS_LINES | IMAGE_CALLS_INDIRECTLY};
}

uint64_t image_function_id(const char *name)
{
    /* Even, as C++ marks a pointer to a virtual member with the low bit; never a valid address, and never 0.
     */
    return (XXH3_64bits(name, strlen(name)) & ~UINT64_C(0xc00000000000000f)) | UINT64_C(1) << 62;
}

char *image_ptx_name(const char *name)
{
    char *spelled = malloc(3 * strlen(name) + 1), *end = spelled;
    if (!spelled)
        return NULL;
    for (const unsigned char *c = (const unsigned char *)name; *c; c++)
        if (*c == '_' || (*c >= '0' && *c <= '9') || ((*c | 0x20) >= 'a' && (*c | 0x20) <= 'z'))
            *end++ = (char)*c;
        else
            end += sprintf(end, "$%02x", *c);
    *end = '\0';
    return spelled;
}
