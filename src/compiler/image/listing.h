/* A module as LLVM prints it, cut into its top-level definitions, for those who must miss nothing in them. */
#ifndef HEDDLE_COMPILER_LISTING_H
#define HEDDLE_COMPILER_LISTING_H

#include "compiler/core/ir.h"

/* A function, a variable, a type, a group of attributes or a node of metadata. */
struct definition {
    char *name; /* with its sigil: @, %, # or ! */
    const char *text, *end;
};

struct listing {
    char *text;
    GHashTable *by_name, *by_symbol; /* the definitions */
};

struct listing listing_new(LLVMModuleRef module);
void listing_free(struct listing *listing);

/* A stretch of a definition's text. Comments are left out. */
struct fragment {
    const char *text, *end;
    const struct definition *named; /* if it is the name of one */
};

/* Takes the fragment of `definition` that follows `fragment`, which starts zeroed; returns false at the end.
 */
bool listing_next(const struct listing *listing, const struct definition *definition,
                  struct fragment *fragment);

#endif
