#include "runtime/peers.h"

#include "runtime/device.h"
#include "runtime/support.h"

struct link {
    struct link *next;
    int context, peer;
};

static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static struct link *links[MAX_DEVICES]; /* from its contexts */

/* Returns the end of the list if there is none. */
static struct link **find(int context, int peer)
{
    struct link **place = &links[context_device(context)];
    while (*place && ((*place)->context != context || (*place)->peer != peer))
        place = &(*place)->next;
    return place;
}

static void cut(struct link **place)
{
    struct link *link = *place;
    *place = link->next;
    free(link);
}

enum status peers_link(int peer, bool enable)
{
    HOLD(&lock);
    struct link **place = find(context_current(), peer);
    if ((*place != NULL) == enable)
        return enable ? STATUS_PeerAccessAlreadyEnabled : STATUS_PeerAccessNotEnabled;
    if (enable) {
        *place = malloc(sizeof **place);
        REQUIRE(*place, MemoryAllocation);
        **place = (struct link){NULL, context_current(), peer};
    }
    enum status status = backend->link ? backend->link(peer, enable) : STATUS_OK;
    if (enable == (status != STATUS_OK))
        cut(place);
    return status;
}

bool peers_reach(int context, int peer)
{
    if (context_device(context) == context_device(peer))
        return true;
    HOLD(&lock);
    return *find(context, peer);
}

void peers_reset(void)
{
    HOLD(&lock);
    for (int device = 0; device < device_count(); device++)
        for (struct link **place = &links[device]; *place;)
            if ((*place)->context == context_current() || (*place)->peer == context_current())
                cut(place);
            else
                place = &(*place)->next;
}
