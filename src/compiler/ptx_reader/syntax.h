/* PTX as it is written in an asm statement. The parser knows its punctuation, and no instruction. */
#ifndef HEDDLE_COMPILER_PTX_READER_SYNTAX_H
#define HEDDLE_COMPILER_PTX_READER_SYNTAX_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { MAX_TERMS = 8, MAX_OPERANDS = 8, MAX_MODIFIERS = 16 };

struct term {
    enum { TERM_NAME, TERM_INTEGER, TERM_FLOAT, TERM_DOUBLE } kind;
    const char *name;
    uint64_t bits;
    bool is_opposite; /* a name, after ! or - */
};

struct operand {
    enum {
        OPERAND_SINGLE,
        OPERAND_VECTOR /* {a, b} */,
        OPERAND_PAIR /* a|b */,
        OPERAND_SUM /* [a + b] */
    } form;
    unsigned count;
    struct term terms[MAX_TERMS];
};

/* A pair of braces. Scope 0 is the whole text, and is never closed. */
struct scope {
    unsigned outer;
    bool is_closed;
};

struct statement {
    const char *text, *label; /* a label is a statement of its own */
    unsigned scope;
    struct term guard;  /* with no name if there is none */
    const char *opcode; /* with its dot, if it is a directive */
    const char *modifiers[MAX_MODIFIERS];
    unsigned modifier_count;
    const char *operands; /* not yet parsed: an unknown instruction's may be in any form */
};

struct syntax {
    GArray *statements, *scopes;
    GStringChunk *strings;
    const char *unparsed; /* from where it made no sense, or NULL */
};

struct syntax syntax_parse(const char *text);
void syntax_clear(struct syntax *syntax);

/* Returns how many there are, or -1 if they make no sense. */
int syntax_operands(struct syntax *syntax, const char *text, struct operand operands[MAX_OPERANDS]);

#endif
