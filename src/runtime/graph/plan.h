/* How a graph runs: its nodes as steps in a few queues, with markers where edges cross between them. */
#ifndef HEDDLE_GRAPH_PLAN_H
#define HEDDLE_GRAPH_PLAN_H

#include "runtime/graph/graph.h"

struct plan;

/* For streams of the current device. The graph must keep its topology for as long as the plan exists. */
enum status plan_create(struct plan **plan, const struct graph *graph);
void plan_destroy(struct plan *plan);
bool plan_uses_context(const struct plan *plan); /* the current one */

/* Lets the back end record the nodes' work as it is now. Without this, each is submitted alone. */
enum status plan_record(struct plan *plan);
/* With `frees_first`, what the last launch allocated and left is freed. */
enum status plan_launch(const struct plan *plan, struct stream *stream, bool frees_first);

#endif
