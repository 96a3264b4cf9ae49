#include "runtime/cpu/output.h"

#include "common/log.h"
#include "runtime/cpu/runner.h"
#include "runtime/support.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

#define MAX_HELD_BYTES (8 * MIB) /* beyond this, text appears early; none is lost */

struct piece {
    struct piece *prev, *next;
    uint64_t ticket, first_block;
    enum channel channel;
    size_t length, capacity;
    char text[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct piece *pieces;
static atomic_size_t held_bytes;
static _Thread_local struct piece *drafts[CHANNEL_ERROR + 1];

static struct piece *draft_with_room(enum channel channel, size_t bytes)
{
    struct piece *draft = drafts[channel];
    size_t length = draft ? draft->length : 0, capacity = 2 * (length + bytes);
    if (draft && draft->capacity - length >= bytes)
        return draft;
    draft = realloc(drafts[channel], sizeof *draft + capacity);
    if (draft) {
        *draft = (struct piece){.channel = channel, .length = length, .capacity = capacity};
        drafts[channel] = draft;
    }
    return draft;
}

static void write_and_free(struct piece *piece)
{
    fwrite(piece->text, 1, piece->length, piece->channel == CHANNEL_OUT ? stdout : stderr);
    free(piece);
}

void output_add(enum channel channel, const char *format, ...)
{
    USE_LIBRARY;
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    struct piece *draft = length > 0 ? draft_with_room(channel, (size_t)length + 1) : NULL;
    if (!draft && length > 0)
        log_always("some of a kernel's output is lost: there is too little memory");
    if (!draft)
        return;
    va_start(arguments, format);
    draft->length += vsnprintf(draft->text + draft->length, (size_t)length + 1, format, arguments);
    va_end(arguments);
    if (draft->length > MAX_HELD_BYTES && draft->text[draft->length - 1] == '\n') {
        output_flush();
        write_and_free(draft);
        drafts[channel] = NULL;
    }
}

void output_commit(uint64_t ticket, uint64_t first_block)
{
    for (size_t channel = 0; channel < COUNT_OF(drafts); channel++) {
        struct piece *piece = drafts[channel];
        if (!piece)
            continue;
        drafts[channel] = NULL;
        piece->ticket = ticket;
        piece->first_block = first_block;
        HOLD(&lock);
        DL_APPEND(pieces, piece);
        held_bytes += piece->capacity;
    }
    if (held_bytes > MAX_HELD_BYTES)
        output_flush();
}

static int compare(const struct piece *a, const struct piece *b)
{
    if (a->ticket != b->ticket)
        return a->ticket < b->ticket ? -1 : 1;
    return a->first_block < b->first_block ? -1 : a->first_block > b->first_block;
}

static _Thread_local bool output_is_held;

void output_hold(bool is_held)
{
    output_is_held = is_held;
}

void output_flush(void)
{
    if (output_is_held)
        return;
    if (held_bytes == 0)
        return;
    HOLD(&lock);
    DL_SORT(pieces, compare);
    struct piece *piece, *next;
    DL_FOREACH_SAFE (pieces, piece, next)
        write_and_free(piece);
    fflush(stdout);
    pieces = NULL;
    held_bytes = 0;
}
