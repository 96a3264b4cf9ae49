/* Boost's context switch. Its headers are C++ and call these two internal, so they are declared here. */
#ifndef HEDDLE_CONTEXT_H
#define HEDDLE_CONTEXT_H

#include <stddef.h>

/* A suspended context, floating-point mode included. It can be resumed once. */
struct context;

struct arrival {
    struct context *from;
    void *data;
};

/* `entry` must never return. */
struct context *make_fcontext(void *stack_top, size_t stack_bytes, void (*entry)(struct arrival));
struct arrival jump_fcontext(struct context *to, void *data);

#endif
