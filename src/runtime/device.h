/* The devices. They share one back end, which the first call that needs it chooses. Whatever names no device
 * works on the thread's current one. */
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

/* What a program may set, until the next reset. The first seven are in the vendors' order. */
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
int device_select(int device); /* returns the one that was current */

static inline void device_select_again(const int *device)
{
    device_select(*device);
}

/* Makes a device current until the end of the enclosing block. */
#define ON_DEVICE(device) \
    __attribute__((cleanup(device_select_again), unused)) int was_current = device_select(device)

/* What a thread makes belongs to its context: the one that it entered on the current device, or else that
 * device's primary one, which is null here. */
const void *device_context(void);
void device_enter(int device, const void *context);

const struct hardware *device_hardware(void);
int64_t device_attribute(int number, int64_t nominal); /* the hardware's own answer, if it has one */
const struct limits *device_limits(enum image_dialect dialect);
size_t device_setting(enum setting setting);
enum status device_set(enum setting setting, size_t value);
void device_fix(enum setting setting); /* a kernel has come to depend on it */
bool device_launches_block(void);

/* Peer access goes one way, and ends when either device is reset. */
enum status device_link(int peer, bool enable);
bool device_reaches(int device, int peer);

/* Passes on what a wait returned. A fault sticks from here on, not from when it happened, so the call that
 * first reports it does not depend on timing. */
enum status device_notice(enum status status);

enum status device_synchronise(void);
/* Both wait, and release what the thread's context owns. The second is for a device that has no other, and
 * also ends what contexts share: variables, pools, settings and the sticky error. */
enum status device_clear_context(void);
enum status device_reset(void);

#endif
