/* Executable graphs: a private copy of a graph, and the plan that runs it. */
#ifndef HEDDLE_GRAPH_EXECUTABLE_H
#define HEDDLE_GRAPH_EXECUTABLE_H

#include "runtime/graph/graph.h"

struct executable;

enum { EXECUTABLE_FREES_FIRST = 1 }; /* the other flags are only kept for the program */

/* The vendors' numbers. */
enum mismatch_kind {
    MISMATCH_NONE = 0,
    MISMATCH_OTHER = 1,
    MISMATCH_TOPOLOGY = 2,
    MISMATCH_KIND = 3,
    MISMATCH_PARAMETERS = 5
};

struct mismatch {
    enum mismatch_kind kind;
    struct node *node, *dependency;
};

bool executable_is_live(const void *handle);
enum status executable_create(struct executable **executable, const struct graph *graph, uint64_t flags);
void executable_destroy(struct executable *executable); /* its launches still run */
uint64_t executable_flags(const struct executable *executable);

/* Launches of one executable run one after another, whatever their streams. */
enum status executable_launch(struct executable *executable, struct stream *stream);
/* Does now what the next launch would have to prepare. */
enum status executable_upload(struct executable *executable, struct stream *stream);

/* These affect later launches only. `node` belongs to the graph that the executable was made from. */
enum status executable_set(struct executable *executable, const struct node *node, const struct work *work);
enum status executable_set_enabled(struct executable *executable, const struct node *node, bool is_enabled);
enum status executable_get_enabled(struct executable *executable, const struct node *node, bool *is_enabled);
enum status executable_update(struct executable *executable, const struct graph *graph,
                              struct mismatch *mismatch);

/* Before context_end(): ends the context's executables, and with `whole_device` all graphs' memory. */
void graphs_reset(bool whole_device);
/* Makes each look for its kernels again at its next launch, as some are being unloaded. */
void graphs_outdate_recordings(void);

#endif
