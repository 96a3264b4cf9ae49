#include "runtime/graph/objects.h"

#include "runtime/device.h"
#include "runtime/handles.h"

#include <stdatomic.h>

struct object {
    struct handle handle;
    void (*destroy)(void *data);
    void *data;
    _Atomic uint64_t references;
    struct queue *queue; /* follows every use, and then runs the destructor */
};

struct holding {
    UT_hash_handle hh;
    struct object *object;
    uint64_t count;
};

static struct handles objects = HANDLES_INITIALIZER;

enum status object_create(struct object **object, void (*destroy)(void *data), void *data, unsigned count)
{
    struct object *made = malloc(sizeof *made);
    REQUIRE(made, MemoryAllocation);
    *made = (struct object){.destroy = destroy,
                            .data = data,
                            .references = count,
                            .queue = backend->create_queue(QUEUE_INDEPENDENT)};
    if (made->queue && handles_add(&objects, &made->handle)) {
        *object = made;
        return STATUS_OK;
    }
    if (made->queue)
        backend->destroy_queue(made->queue);
    free(made);
    return STATUS_MemoryAllocation;
}

enum status object_retain(struct object *object, unsigned count)
{
    REQUIRE(handles_contain(&objects, object), InvalidValue);
    object->references += count;
    return STATUS_OK;
}

static void run_destructor(void *data, enum status fault)
{
    (void)fault;
    AUTO_FREE struct object *object = data;
    object->destroy(object->data);
}

/* With too little memory to put the destructor behind the work that uses the object, the caller waits. */
static void drop(struct object *object, uint64_t count)
{
    if (atomic_fetch_sub(&object->references, count) > count)
        return;
    handles_remove(&objects, object);
    struct queue *queue = object->queue;
    if (backend->call(queue, run_destructor, object) && backend->wait(queue, BLOCK) != STATUS_NotPermitted)
        run_destructor(object, STATUS_OK);
    backend->destroy_queue(queue);
}

enum status object_release(struct object *object, unsigned count)
{
    REQUIRE(handles_contain(&objects, object) && count <= object->references, InvalidValue);
    drop(object, count);
    return STATUS_OK;
}

static struct holding *find(struct holding *holdings, const struct object *object)
{
    struct holding *holding = NULL;
    HASH_FIND_PTR(holdings, &object, holding);
    return holding;
}

enum status holdings_retain(struct holding **holdings, struct object *object, unsigned count, bool moves)
{
    REQUIRE(handles_contain(&objects, object), InvalidValue);
    struct holding *holding = find(*holdings, object);
    if (!holding) {
        holding = calloc(1, sizeof *holding);
        REQUIRE(holding, MemoryAllocation);
        holding->object = object;
        HASH_ADD_PTR(*holdings, object, holding);
        if (!holding->hh.tbl) {
            free(holding);
            return STATUS_MemoryAllocation;
        }
    }
    holding->count += count;
    object->references += moves ? 0 : count;
    return STATUS_OK;
}

enum status holdings_release(struct holding **holdings, struct object *object, unsigned count)
{
    struct holding *holding = find(*holdings, object);
    REQUIRE(holding && count <= holding->count, InvalidValue);
    holding->count -= count;
    if (holding->count == 0) {
        HASH_DEL(*holdings, holding);
        free(holding);
    }
    drop(object, count);
    return STATUS_OK;
}

enum status holdings_copy(struct holding **copy, const struct holding *holdings)
{
    for (; holdings; holdings = holdings->hh.next)
        TRY(holdings_retain(copy, holdings->object, 1, false));
    return STATUS_OK;
}

void holdings_clear(struct holding **holdings, struct marker *last_use)
{
    struct holding *holding = *holdings;
    HASH_CLEAR(hh, *holdings);
    for (struct holding *next; holding; holding = next) {
        next = holding->hh.next;
        if (last_use && backend->follow_marker(holding->object->queue, last_use))
            backend->wait_for_marker(last_use, BLOCK);
        drop(holding->object, holding->count);
        free(holding);
    }
}
