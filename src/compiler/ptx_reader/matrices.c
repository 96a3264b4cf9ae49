/* wmma. A fragment's registers hold what those of mma.h do, so a product is the same primitive. Loads and
 * stores are in src/device/assembly/matrices.c, a word at a time. */
#include "compiler/ptx_reader/emitter.h"

#include <heddle/matrices.h>

#define ELEMENT_TYPES "f16 bf16 tf32 s8 u8 f32 s32 f64" /* as matrices.h numbers them */

enum { WORDS = 8, WARP_SIZE = 32 };

struct shape {
    int m, n, k;
};

struct fragment {
    struct shape shape;
    int use, type;
};

static void refuse_unless(struct emitter *e, bool is_known)
{
    if (!is_known)
        emitter_fail(e, "this form of wmma is not supported");
}

static struct shape take_shape(struct emitter *e)
{
    static const struct shape shapes[] = {{16, 16, 16}, {32, 8, 16}, {8, 32, 16}, {16, 16, 8}, {8, 8, 4}};
    int which = take_one_of(e, "m16n16k16 m32n8k16 m8n32k16 m16n16k8 m8n8k4");
    refuse_unless(e, which >= 0);
    return shapes[MAX(which, 0)];
}

static bool exists(struct fragment f)
{
    bool is_sum = f.use == __heddle_sum;
    if (f.shape.k == 4 || f.shape.k == 8)
        return f.type == (f.shape.k == 4 ? __heddle_f64 : is_sum ? __heddle_f32 : __heddle_tf32);
    return f.type == __heddle_f16 ||
           (is_sum ? f.type == __heddle_f32 || f.type == __heddle_s32
                   : f.type == __heddle_bf16 || f.type == __heddle_s8 || f.type == __heddle_u8);
}

static int element_bits(int type)
{
    return type == __heddle_f64                         ? 64
           : type <= __heddle_bf16                      ? 16
           : type == __heddle_s8 || type == __heddle_u8 ? 8
                                                        : 32;
}

static int count_rows(struct fragment f)
{
    return f.use == __heddle_right ? f.shape.k : f.shape.m;
}

static int count_columns(struct fragment f)
{
    return f.use == __heddle_left ? f.shape.k : f.shape.n;
}

static unsigned distinct_words(struct fragment f)
{
    return count_rows(f) * count_columns(f) / WARP_SIZE * element_bits(f.type) / 32;
}

static struct type register_type(struct fragment f)
{
    return f.type == __heddle_f64 ? type_named("f64") : f.type == __heddle_f32 ? type_named("f32") : WORD;
}

/* Halves that are to be multiplied are repeated to fill 8 registers. */
static const struct operand *use_registers(struct emitter *e, unsigned index, struct fragment f)
{
    const struct operand *registers = use_operand(e, index);
    unsigned words = f.type == __heddle_f16 && f.use != __heddle_sum ? WORDS : distinct_words(f);
    refuse_unless(e, exists(f) && registers->form <= OPERAND_VECTOR &&
                         registers->count * register_type(f).bits == 32 * words);
    return e->routine->problem ? NULL : registers;
}

static LLVMTypeRef words_type(void)
{
    return LLVMVectorType(ir_int(32), WORDS);
}

static LLVMTypeRef registers_type(struct fragment f)
{
    return LLVMVectorType(type_as_integer(register_type(f)), 32 * WORDS / register_type(f).bits);
}

static LLVMValueRef get_fragment(struct emitter *e, unsigned index, struct fragment f)
{
    const struct operand *registers = use_registers(e, index, f);
    LLVMValueRef all = LLVMConstNull(registers_type(f));
    for (unsigned i = 0; registers && i < registers->count; i++)
        all = LLVMBuildInsertElement(e->builder, all, get_term(e, &registers->terms[i], register_type(f)),
                                     ir_int32(i), "");
    return LLVMBuildBitCast(e->builder, all, words_type(), "");
}

