/* Boost's context switch. Its headers are C++ and call these two internal, so they are declared here. */
#ifndef HEDDLE_FCONTEXT_H
#define HEDDLE_FCONTEXT_H

#include <stddef.h>

/* A suspended context, floating-point mode included. It can be resumed once. */
struct fcontext;

struct fcontext_transfer {
    struct fcontext *from;
    void *data;
};

/* `entry` must never return. */
struct fcontext *make_fcontext(void *stack_top, size_t stack_bytes, void (*entry)(struct fcontext_transfer));
struct fcontext_transfer jump_fcontext(struct fcontext *to, void *data);

#endif
