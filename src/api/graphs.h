/* What the calls on graphs share. A handle is the address of the core's object. */
#ifndef HEDDLE_API_GRAPHS_H
#define HEDDLE_API_GRAPHS_H

#include "api/api.h"
#include "runtime/graph/executable.h"

/* Each declares a variable for a handle that it has checked. */
#define FIND_GRAPH(name, handle)                   \
    struct graph *name = (struct graph *)(handle); \
    REQUIRE(graph_is_live(name), InvalidValue)
#define FIND_NODE(name, handle)                  \
    struct node *name = (struct node *)(handle); \
    REQUIRE(node_is_live(name), InvalidValue)
#define FIND_EXECUTABLE(name, handle)                        \
    struct executable *name = (struct executable *)(handle); \
    REQUIRE(executable_is_live(name), InvalidValue)

#define NODES(handles) ((struct node *const *)(handles))

#endif
