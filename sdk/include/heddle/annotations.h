/* How NVTX's ranges, marks and names reach the runtime, which passes them to `heddle profile` if that is
 * watching. The functions are weak, as NVTX needs no library: without the runtime, it does nothing. */
#ifndef HEDDLE_ANNOTATIONS_H
#define HEDDLE_ANNOTATIONS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum heddle_annotation {
    HEDDLE_MARK,
    HEDDLE_PUSH, /* these two return the range's depth from 0, or a negative number if there is none to pop */
    HEDDLE_POP,
    HEDDLE_START,       /* returns the subject for the next */
    HEDDLE_END,         /* of the range `subject` */
    HEDDLE_NAME_THREAD, /* whose number is `subject` */
    HEDDLE_NAME_STREAM, /* whose handle is `subject` */
    HEDDLE_KEEP,        /* returns the address of a lasting copy of the text in UTF-8, or 0 */
};

/* One of the texts may be given. */
__attribute__((weak, visibility("default"))) int64_t heddle_annotate(enum heddle_annotation what,
                                                                     uint64_t subject, const char *text,
                                                                     const wchar_t *wide_text);

#ifdef __cplusplus
}
#endif

#endif
