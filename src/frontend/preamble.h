/* Keeps a source's leading run of #include lines precompiled, as clangd does. CuPy gives NVRTC thousands of
 * small kernels, each behind the same long headers, and PyTorch's headers are nearly all of an extension's
 * build. */
#ifndef HEDDLE_FRONTEND_PREAMBLE_H
#define HEDDLE_FRONTEND_PREAMBLE_H

#include "frontend/job.h"

#define PREAMBLE_INPUT "heddle-preamble" /* the name of a scratch file, on which nothing depends */

typedef struct preamble Preamble;

/* Calls `take` with each #include of the run, until that returns false. */
void preamble_scan(const char *source, bool (*take)(const char *line, size_t length, void *data), void *data);

/* Looks for the precompiled form of the lines `text` under a pass's `command` so far, and starts to make it
 * if it is missing. A device source's has the prelude too. Returns NULL if the job cannot use one. */
Preamble *preamble_start(const struct job *job, const Words *command, const char *text, enum input_kind kind);

/* Adds the flags that include it, if that went well, and frees it. It may be NULL. */
bool preamble_finish(Preamble *preamble, Words *command);

/* Both, for the whole run of a device pass. Returns the path of a copy of the source without it, or NULL. */
char *preamble_precompile(const struct job *job, const char *source, Words *command);

#endif
