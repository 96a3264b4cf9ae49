#include "runtime/device.h"

#include "common/abi.h"
#include "common/log.h"
#include "runtime/event.h"
#include "runtime/memory.h"
#include "runtime/module.h"
#include "runtime/observer.h"
#include "runtime/peers.h"
#include "runtime/pool.h"
#include "runtime/support.h"
#include "runtime/view.h"

#include <limits.h>
#include <stdatomic.h>

const struct backend *backend;
const struct observer *observer;

static struct hardware hardware[MAX_DEVICES];
static _Atomic enum status sticky[MAX_DEVICES];
static atomic_size_t settings[MAX_CONTEXTS][SETTINGS];
static atomic_bool is_fixed[MAX_CONTEXTS][SETTINGS];
static atomic_bool has_begun[MAX_CONTEXTS];
static int count;
static _Thread_local int current; /* context */
static bool launches_block;
static _Atomic enum status opening = STATUS_NotReady;

static void restore_settings(void)
{
    static const size_t initial[SETTINGS] = {
        [SETTING_STACK_BYTES] = KIB,      [SETTING_PRINT_BYTES] = 8 * MIB, [SETTING_HEAP_BYTES] = 8 * MIB,
        [SETTING_NESTED_LAUNCHES] = 2048, [SETTING_NESTING_DEPTH] = 2,     [SETTING_FETCH_BYTES] = 64,
    };
    for (int i = 0; i < SETTINGS; i++) {
        settings[current][i] = initial[i];
        is_fixed[current][i] = false;
    }
}

static bool is_switched_on(const char *variable)
{
    const char *value = getenv(variable);
    return value && strcmp(value, "1") == 0;
}

/* Only a list that names no device at all hides ours: any number in it was meant for some other card. */
static bool is_hidden_by(const char *variable)
{
    const char *list = getenv(variable);
    bool hidden = list && (*list == '\0' || *list == '-');
    if (hidden)
        log_always("%s hides every device; unset it to run kernels", variable);
    return hidden;
}

/* As with a GPU, the child of a fork cannot use what its parent opened: the workers are not there. */
static void close_in_child(void)
{
    opening = STATUS_InitializationError;
}

/* A GPU is the default, unless the program has code that only the CPU can run. */
static enum status choose_backend(void)
{
    REQUIRE(!is_hidden_by("CUDA_VISIBLE_DEVICES") && !is_hidden_by("MUSA_VISIBLE_DEVICES"), NoDevice);
    const char *choice = getenv("HEDDLE_DEVICE");
    if (observer) {
        backend = observer->wrap(&cpu_backend, &cpu_controls);
    } else if (!choice || !*choice) {
        const char *several = getenv("HEDDLE_CPU_DEVICES");
        bool may_use_gpu = !(several && *several) && modules_have_ptx();
        backend = may_use_gpu && nvidia_find(true) == STATUS_OK ? &nvidia_backend : &cpu_backend;
    } else if (strcmp(choice, "cpu") == 0) {
        backend = &cpu_backend;
    } else if (strcmp(choice, "nvidia") == 0) {
        TRY(nvidia_find(false));
        backend = &nvidia_backend;
    } else {
        log_always("HEDDLE_DEVICE is '%s'; choose 'cpu' or 'nvidia', or leave it unset", choice);
        return STATUS_NoDevice;
    }
    return STATUS_OK;
}

static enum status open_devices(void)
{
    TRY(choose_backend());
    TRY(backend->open(hardware));
    for (; count < MAX_DEVICES && *hardware[count].name; count++) {
        ON_DEVICE(count);
        restore_settings();
        TRY(streams_open());
    }
    return STATUS_OK;
}

static void open_once(void)
{
    launches_block = is_switched_on("CUDA_LAUNCH_BLOCKING") || is_switched_on("MUSA_LAUNCH_BLOCKING");
    pthread_atfork(NULL, NULL, close_in_child);
    opening = open_devices();
}

enum status device_open(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (opening == STATUS_NotReady)
        pthread_once(&once, open_once);
    return opening;
}

enum status device_check(void)
{
    TRY(device_open());
    return sticky[device_current()];
}

bool device_was_opened(void)
{
    return opening != STATUS_NotReady;
}

