#include "runtime/array.h"

#include "common/log.h"
#include "runtime/device.h"
#include "runtime/memory.h"

#include <sys/mman.h>

enum { LEVEL_ALIGNMENT = 256 };

static struct handles arrays = HANDLES_INITIALIZER, mipmaps = HANDLES_INITIALIZER;

static int shrinking_axes(const struct array_shape *shape)
{
    return shape->flags & (ARRAY_LAYERED | ARRAY_CUBEMAP) ? 2 : 3;
}

static unsigned count_levels(const struct array_shape *shape)
{
    size_t longest = 1;
    for (int axis = 0; axis < shrinking_axes(shape); axis++)
        longest = MAX(longest, shape->size[axis]);
    return 64 - __builtin_clzl(longest);
}

/* Places the levels from `start` on, or only measures them if that is null. */
static void lay_out(struct mipmap *mipmap, struct array_shape shape, char *start)
{
    mipmap->bytes = 0;
    for (unsigned i = 0; i < mipmap->count; i++) {
        struct array *level = &mipmap->levels[i];
        *level = (struct array){.handle.context = context_current(), .shape = shape, .owner = mipmap};
        size_t row = shape.size[0] * texel_bytes(shape.format);
        level->box = (struct box){start ? start + mipmap->bytes : NULL, row, row * array_side(level, 1)};
        mipmap->bytes += roundup(level->box.slice_pitch * array_side(level, 2), LEVEL_ALIGNMENT);
        for (int axis = 0; axis < shrinking_axes(&shape); axis++)
            shape.size[axis] /= shape.size[axis] > 1 ? 2 : 1;
    }
}

static char *reserve(size_t bytes, struct texel_format format)
{
    if (backend->create_array) {
        void *range = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        return range == MAP_FAILED ? NULL : range;
    }
    if (bytes / MIN(texel_bytes(format), sizeof(int)) <= INT32_MAX)
        return backend->allocate(MEMORY_DEVICE, bytes);
    log_always("an array on the CPU must have fewer than 2^31 texels, and less than 8 GiB");
    return NULL;
}

static void discard(void *member)
{
    struct mipmap *mipmap = member;
    char *start = mipmap->levels->box.start;
    for (unsigned i = 0; i < mipmap->count; i++)
        handles_remove(&arrays, &mipmap->levels[i]);
    memory_untrack(start, MEMORY_KIND(DEVICE), &(struct allocation){0});
    if (mipmap->native)
        backend->destroy_array(mipmap);
    if (start && backend->create_array)
        munmap(start, mipmap->bytes);
    else if (start)
        backend->release(MEMORY_DEVICE, start, mipmap->bytes);
    free(mipmap);
}

static enum status fill_in(struct mipmap *mipmap, const struct array_shape *shape)
{
    lay_out(mipmap, *shape, NULL);
    char *start = reserve(mipmap->bytes, shape->format);
    REQUIRE(start, MemoryAllocation);
    lay_out(mipmap, *shape, start);
    if (backend->create_array)
        TRY(backend->create_array(mipmap));
    TRY(memory_track(&(struct allocation){
        .start = start, .bytes = mipmap->bytes, .kind = MEMORY_DEVICE, .mipmap = mipmap}));
    for (unsigned i = 0; i < mipmap->count; i++)
        REQUIRE(handles_add(&arrays, &mipmap->levels[i].handle), MemoryAllocation);
    REQUIRE(handles_add(&mipmaps, &mipmap->handle), MemoryAllocation);
    return STATUS_OK;
}

static enum status create(struct mipmap **mipmap, const struct array_shape *shape, unsigned count,
                          bool is_plain)
{
    struct mipmap *made = calloc(1, sizeof *made + count * sizeof *made->levels);
    REQUIRE(made, MemoryAllocation);
    made->handle.context = context_current();
    made->is_plain = is_plain;
    made->count = count;
    enum status status = fill_in(made, shape);
    if (status)
        discard(made);
    else
        *mipmap = made;
    return status;
}

enum status mipmap_create(struct mipmap **mipmap, const struct array_shape *shape, unsigned levels)
{
    return create(mipmap, shape, MAX(1, MIN(levels, count_levels(shape))), false);
}

enum status array_create(struct array **array, const struct array_shape *shape)
{
    struct mipmap *made;
    TRY(create(&made, shape, 1, true));
    *array = made->levels;
    return STATUS_OK;
}

enum status mipmap_destroy(struct mipmap *mipmap)
{
    REQUIRE(mipmap_exists(mipmap), InvalidResourceHandle);
    IN_CONTEXT(mipmap->handle.context);
    TRY(device_synchronise());
    REQUIRE(handles_remove(&mipmaps, mipmap), InvalidResourceHandle);
    discard(mipmap);
    return STATUS_OK;
}

/* A level of a mipmapped array lasts as long as the whole. */
enum status array_destroy(struct array *array)
{
    REQUIRE(array_exists(array), InvalidResourceHandle);
    return array->owner->is_plain ? mipmap_destroy(array->owner) : STATUS_OK;
}

bool array_exists(const void *array)
{
    return handles_contain(&arrays, array);
}

bool mipmap_exists(const void *mipmap)
{
    return handles_contain(&mipmaps, mipmap);
}

const struct array *array_find(const void *address)
{
    struct allocation allocation;
    if (!memory_find(address, &allocation) || !allocation.mipmap)
        return NULL;
    const struct array *level = allocation.mipmap->levels + allocation.mipmap->count - 1;
    while (level->box.start > (const char *)address)
        level--;
    return level;
}

void arrays_reset(void)
{
    handles_reset(&mipmaps, discard);
}
