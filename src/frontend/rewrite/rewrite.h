/* Rewrites what the vendors' compilers accept and clang refuses.
 *
 * Nothing is rewritten until clang has refused a file, and then only what its errors point at, so a source
 * that clang accepts is compiled exactly as it was written. Clang reads the edited copies under the names of
 * the originals, and every line keeps its number. The user's files are never changed. */
#ifndef HEDDLE_FRONTEND_REWRITE_REWRITE_H
#define HEDDLE_FRONTEND_REWRITE_REWRITE_H

#include "frontend/base/diagnostics.h"
#include "frontend/base/words.h"

/* How the name ends of a scratch file that the passes may include. */
#define REWRITER_DEFINITIONS "heddle-definitions.h"

struct rewriter;

struct rewriter *rewriter_new(void);
void rewriter_free(struct rewriter *rewriter);

/* Makes a new rewriter go on from where another has come. */
void rewriter_follow(struct rewriter *rewriter, const struct rewriter *other);

/* Allows edits to a file. */
void rewriter_add_file(struct rewriter *rewriter, const char *path);

/* Returns whether it changed anything, so that another attempt is worth making. */
bool rewriter_cure(struct rewriter *rewriter, const GPtrArray *diagnostics);

/* Those that make clang more lenient. The prelude must be compiled with them too. */
const Words *rewriter_language_flags(const struct rewriter *rewriter);

/* Adds the flags that make clang read the copies. */
void rewriter_add_flags(const struct rewriter *rewriter, Words *command);

#endif
