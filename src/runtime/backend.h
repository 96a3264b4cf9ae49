/* What the core asks of the hardware. The core checks every argument and handle first. Any thread may call
 * any hook, which works in that thread's current context unless a queue or a marker names another. Only
 * `load` and `unload` are called under a lock, that of the modules. */
#ifndef HEDDLE_BACKEND_H
#define HEDDLE_BACKEND_H

#include "common/image.h"
#include "runtime/status.h"

#include <heddle/routines.h>

/* A queue runs its work in order: it is a stream as a back end sees it. The handle is opaque, and stands for
 * a struct cpu_queue, a struct card_queue or a struct checked_queue. */
struct queue;

/* The back end defines these. */
struct marker;    /* a point in a queue, and the time at which it was passed */
struct program;   /* an image, loaded */
struct recording; /* work that can be submitted again and again */

struct mipmap;
struct sharing;
struct view;

enum { MAX_DEVICES = 16, CONTEXTS_EACH = 128, MAX_CONTEXTS = CONTEXTS_EACH * MAX_DEVICES, THE_HOST = -1 };

/* Contexts go by numbers, which tell their devices. A primary one has its device's own. */
static inline int context_device(int context)
{
    return context & (MAX_DEVICES - 1);
}

struct hardware {
    char name[256];
    unsigned char uuid[16];
    const struct limits *limits; /* null if it can keep whatever a dialect's own cards allow */
    size_t memory_bytes;
    int processors, clock_khz, memory_clock_khz, memory_bus_bits, cache_bytes;
    bool shares_host_memory;
    bool shares_pools; /* with other processes: it can export a part of an allocation */
};

enum memory_kind {
    MEMORY_DEVICE,
    MEMORY_MANAGED,
    MEMORY_PINNED,
    MEMORY_REGISTERED, /* the program's own; this kind and the next are never allocated */
    MEMORY_VARIABLE,
};

/* Work in the legacy queue and work in a blocking queue run in the order of their submission. */
enum queue_kind { QUEUE_LEGACY, QUEUE_BLOCKING, QUEUE_INDEPENDENT };

enum wait_mode { POLL, BLOCK }; /* polling returns STATUS_NotReady where blocking would wait */

struct box {
    char *start;
    size_t row_pitch, slice_pitch;
};

enum transfer_return {
    RETURN_AT_ONCE,
    RETURN_WHEN_READ, /* the caller may then overwrite the source */
    RETURN_WHEN_DONE,
};

/* A copy, or a fill with `value` if from.start is null. */
struct transfer {
    struct box to, from;
    size_t width, height, depth;
    unsigned char value;
    unsigned char pattern_bytes; /* 2 or 4 if the fill repeats `pattern` instead */
    uint32_t pattern;
    enum transfer_return returns;
};

/* What stands between <<< and >>>, but for the stream. */
struct launch_config {
    uint32_t grid[3], block[3];
    size_t shared_bytes; /* dynamic */
    bool is_cooperative; /* its blocks must all be resident at once */
};

/* The waits have the vendors' numbers. The first takes the word for a counter that wraps. */
enum word_action { WORD_AWAIT_REACHED, WORD_AWAIT_EQUAL, WORD_AWAIT_SET, WORD_AWAIT_CLEAR, WORD_WRITE };

struct word_operation {
    void *word;
    unsigned bytes; /* 4 or 8 */
    enum word_action action;
    uint64_t value;
};

enum conditional_kind { CONDITIONAL_IF, CONDITIONAL_WHILE, CONDITIONAL_SWITCH };

/* Work that a word of device memory selects when its turn comes. The word chooses the body of its own number
 * in a switch, and otherwise the first unless it is 0. A body that does not exist does nothing. */
struct conditional {
    enum conditional_kind kind;
    const uint32_t *word;
    unsigned body_count;
    enum status (*record_body)(const struct conditional *conditional, unsigned body, struct queue *queue);
    const void *data;
};

/* What a compiled kernel takes of the hardware. */
struct footprint {
    int registers, local_bytes, max_threads;
};

struct backend {
    /* Describes each device, in an array of MAX_DEVICES that is all zeros. */
    enum status (*open)(struct hardware *about);
    /* The first empties the kernels' heap. If the context was its device's last, the second follows, and
     * forgets a fault. No work is pending, and all else has been released. */
    void (*end_context)(void);
    void (*reset)(void);

    /* Memory is aligned to 256 bytes. `allocate` returns NULL if there is too little. */
    void *(*allocate)(enum memory_kind kind, size_t bytes);
    void (*release)(enum memory_kind kind, void *memory, size_t bytes);
    size_t (*available)(void);
    const struct sharing *sharing;

    /* `variables` has an entry for each of the image's, and outlives the program. Those of managed variables
     * hold the host's copies; `load` fills in the others, and `unload`, with no work pending, clears them. */
    enum status (*load)(struct program **program, const struct image *image, void **variables);
    void (*unload)(struct program *program);