static void set_fragment(struct emitter *e, struct fragment f, LLVMValueRef words)
{
    const struct operand *registers = use_registers(e, 0, f);
    LLVMValueRef all = LLVMBuildBitCast(e->builder, words, registers_type(f), "");
    for (unsigned i = 0; registers && i < registers->count; i++)
        set_term(e, &registers->terms[i], register_type(f),
                 LLVMBuildExtractElement(e->builder, all, ir_int32(i), ""));
}

static void synchronise(struct emitter *e)
{
    primitive_call(e->builder, PRIMITIVE_sync_warp, ir_void(), VALUES(ir_int32(-1)));
}

static void move_fragment(struct emitter *e, struct shape shape, bool stores)
{
    struct fragment f = {shape, .use = stores ? (take(e, "d") ? __heddle_sum : -1) : take_one_of(e, "a b c")};
    f.type = take_one_of(e, ELEMENT_TYPES);
    int by_columns = take_one_of(e, "row col");
    refuse_unless(e, f.use >= 0 && by_columns >= 0 && exists(f));
    LLVMValueRef address = get_address(e, !stores, take_space(e));
    LLVMValueRef stride =
        e->operand_count > 2 ? get_as(e, 2, WORD) : ir_int32(by_columns ? count_rows(f) : count_columns(f));
    LLVMValueRef words = stores ? get_fragment(e, 1, f) : LLVMConstNull(words_type());
    if (e->routine->problem)
        return;
    synchronise(e);
    for (unsigned i = 0; i < distinct_words(f); i++) {
        LLVMValueRef arguments[] = {ir_int32(shape.m),
                                    ir_int32(shape.n),
                                    ir_int32(shape.k),
                                    ir_int32(f.use),
                                    ir_int32(element_bits(f.type)),
                                    ir_int32(by_columns),
                                    address,
                                    stride,
                                    ir_int32(i),
                                    LLVMBuildExtractElement(e->builder, words, ir_int32(i), "")};
        LLVMValueRef word = call_library(e, stores ? "store matrix" : "load matrix", arguments,
                                         G_N_ELEMENTS(arguments) - !stores);
        for (unsigned place = i; !stores && place < WORDS; place += distinct_words(f))
            words = LLVMBuildInsertElement(e->builder, words, word, ir_int32(place), "");
    }
    synchronise(e);
    if (!stores)
        set_fragment(e, f, words);
}

/* Products of halves name only the types of d and c. */
static void multiply(struct emitter *e, struct shape shape)
{
    int types[4];
    for (int i = 0; i < 4; i++)
        types[i] = take_one_of(e, ELEMENT_TYPES);
    bool is_short = types[2] < 0, saturates = types[0] == __heddle_s32 && take(e, "satfinite");
    struct fragment d = {shape, __heddle_sum, types[0]}, c = {shape, __heddle_sum, types[is_short ? 1 : 3]};
    struct fragment a = {shape, __heddle_left, is_short ? __heddle_f16 : types[1]},
                    b = {shape, __heddle_right, a.type};
    int first = take_one_of(e, "row col"), second = take_one_of(e, "row col");
    bool is_integer = a.type == __heddle_s8 || a.type == __heddle_u8;
    take(e, "rn");
    refuse_unless(e, second >= 0 && (is_short || types[2] == a.type) &&
                         is_integer == (d.type == __heddle_s32) && is_integer == (c.type == __heddle_s32));
    LLVMValueRef product = primitive_call(
        e->builder, PRIMITIVE_multiply_matrices, words_type(),
        VALUES(ir_int32(-1), ir_int32(shape.m), ir_int32(shape.n), ir_int32(shape.k), ir_int32(a.type),
               ir_int32(c.type), ir_int32(d.type), ir_int32(first + 2 * second), ir_int32(saturates),
               get_fragment(e, 1, a), get_fragment(e, 2, b), get_fragment(e, 3, c)));
    set_fragment(e, d, product);
}

void emit_matrix(struct emitter *e)
{
    enum { LOAD, STORE, MULTIPLY };
    int operation = take_one_of(e, "load store mma");
    struct shape shape = take_shape(e);
    take_all_of(e, "sync aligned");
    refuse_unless(e, operation >= 0);
    if (operation == MULTIPLY)
        multiply(e, shape);
    else
        move_fragment(e, shape, operation == STORE);
}
