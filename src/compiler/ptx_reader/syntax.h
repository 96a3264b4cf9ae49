/* Statements and their operands. The parser knows their punctuation, and no instruction. */
#ifndef HEDDLE_COMPILER_PTX_READER_SYNTAX_H
#define HEDDLE_COMPILER_PTX_READER_SYNTAX_H

#include "compiler/ptx_reader/lexer.h"

enum { MAX_TERMS = 8, MAX_OPERANDS = 8, MAX_MODIFIERS = 16 };

struct term {
    enum { TERM_NAME, TERM_INTEGER, TERM_FLOAT, TERM_DOUBLE } kind;
    const char *name;
    uint64_t bits;    /* or what is added to a name */
    bool is_opposite; /* a name, after ! or - */
};

struct operand {
    enum {
        OPERAND_SINGLE,
        OPERAND_VECTOR /* {a, b} */,
        OPERAND_PAIR /* a|b */,
        OPERAND_SUM /* [a + b] */,
        OPERAND_TEXEL /* [object, {x, y}] */
    } form;
    unsigned count;
    struct term terms[MAX_TERMS];
};

/* A pair of braces. Scope 0 is the whole asm statement or body, and is never closed. */
struct scope {
    unsigned outer;
    bool is_closed;
};

struct statement {
    const char *start, *end; /* in the text */
    const char *label;       /* a label is a statement of its own */
    unsigned scope;
    struct term guard;  /* with no name if there is none */
    const char *opcode; /* with its dot, if it is a directive */
    const char *modifiers[MAX_MODIFIERS];
    unsigned modifier_count;
    const char *operands; /* where they start, not yet parsed: an unknown instruction's may be in any form */
};

struct syntax {
    struct text *text;
    GArray *statements, *scopes;
};

/* An asm statement's braces need not match. If it fails, the lexer is left at the statement at fault. */
struct syntax syntax_parse_asm(struct lexer *l);
struct syntax syntax_parse_body(struct lexer *l); /* of a function, with its braces */
void syntax_clear(struct syntax *syntax);

uint64_t syntax_expression(struct lexer *l); /* of integer constants */
struct term syntax_term(struct lexer *l);

/* Reads up to the semicolon, and returns how many there are. */
unsigned syntax_operands(struct lexer *l, struct operand operands[MAX_OPERANDS]);

#endif