    struct queue *(*create_queue)(enum queue_kind kind);
    void (*destroy_queue)(struct queue *queue); /* its work still runs */
    enum status (*launch)(struct queue *queue, struct program *program, const struct image_kernel *kernel,
                          const struct launch_config *config, void *const *arguments);
    enum status (*transfer)(struct queue *queue, const struct transfer *transfer);
    enum status (*call)(struct queue *queue, void (*function)(void *data, enum status fault), void *data);
    enum status (*use_word)(struct queue *queue, const struct word_operation *operation);
    /* Waits for one queue, or for all of the context's if it is null. Whatever waits returns a kernel's
     * fault, if any. */
    enum status (*wait)(struct queue *queue, enum wait_mode mode);

    struct marker *(*create_marker)(void);
    void (*destroy_marker)(struct marker *marker);
    enum status (*place_marker)(struct queue *queue, struct marker *marker);
    enum status (*follow_marker)(struct queue *queue, struct marker *marker);
    enum status (*wait_for_marker)(struct marker *marker, enum wait_mode mode);
    double (*seconds_between)(struct marker *start, struct marker *end); /* both have been passed */

    enum status (*link_attribute)(int *value, int number, int device, int peer);

    /* The rest are optional: without them the core's own answers stand, and a request needs no action.
     * Numbers of attributes, settings, flags and advice are the vendors'. */
    bool (*attribute)(int device, int number, int *value);
    enum status (*run)(struct queue *queue, const struct heddle_routine *routine); /* a CPU has this, */
    enum status (*native_stream)(void **stream, struct queue *queue);              /* and a GPU this */
    /* These go together, and let a graph's memory keep its addresses while it has no pages. The first drops
     * the contents of device memory, and the second changes what counts as taken. */
    void (*purge)(void *memory, size_t bytes);
    void (*charge)(ptrdiff_t bytes);
    void *(*reach)(const struct heddle_patch *patch); /* called by a routine */
    /* These two serve heddle_run_here. */
    enum status (*run_here)(struct queue *queue, const char *name, void (*run)(void *data), void *data);
    void *(*locate)(const struct heddle_patch *patch);
    struct queue *(*create_urgent_queue)(enum queue_kind kind, int priority);
    enum status (*prioritise)(struct queue *queue, int priority);
    bool (*is_calling)(void); /* whether this thread is in a host function */
    /* The work that the context has been given so far, as a number that rises, and whether it is done. */
    uint64_t (*submitted)(void);
    bool (*has_done)(uint64_t submitted);
    enum status (*begin_context)(unsigned flags); /* other than a primary one */
    enum status (*apply)(int setting, size_t value);
    enum status (*link)(int peer, bool enable); /* lets kernels reach that context's memory */
    enum status (*pin)(void *memory, size_t bytes, unsigned flags);
    void (*unpin)(void *memory);
    enum status (*prefetch)(struct queue *queue, const void *memory, size_t bytes, int device_or_host);
    enum status (*advise)(const void *memory, size_t bytes, int advice, int device_or_host);
    enum status (*create_array)(struct mipmap *mipmap); /* fills in every `native` */
    void (*destroy_array)(struct mipmap *mipmap);
    enum status (*create_view)(struct view *view); /* sets handle.self to the object */
    void (*destroy_view)(unsigned long long object, bool is_surface);
    enum status (*measure)(struct footprint *footprint, struct program *program,
                           const struct image_kernel *kernel);
    enum status (*occupancy)(int *blocks, struct program *program, const struct image_kernel *kernel,
                             int threads, size_t shared_bytes);

    /* These go together. The queue keeps the launches, routines and transfers that it is given, none of which
     * may wait; what it cannot keep gives STATUS_StreamCaptureUnsupported. Ending destroys it, and replaces
     * `*recording` if there is one. With `records_branches`, other queues may fork from it and join it again,
     * through markers. Replays of one recording never overlap. */
    enum status (*begin_recording)(struct queue **queue);
    enum status (*end_recording)(struct queue *queue, struct recording **recording);
    enum status (*replay)(struct queue *queue, struct recording *recording);
    void (*discard)(struct recording *recording); /* its replays still run */
    /* Only for a recording's queue. Each body is given one of its own, under the same rules. */
    enum status (*record_conditional)(struct queue *queue, const struct conditional *conditional);
    bool records_branches;
};

extern const struct backend cpu_backend, nvidia_backend;

/* What cpu_backend's `open` would tell, without starting anything. Its `available` works after this too. */
enum status cpu_describe(struct hardware *about);

/* Looks for NVIDIA's cards, and says what stands in the way; if `quietly`, not that there simply are none. */
enum status nvidia_find(bool quietly);

#endif
