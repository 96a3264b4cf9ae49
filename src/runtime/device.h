/* The devices. They share one back end, which the first call that needs it chooses. Whatever names no device
 * works on that of the thread's current context.
 *
 * As on a card, a context has its own variables, default streams, settings and peers, and owns what is made
 * in it. Those of one device reach each other's memory, and share its pools and its sticky error. */
#ifndef HEDDLE_DEVICE_H
#define HEDDLE_DEVICE_H

#include "runtime/backend.h"

/* What a dialect's programs may ask of a launch, and what they are told of the device. */
struct limits {
    int major, minor, warp_size;
    int threads, block[3], grid[3], registers;
    int shared_bytes, shared_bytes_on_request;
    int processor_threads, processor_blocks, processor_shared_bytes;
};

/* What a program may set, until its context ends. The first seven are in the vendors' order. */
enum setting {
    SETTING_STACK_BYTES,
    SETTING_PRINT_BYTES,
    SETTING_HEAP_BYTES,
    SETTING_NESTING_DEPTH,
    SETTING_NESTED_LAUNCHES,
    SETTING_FETCH_BYTES,
    SETTING_PERSISTING_BYTES,
    SETTING_FLAGS,
    SETTING_CACHE_PREFERENCE,
    SETTINGS
};

extern const struct backend *backend;

/* One of these two must succeed before anything else is called, registration of modules aside. The second
 * also returns the sticky error. */
enum status device_open(void);
enum status device_check(void);
bool device_was_opened(void);
/* A host function may neither allocate nor use a stream. */
enum status device_check_caller(void);

int device_count(void);
int device_current(void);
int context_current(void);
int context_select(int context); /* returns the one that was current */
int context_on(int device);      /* the current one if it is that device's, or else the primary one */

static inline void context_select_again(const int *context)
{
    context_select(*context);
}

/* These make a context, or a device's primary one, current until the end of the enclosing block. */
#define IN_CONTEXT(context) \
    __attribute__((cleanup(context_select_again), unused)) int was_current = context_select(context)
#define ON_DEVICE(device) IN_CONTEXT(device)

const struct hardware *device_hardware(void);
int64_t device_attribute(int number, int64_t nominal); /* the hardware's own answer, if it has one */
const struct limits *device_limits(enum image_dialect dialect);
size_t device_setting(enum setting setting);
enum status device_set(enum setting setting, size_t value);
void device_fix(enum setting setting); /* a kernel has come to depend on it */
bool device_launches_block(void);

/* Passes on what a wait returned. A fault sticks from here on, not from when it happened, so the call that
 * first reports it does not depend on timing. */
enum status device_notice(enum status status);

enum status device_synchronise(void); /* waits for the context's work */

/* Both concern the current context. A primary one needs no beginning, and can be used again after its end.
 * When one ends, no work is pending on the device and its graphs have been reset. The last takes with it what
 * they shared. */
enum status context_begin(unsigned flags);
void context_end(bool is_last);
bool context_exists(int context);

#endif
