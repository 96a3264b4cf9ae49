/* NVIDIA's driver, opened with dlopen, so that Heddle builds and starts without it. */
#ifndef HEDDLE_NVIDIA_DRIVER_H
#define HEDDLE_NVIDIA_DRIVER_H

#include "runtime/sharing.h"

/* The driver's handles. Its events serve as markers and its executable graphs as recordings, as they are. */
struct context;
struct card_stream;
struct card_link;
struct card_module;
struct card_function;
struct card_graph;

typedef void stream_callback(struct card_stream *stream, enum status fault, void *data);

struct volume {
    size_t x, y, z, level;
    int memory_type;
    void *host, *address, *array, *reserved;
    size_t pitch, height;
};

struct volume_copy {
    struct volume from, to;
    size_t width, height, depth;
};

extern struct driver {
#define FUNCTION(name, suffix, parameters) enum status(*name) parameters;
#include "runtime/nvidia/driver.def"
#undef FUNCTION
} driver;

/* Fills the table and starts the driver. On failure it says why, unless `quietly` is set and the machine
 * simply has no driver or no card. */
enum status driver_open(bool quietly);

#endif
