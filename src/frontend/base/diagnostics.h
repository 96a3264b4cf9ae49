/* Clang's messages. Both passes read the same source, so most come twice; the user sees each once. */
#ifndef HEDDLE_FRONTEND_BASE_DIAGNOSTICS_H
#define HEDDLE_FRONTEND_BASE_DIAGNOSTICS_H

#include <glib.h>
#include <stdbool.h>

struct remark {
    char *file; /* NULL if it is about no place */
    unsigned line, column;
    char *message;
};

struct diagnostic {
    bool is_error;
    GArray
        *remarks;  /* struct remark: the error or warning, then its notes. None in text of any other kind. */
    GString *text; /* as it was printed */
    bool spares_device; /* it is the host pass's, and the device pass succeeded */
};

GPtrArray *diagnostics_new(void);

/* Adds those in the file `log` that are not in the list yet. */
void diagnostics_read(GPtrArray *diagnostics, const char *log);
void diagnostics_print(const GPtrArray *diagnostics);
const struct remark *diagnostics_first_error(const GPtrArray *diagnostics); /* or NULL */

static inline const struct remark *diagnostic_remark(const struct diagnostic *diagnostic, unsigned index)
{
    return index < diagnostic->remarks->len ? &g_array_index(diagnostic->remarks, struct remark, index)
                                            : NULL;
}

#endif
