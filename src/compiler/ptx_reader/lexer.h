/* The tokens of PTX. What a token is depends on where it stands: ".2d" is a modifier but ".2" a number, and
 * the dot of "%tid.x" is part of a name but that of "add.u32" is not. So the parser asks for the kind that it
 * expects. A place in the text is a pointer, which becomes a line and a column only when it must.
 *
 * The first error sticks, and from then on the text seems to have ended, so parsers do not check. */
#ifndef HEDDLE_COMPILER_PTX_READER_LEXER_H
#define HEDDLE_COMPILER_PTX_READER_LEXER_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { MAX_NESTING = 32, MAX_PROBLEM = 512 };

struct text {
    char *code;            /* with spaces for its comments */
    GArray *line_starts;   /* offsets */
    GStringChunk *strings; /* the spellings of tokens */
};

struct position {
    unsigned line, column; /* from 1; a column counts bytes */
};

struct text *text_new(const char *written, size_t size);
void text_free(struct text *text);
struct position text_position(const struct text *text, const char *at);

struct lexer {
    struct text *text;
    const char *at;
    unsigned depth;
    const char *failed_at; /* or NULL */
    char problem[MAX_PROBLEM];
};

void lexer_fail(struct lexer *l, const char *at, const char *format, ...) G_GNUC_PRINTF(3, 4);
void lexer_expected(struct lexer *l, const char *what);

/* Counts a level of nesting, and returns whether that is within the limit. */
bool lexer_enter(struct lexer *l);
void lexer_leave(struct lexer *l);

char lexer_peek(struct lexer *l);        /* the first character of the next token, or 0 */
const char *lexer_here(struct lexer *l); /* where that token begins */
bool lexer_skip(struct lexer *l, const char *punctuation);
void lexer_expect(struct lexer *l, const char *punctuation);
bool lexer_keyword(struct lexer *l, const char *word); /* skips it, unless it only begins a longer one */
bool lexer_skip_to(struct lexer *l, char end);         /* stops before it; false if there is none */

/* Each takes a token of its kind and returns its spelling, or else takes nothing and returns NULL. */
const char *lexer_identifier(struct lexer *l); /* loop, %r1, $L__BB0_1 */
const char *lexer_register(struct lexer *l);   /* as an identifier, but with components too: %tid.x */
const char *lexer_opcode(struct lexer *l);     /* add, or .reg with its dot */
const char *lexer_modifier(struct lexer *l);   /* .L2::128B, less its dot */
const char *lexer_string(struct lexer *l);     /* less its quotes and escapes */

/* These fail if there is none. */
uint64_t lexer_digits(struct lexer *l, unsigned prefix, unsigned base); /* after `prefix` characters */
uint64_t lexer_integer(struct lexer *l);
double lexer_real(struct lexer *l);

#endif
