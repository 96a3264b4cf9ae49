/* The means to emit one instruction.
 *
 * An emitter takes the modifiers that it understands and uses the operands that it expects. Whatever it
 * leaves is an error, so nothing is ever ignored by accident. Errors stick, and every function here still
 * returns a value of the type asked for, so emitters do not check. */
#ifndef HEDDLE_COMPILER_PTX_READER_EMITTER_H
#define HEDDLE_COMPILER_PTX_READER_EMITTER_H

#include "compiler/core/floats.h"
#include "compiler/core/primitive.h"
#include "compiler/ptx_reader/syntax.h"

struct type {
    enum {
        TYPE_NONE,
        TYPE_PREDICATE,
        TYPE_BITS,
        TYPE_UNSIGNED,
        TYPE_SIGNED,
        TYPE_REAL,
        TYPE_BFLOAT,
        TYPE_TF32,
        TYPE_E4M3, /* these two are for cvt alone */
        TYPE_E5M2
    } kind;
    unsigned bits;  /* of one number */
    unsigned count; /* 2 for f16x2 */
};

#define PREDICATE ((struct type){TYPE_PREDICATE, 1, 1})
#define WORD ((struct type){TYPE_UNSIGNED, 32, 1})

/* What a name stands for. */
struct symbol {
    enum { SYMBOL_REGISTER, SYMBOL_VECTOR, SYMBOL_LABEL, SYMBOL_VARIABLE, SYMBOL_FUNCTION } kind;
    LLVMValueRef value; /* an alloca, a block, a generic address or a function */
    const char *from;   /* where in the text it comes into scope; NULL if it is known throughout */
    uint64_t size;      /* of a variable, or the lanes of a vector */
    bool is_shared;
    const struct signature *signature; /* of a function, or of the label of a prototype */
    const char *targets;               /* for the label of .branchtargets: where its list is in the text */
};

/* A function of a module, or the one that an asm statement becomes. */
struct routine {
    struct ptx_reader *reader;
    LLVMModuleRef module;
    LLVMValueRef function;
    struct syntax syntax;
    GHashTable *names; /* "scope name" to struct symbol */
    char *problem;
    bool is_volatile, suits_gpu;

    struct ptx_module *parent; /* NULL for an asm statement, which has none of the rest */
    GHashTable *globals;       /* a name to struct symbol */
    LLVMBasicBlockRef epilogue;
    LLVMValueRef frame;    /* its last local variable so far */
    bool has_short_locals; /* it keeps their addresses in 32 bits */
    const char *problem_at;
};

struct emitter {
    struct routine *routine;
    LLVMBuilderRef builder;
    const struct statement *statement;
    struct operand operands[MAX_OPERANDS];
    unsigned operand_count;
    unsigned taken, used; /* sets of modifiers and of operands */
    struct type type;     /* the first that it names */
    int variant;          /* from instructions.def */
    bool flushes;         /* it has .ftz, and that concerns floats */
};

/* operands.c */
char *as_written(const char *text); /* for a message, with %0 for #0 */
void routine_fail(struct routine *routine, const char *format, ...) G_GNUC_PRINTF(2, 3);
void emitter_fail(struct emitter *e, const char *format, ...) G_GNUC_PRINTF(2, 3);
struct lexer emitter_lexer(const struct emitter *e, const char *at);
void emitter_check_lexer(struct emitter *e, const struct lexer *l); /* takes over its error, if any */

bool take(struct emitter *e, const char *modifier);
int take_one_of(struct emitter *e, const char *modifiers);        /* "a b c" gives 0, 1, 2 or else -1 */
void take_all_of(struct emitter *e, const char *modifiers);       /* "L2::" stands for all that begin so */
bool has_modifier(const struct emitter *e, const char *modifier); /* taken or not */
struct type type_named(const char *modifier);
struct type take_type(struct emitter *e); /* the next one, which must be there */

static inline bool type_is_real(struct type type)
{
    return type.kind >= TYPE_REAL;
}

static inline bool type_is_tiny(struct type type)
{
    return type.kind >= TYPE_E4M3;
}

static inline LLVMTypeRef type_as_integer(struct type type)
{
    return ir_int(type.bits * type.count);
}

