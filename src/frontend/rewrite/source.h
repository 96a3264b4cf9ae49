/* A source file as a list of tokens that can be edited. No edit adds or removes a line.
 *
 * A token is named by its index. Any index may be asked about: those outside the file hold nothing. */
#ifndef HEDDLE_FRONTEND_REWRITE_SOURCE_H
#define HEDDLE_FRONTEND_REWRITE_SOURCE_H

#include <glib.h>
#include <stdbool.h>

enum { NO_TOKEN = -1 };

/* Punctuation is one character a token, so that `<<` is two. */
enum token_kind { TOKEN_NONE, TOKEN_NAME, TOKEN_NUMBER, TOKEN_LITERAL, TOKEN_PUNCTUATION };

struct token {
    enum token_kind kind;
    char *text;
    size_t offset;
    int directive;                      /* the # that begins its line, or NO_TOKEN */
    char *before, *replacement, *after; /* the edits that wait */
};

struct source {
    char *path;
    char *copy; /* the file that holds the edited text, once there is any */
    GString *text;
    GArray *tokens;
    bool edited;
};

/* source.c */

struct source *source_open(const char *path); /* NULL if it cannot be read */
struct source *source_duplicate(const struct source *source);
void source_free(struct source *source);

int source_length(const struct source *source);
const struct token *source_token(const struct source *source, int index);
bool source_is(const struct source *source, int index, const char *text);
const char *source_latest(const struct source *source, int index); /* its text, or what will replace it */
int source_find(const struct source *source, unsigned line,
                unsigned column); /* the token there, or the next */

/* Asking twice for one edit makes it once: both passes report most faults. */
void source_insert(struct source *source, int before, const char *text);
void source_append(struct source *source, int after, const char *text);
void source_replace(struct source *source, int index, const char *text);
void source_erase(struct source *source, int first, int last);

/* Applies the edits and writes the copy, after which every index is stale. Returns whether there were any. */
bool source_commit(struct source *source);

/* syntax.c: as much of C++'s shape as brackets and semicolons reveal. Each returns NO_TOKEN if there is none.
 */

/* The neighbour in the same direction as `step`, which passes over directives and never leaves one. */
int syntax_step(const struct source *source, int index, int step);

/* The bracket that matches the one at `index`. */
int syntax_partner(const struct source *source, int index);

/* The first token of the declaration or statement that holds `index`, and the `;` or `{` that ends it. */
int syntax_start(const struct source *source, int index);
int syntax_end(const struct source *source, int index);

/* Where that declaration has the word. */
int syntax_find(const struct source *source, int index, const char *word);

/* Where a specifier can go in it: after any `template`, `template <...>` or `extern "C"`. */
int syntax_specifiers(const struct source *source, int index);

/* The start of the casts, names, members, calls and subscripts that end at `last`. */
int syntax_operand_start(const struct source *source, int last);

/* The `{` of the innermost block, class or namespace that holds `index`. */
int syntax_enclosing(const struct source *source, int index);

/* The start of space::Type<1>::name, and whether a name follows any `::`, `.` or `->`. */
int syntax_qualified_start(const struct source *source, int name);
bool syntax_is_qualified(const struct source *source, int name);

/* The first of these characters from `index` on that is within no further brackets, or else the bracket that
 * closes around `index`. */
int syntax_seek(const struct source *source, int index, const char *characters);

/* As syntax_end, but past the braces among a constructor's initialisers. */
int syntax_body(const struct source *source, int index);

/* The tokens, for the caller to free. Only a literal can hold the end of a line. */
char *syntax_spell(const struct source *source, int first, int last);

bool syntax_in_template(const struct source *source, int index);

/* The `{` of the outermost function that holds `index`. */
int syntax_function_body(const struct source *source, int index);

#endif
