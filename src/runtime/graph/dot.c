#include "runtime/graph/dot.h"

#include "runtime/graph_memory.h"

#include <inttypes.h>
#include <stdio.h>

static const char *name_of(const struct work *work)
{
    static const char *const conditionals[] = {"IF", "WHILE", "SWITCH"};
    static const char *const names[] = {
        [WORK_COPY] = "MEMCPY",         [WORK_FILL] = "MEMSET",        [WORK_HOST] = "HOST",
        [WORK_CHILD] = "CHILD_GRAPH",   [WORK_EMPTY] = "EMPTY",        [WORK_WAIT] = "EVENT_WAIT",
        [WORK_RECORD] = "EVENT_RECORD", [WORK_ALLOCATE] = "MEM_ALLOC", [WORK_FREE] = "MEM_FREE",
        [WORK_FOREIGN] = "LIBRARY",
    };
    switch (work->kind) {
    case WORK_KERNEL: return work->kernel.function->name;
    case WORK_ROUTINE: return work->routine.name;
    case WORK_CONDITIONAL: return conditionals[work->conditional];
    default: return names[work->kind];
    }
}

static void write_parameters(FILE *file, const struct work *work)
{
    const struct launch_config *config = &work->kernel.config;
    const struct transfer *transfer = &work->transfer;
    if (work->kind == WORK_KERNEL)
        fprintf(file, "\\n<<<(%u, %u, %u), (%u, %u, %u), %zu>>>", config->grid[0], config->grid[1],
                config->grid[2], config->block[0], config->block[1], config->block[2], config->shared_bytes);
    else if (work->kind == WORK_COPY || work->kind == WORK_FILL)
        fprintf(file, "\\n%zu bytes to %p", transfer->width * transfer->height * transfer->depth,
                (void *)transfer->to.start);
    else if (work->kind == WORK_ALLOCATE || work->kind == WORK_FREE)
        fprintf(file, "\\n%zu bytes at %p", work->buffer->bytes, work->buffer->start);
}

static void write_graph(FILE *file, const struct graph *graph, bool with_parameters)
{
    fprintf(file, "subgraph cluster_%" PRIu64 " {\nlabel=\"graph %" PRIu64 "\";\n", graph->id, graph->id);
    for (size_t i = 0; i < graph_nodes(graph)->count; i++) {
        const struct node *node = graph->nodes.items[i];
        fprintf(file, "node_%" PRIu64 " [label=\"%zu\\n%s", node->id, i, name_of(&node->work));
        if (with_parameters)
            write_parameters(file, &node->work);
        for (unsigned j = 0; j < node->work.graph_count; j++)
            fprintf(file, "\\ngraph %" PRIu64, node->work.graphs[j]->id);
        fputs("\"];\n", file);
        for (size_t j = 0; j < node->dependencies.count; j++)
            fprintf(file, "node_%" PRIu64 " -> node_%" PRIu64 ";\n", node->dependencies.items[j]->id,
                    node->id);
        for (unsigned j = 0; j < node->work.graph_count; j++)
            write_graph(file, node->work.graphs[j], with_parameters);
    }
    fputs("}\n", file);
}

enum status graph_write_dot(const struct graph *graph, const char *path, bool with_parameters)
{
    FILE *file = fopen(path, "we");
    REQUIRE(file, OperatingSystem);
    fputs("digraph dot {\nnode [shape=box];\n", file);
    write_graph(file, graph, with_parameters);
    fputs("}\n", file);
    bool failed = ferror(file);
    return fclose(file) || failed ? STATUS_OperatingSystem : STATUS_OK;
}
