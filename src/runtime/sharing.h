/* What a back end does for virtual memory, and for memory and events that processes share. The core has
 * checked the ranges. */
#ifndef HEDDLE_SHARING_H
#define HEDDLE_SHARING_H

#include "runtime/backend.h"

/* Virtual memory comes in multiples of this. */
#define GRANULE ((size_t)2 << 20)

/* The vendors' numbers. */
enum rights { RIGHTS_NONE = 0, RIGHTS_READ = 1, RIGHTS_ALL = 3 };

/* What a program carries to another process. */
struct ipc_handle {
    union {
        char bytes[64];
        struct {
            char room[56]; /* all that is used where the hardware `shares_pools` */
            uint64_t pool;
        };
    };
};

/* Memory that has no address until it is mapped. */
struct physical {
    uint64_t native; /* the back end's */
    size_t bytes;    /* SIZE_MAX if it was imported, and the back end is not told */
    int device;
    bool is_exportable;
};

struct sharing {
    enum status (*reserve)(void **start, size_t bytes, size_t alignment, void *wish);
    void (*unreserve)(void *start, size_t bytes);
    enum status (*create)(struct physical *physical);           /* fills in `native` */
    enum status (*import)(struct physical *physical, int file); /* and this all */
    enum status (*export)(int *file, const struct physical *physical);
    void (*destroy)(const struct physical *physical);
    /* A new mapping gives no rights. Only `unmap` may be given several at once. */
    enum status (*map)(void *start, size_t bytes, const struct physical *physical);
    enum status (*permit)(void *start, size_t bytes, int device, enum rights its, enum rights anyones);
    void (*unmap)(void *start, size_t bytes);

    enum status (*export_memory)(struct ipc_handle *handle, void *start, size_t bytes);
    enum status (*open_memory)(void **start, size_t *bytes, const struct ipc_handle *handle);
    void (*close_memory)(void *start, size_t bytes);

    /* These go together. Without them the core shares events by itself. */
    struct marker *(*create_marker)(void);
    enum status (*export_marker)(struct ipc_handle *handle, struct marker *marker);
    enum status (*open_marker)(struct marker **marker, const struct ipc_handle *handle);
};

#endif
