/* The runtime's side of NVTX. It never fails. */
#include "api/api.h"
#include "runtime/observer.h"
#include "runtime/support.h"

#include <heddle/annotations.h>
#include <search.h>
#include <stdatomic.h>

enum { TEXT_BYTES = 256, LONGEST_CHARACTER = 4 };

/* The program's locale may be "C", in which wcstombs knows only ASCII. */
static const char *encode(char *buffer, const wchar_t *text)
{
    unsigned char *to = (unsigned char *)buffer;
    for (; *text && to < (unsigned char *)buffer + TEXT_BYTES - LONGEST_CHARACTER; text++) {
        uint32_t code = (uint32_t)*text;
        int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        *to++ = more ? 0xff80 >> more | code >> 6 * more : code;
        while (more-- > 0)
            *to++ = 0x80 | (code >> 6 * more & 0x3f);
    }
    *to = '\0';
    return buffer;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(a, b);
}

static const char *keep(const char *text)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static void *texts;
    HOLD(&lock);
    char *copy = strdup(text), **kept = copy ? tsearch(copy, &texts, compare_texts) : NULL;
    if (!kept || *kept != copy)
        free(copy);
    return kept ? *kept : NULL; // NOLINT(clang-analyzer-unix.Malloc): the tree has it
}

static void name_stream(cudaStream_t handle, const char *text)
{
    struct stream *stream = NULL;
    if (IS_OBSERVED(annotate) && device_open() == STATUS_OK && api_find_stream(&stream, handle) == STATUS_OK)
        observer->annotate(ANNOTATE_NAME, stream->queue, 0, text);
}

EXPORT int64_t heddle_annotate(enum heddle_annotation what, uint64_t subject, const char *text,
                               const wchar_t *wide_text)
{
    static _Thread_local int depth;
    static atomic_int_fast64_t last_range;
    char buffer[TEXT_BYTES];
    text = text ? text : wide_text && IS_OBSERVED(annotate) ? encode(buffer, wide_text) : "";
    switch (what) {
    case HEDDLE_MARK: OBSERVE(annotate, ANNOTATE_MARK, NULL, 0, text); break;
    case HEDDLE_PUSH: OBSERVE(annotate, ANNOTATE_BEGIN, NULL, 0, text); return depth++;
    case HEDDLE_POP: OBSERVE(annotate, ANNOTATE_END, NULL, 0, text); return depth > 0 ? --depth : -1;
    case HEDDLE_START:
        subject = ++last_range;
        OBSERVE(annotate, ANNOTATE_BEGIN, NULL, subject, text);
        return (int64_t)subject;
    case HEDDLE_END:
        if (subject)
            OBSERVE(annotate, ANNOTATE_END, NULL, subject, text);
        break;
    case HEDDLE_NAME_THREAD: OBSERVE(annotate, ANNOTATE_NAME, NULL, subject, text); break;
    case HEDDLE_NAME_STREAM: name_stream((cudaStream_t)subject, text); break;
    case HEDDLE_KEEP: return IS_OBSERVED(annotate) ? (intptr_t)keep(text) : 0;
    }
    return 0;
}