/* Values come and go as integers, whatever their type. */
LLVMValueRef resize(struct emitter *e, LLVMValueRef value, LLVMTypeRef type, bool is_signed);
const struct operand *use_operand(struct emitter *e, unsigned index);
void spell_out_vectors(struct emitter *e); /* a register that is a vector becomes {v.x, v.y} */
LLVMValueRef get_term(struct emitter *e, const struct term *term, struct type type);
void set_term(struct emitter *e, const struct term *term, struct type type, LLVMValueRef value);
LLVMValueRef get_as(struct emitter *e, unsigned operand, struct type type);
void set_as(struct emitter *e, unsigned operand, struct type type, LLVMValueRef value);
LLVMValueRef get(struct emitter *e, unsigned operand); /* as e->type */
void set(struct emitter *e, LLVMValueRef value);       /* operand 0, as e->type */

/* These give NULL if there is none, or if `name` is NULL. */
const struct symbol *look_up(const struct emitter *e, const char *name);
LLVMValueRef look_up_register(const struct emitter *e, const char *name);

/* A persistent register, which outlives its asm statement, is a number. The carry flag is one too. */
enum { CARRY_REGISTER = 1 };
unsigned reader_persistent_register(const struct ptx_reader *reader, const char *name); /* or 0 */
LLVMValueRef get_persistent(struct emitter *e, unsigned number, LLVMTypeRef type);
void set_persistent(struct emitter *e, unsigned number, LLVMValueRef value);

/* reader.c and library.c */
struct ptx_reader *reader_for_module(LLVMModuleRef target); /* NULL if the library cannot be read */
LLVMValueRef reader_library_function(struct ptx_reader *reader, const char *name, unsigned parameters);
LLVMValueRef call_library(struct emitter *e, const char *name, LLVMValueRef *arguments, unsigned count);
LLVMValueRef read_special_register(struct emitter *e, const char *name); /* or NULL */

/* memory.c */
enum space { SPACE_GENERIC, SPACE_SHARED };
enum space take_space(struct emitter *e);                            /* the next one */
const struct operand *use_vector(struct emitter *e, unsigned index); /* as long as .v2 or .v4 says */
LLVMValueRef get_address(struct emitter *e, unsigned operand, enum space space);

/* conversions.c. Sixteen-bit numbers are widened to float. */
enum rounding { ROUND_UNSAID = -1, ROUND_NEAREST, ROUND_ZERO, ROUND_UP, ROUND_DOWN };
#define SATURATED_NOTE "heddle.saturated" /* metadata of a number that .sat has put in [0, 1] */
enum limit { LIMIT_NONE = -1, LIMIT_SATURATE, LIMIT_RECTIFY };
enum rounding take_rounding(struct emitter *e);
enum limit take_limit(struct emitter *e);
const char *rounding_name(enum rounding rounding);
LLVMValueRef to_real(struct emitter *e, LLVMValueRef bits, struct type type, unsigned index, bool flushes);
LLVMValueRef from_real(struct emitter *e, LLVMValueRef real, struct type type, enum rounding rounding);
LLVMValueRef from_real_flushing(struct emitter *e, LLVMValueRef real, struct type type,
                                enum rounding rounding);
LLVMValueRef limit_real(struct emitter *e, LLVMValueRef real, enum limit limit);
LLVMValueRef join_halves(struct emitter *e, LLVMValueRef low, LLVMValueRef high);
LLVMValueRef call_maths(struct emitter *e, const char *name, LLVMTypeRef result, LLVMValueRef *arguments,
                        unsigned count);

typedef void emit_function(struct emitter *e);
typedef LLVMValueRef real_function(struct emitter *e, LLVMValueRef *operands, enum rounding rounding);

/* reals.c. Applies `operation` to each number in the operands. */
void emit_real(struct emitter *e, real_function *operation, unsigned operands);

/* What instructions.def names. */
emit_function emit_sum, emit_sum_with_carry, emit_product, emit_product_24, emit_quotient, emit_logic,
    emit_unary, emit_minmax, emit_shift, emit_count, emit_find, emit_look_up_table;
real_function real_arithmetic, real_fused, real_unary, real_minmax, real_root, real_reciprocal,
    real_approximation, real_copy_sign;
emit_function emit_compare, emit_select, emit_select_by_sign, emit_test, emit_convert;
emit_function emit_move, emit_load, emit_store, emit_atomic, emit_fence, emit_convert_address,
    emit_test_space, emit_copy, emit_hint;
emit_function emit_sample, emit_gather, emit_surface, emit_size, emit_matrix;
emit_function emit_library, emit_branch, emit_indexed_branch, emit_exit, emit_call, emit_return;

#endif
