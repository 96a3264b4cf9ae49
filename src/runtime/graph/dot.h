/* A graph in Graphviz's language. */
#ifndef HEDDLE_GRAPH_DOT_H
#define HEDDLE_GRAPH_DOT_H

#include "runtime/graph/graph.h"

enum status graph_write_dot(const struct graph *graph, const char *path, bool with_parameters);

#endif
