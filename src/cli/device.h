/* The devices, as a user's program sees them: every figure comes from libheddle's public API. */
#ifndef HEDDLE_CLI_DEVICE_H
#define HEDDLE_CLI_DEVICE_H

#include <cuda_runtime_api.h>
#include <glib.h>

/* The vendors number capabilities and releases differently. */
enum device_api { DEVICE_CUDA, DEVICE_MUSA };

enum { VERSION_SIZE = 24 };

struct device {
    int index;
    struct cudaDeviceProp properties;
    size_t total_bytes, used_bytes, free_bytes;
    char uuid[40], bus_id[32];
    char capability[VERSION_SIZE], driver_version[VERSION_SIZE], runtime_version[VERSION_SIZE];
};

/* Returns an array of struct device, never an empty one: if the runtime fails, it exits with the reason. */
GArray *device_list(enum device_api api);

/* The same, narrowed to `wanted`: indices, UUIDs or bus ids, separated by commas. NULL means all. */
GArray *device_select(enum device_api api, const char *wanted);

#define EACH_DEVICE(name, list)                                                                       \
    for (const struct device *name = (const struct device *)(list)->data, *end_ = name + (list)->len; \
         name < end_; name++)

static inline size_t mebibytes(size_t bytes)
{
    return bytes >> 20;
}

#endif
