/* What kernels print. As on a GPU it appears when the host next waits. It is then in the order of launches
 * and of blocks, however many threads ran them. */
#ifndef HEDDLE_OUTPUT_H
#define HEDDLE_OUTPUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum channel { CHANNEL_OUT, CHANNEL_ERROR };

/* Adds to the calling thread's text. Only kernel code may call it. */
__attribute__((format(printf, 2, 3))) void output_add(enum channel channel, const char *format, ...);
/* Hands in that text, which came from a run of blocks. */
void output_commit(uint64_t ticket, uint64_t first_block);
void output_flush(void);
void output_hold(bool is_held); /* while the calling thread does, its flushes print nothing */

#endif
