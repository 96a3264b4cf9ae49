/* An input is an image, or one as text. Whatever passes the check can be read from end to end. */
#include "common/image_targets.h"
#include "common/image_text.h"
#include "fuzzer.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static volatile unsigned char last_read;

static void read_ends(const void *start, uint64_t offset, uint64_t size)
{
    const unsigned char *bytes = start;
    if (size)
        last_read = bytes[offset] ^ bytes[offset + size - 1];
}

static void read_records(const struct image *image)
{
    read_ends(image->bitcode, 0, image->bitcode_size);
    for (const struct image_kernel *k = image->kernels; k && k < image->kernels + image->kernel_count; k++) {
        assert(image_find_kernel(image, image->strings + k->name));
        free(image_ptx_name(image->strings + k->name));
        for (uint32_t i = 0; i < k->parameter_count; i++) {
            const struct image_parameter *parameter = &image->parameters[k->first_parameter + i];
            assert((uint64_t)parameter->offset + parameter->size <= k->parameter_bytes);
        }
    }
    uint64_t total = 0; /* the runtime lays them out side by side */
    for (size_t i = 0; i < image->variable_count; i++) {
        const struct image_variable *variable = &image->variables[i];
        assert(image_find_variable(image, image->strings + variable->name));
        assert(variable->space <= IMAGE_MANAGED);
        assert(!__builtin_add_overflow(total, variable->size, &total) && total < INT64_MAX);
        if (variable->data != IMAGE_ZERO_FILLED)
            read_ends(image->data, variable->data, variable->size);
    }
    for (size_t i = 0; i < image->relocation_count; i++) {
        const struct image_relocation *relocation = &image->relocations[i];
        read_ends(&image->variables[relocation->target], 0, sizeof *image->variables);
        assert(relocation->offset + 8 <= image->variables[relocation->variable].size);
    }
}

static void check_text(const struct image *image)
{
    char *text = image_to_text(image);
    void *again = image_from_text(text, strlen(text));
    assert(again && memcmp(again, image->header, image->header->size) == 0);
    free(again);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct image image;
    free(image_from_text((const char *)data, size));
    if (!image_open(&image, data, size)) {
        assert(image.header->dialect <= IMAGE_BANG);
        last_read = image_is_intact(&image);
        read_records(&image);
        check_text(&image);
        struct image inner;
        for (size_t i = 0; i < image.target_count; i++)
            if (!image_open_target(&inner, &image, &image.targets[i]))
                read_records(&inner);
    }
    return 0;
}
