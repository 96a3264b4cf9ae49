#include "common/image_targets.h"

#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

int image_target_rank(const struct image_target *target)
{
    return 3 * target->architecture + (target->suffix == 'a' ? 2 : target->suffix == 'f');
}

bool image_target_suits(const struct image_target *target, unsigned card)
{
    if (target->suffix == 'a')
        return card == target->architecture;
    return card >= target->architecture && (!target->suffix || card / 10 == target->architecture / 10);
}

const char *image_open_target(struct image *image, const struct image *outer,
                              const struct image_target *target)
{
    if (target->code != IMAGE_ALTERNATIVE_CODE) {
        *image = *outer;
        return NULL;
    }
    if (target->offset % 8 != 0 || target->offset > outer->alternatives_size)
        return "it is damaged";
    return image_open(image, outer->alternatives + target->offset, outer->alternatives_size - target->offset);
}

static void append_section(struct image_header *image, enum image_section_kind kind, const void *bytes,
                           size_t size)
{
    struct image_section *directory = (struct image_section *)(image + 1);
    directory[kind] = (struct image_section){kind, image->size, size};
    if (size > 0)
        memcpy((char *)image + image->size, bytes, size);
    image->size += size;
}

struct image_header *image_with_targets(const struct image_header *image, const struct image_target *targets,
                                        size_t count, const void *alternatives, size_t alternatives_size)
{
    _Static_assert(sizeof *targets % 8 == 0, "the next section needs no padding");
    struct image_header *made = malloc(image->size + count * sizeof *targets + alternatives_size);
    if (!made)
        return NULL;
    memcpy(made, image, image->size);
    append_section(made, IMAGE_TARGETS, targets, count * sizeof *targets);
    append_section(made, IMAGE_ALTERNATIVES, alternatives, alternatives_size);
    XXH128_hash_t hash = XXH3_128bits(made + 1, made->size - sizeof *made);
    made->hash[0] = hash.low64;
    made->hash[1] = hash.high64;
    return made;
}