enum status device_check_caller(void)
{
    return backend->is_calling && backend->is_calling() ? STATUS_NotPermitted : STATUS_OK;
}

int device_count(void)
{
    return count;
}

int device_current(void)
{
    return context_device(current);
}

int context_current(void)
{
    return current;
}

int context_select(int context)
{
    int previous = current;
    current = context;
    return previous;
}

int context_on(int device)
{
    return device == device_current() ? current : device;
}

const struct hardware *device_hardware(void)
{
    return &hardware[device_current()];
}

int64_t device_attribute(int number, int64_t nominal)
{
    int value;
    return backend->attribute && backend->attribute(device_current(), number, &value) ? value : nominal;
}

#define MUSA_LIMITS(major_, minor_, warp)  \
    {.major = major_,                      \
     .minor = minor_,                      \
     .warp_size = warp,                    \
     .threads = ABI_MAX_THREADS,           \
     .block = {1024, 1024, 1024},          \
     .grid = {INT_MAX, INT_MAX, INT_MAX},  \
     .registers = 131072,                  \
     .shared_bytes = 192 * KIB,            \
     .shared_bytes_on_request = 192 * KIB, \
     .processor_threads = 3072,            \
     .processor_blocks = 32,               \
     .processor_shared_bytes = 192 * KIB}

const struct limits *device_limits(enum image_dialect dialect)
{
    /* Capability 8.0, but with the shared memory of 9.0: no program is refused for asking for that. */
    static const struct limits cuda = {
        .major = 8,
        .warp_size = ABI_WARP_SIZE,
        .threads = ABI_MAX_THREADS,
        .block = {1024, 1024, 64},
        .grid = {INT_MAX, 65535, 65535},
        .registers = 65536,
        .shared_bytes = 48 * KIB,
        .shared_bytes_on_request = 227 * KIB,
        .processor_threads = 2048,
        .processor_blocks = 32,
        .processor_shared_bytes = 228 * KIB,
    };
    static const struct limits mp_21 = MUSA_LIMITS(2, 1, 128), mp_22 = MUSA_LIMITS(2, 2, 128),
                               mp_31 = MUSA_LIMITS(3, 1, ABI_WARP_SIZE);
    if (hardware[device_current()].limits)
        return hardware[device_current()].limits;
    if (dialect != IMAGE_MUSA)
        return &cuda;
    unsigned architecture = modules_architecture(IMAGE_MUSA);
    return architecture == 21 ? &mp_21 : architecture == 22 ? &mp_22 : &mp_31;
}

size_t device_setting(enum setting setting)
{
    return settings[current][setting];
}

enum status device_set(enum setting setting, size_t value)
{
    REQUIRE(!is_fixed[current][setting], InvalidValue);
    if (backend->apply)
        TRY(backend->apply(setting, value));
    settings[current][setting] = value;
    return STATUS_OK;
}

void device_fix(enum setting setting)
{
    if (!is_fixed[current][setting])
        is_fixed[current][setting] = true;
}

bool device_launches_block(void)
{
    return launches_block;
}

enum status device_notice(enum status status)
{
    if (status != STATUS_OK && status != STATUS_NotReady && status != STATUS_NotPermitted)
        sticky[device_current()] = status;
    return status;
}

enum status device_synchronise(void)
{
    uint64_t removals = modules_removals();
    TRY(device_notice(backend->wait(NULL, BLOCK)));
    modules_settle(removals);
    pools_settle();
    return STATUS_OK;
}

enum status context_begin(unsigned flags)
{
    TRY(streams_open());
    if (backend->begin_context)
        TRY(backend->begin_context(flags));
    restore_settings();
    settings[current][SETTING_FLAGS] = flags;
    has_begun[current] = true;
    return STATUS_OK;
}

void context_end(bool is_last)
{
    events_reset();
    streams_reset();
    pools_reset(is_last);
    modules_reset();
    views_reset();
    arrays_reset();
    memory_reset(is_last);
    peers_reset();
    backend->end_context();
    restore_settings();
    has_begun[current] = false;
    if (is_last) {
        backend->reset();
        sticky[device_current()] = STATUS_OK;
    }
}

bool context_exists(int context)
{
    return context == context_device(context) || has_begun[context];
}
