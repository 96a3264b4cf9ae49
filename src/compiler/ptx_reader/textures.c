/* The instructions on texture objects and surface objects. Each is one of the primitives that the SDK's
 * headers call. The type of a result only names its registers: the object's format decides what is in them.
 */
#include "compiler/ptx_reader/emitter.h"

#include <heddle/texels.h>

enum { CHANNELS = 4 };

#define FLOAT ((struct type){TYPE_REAL, 32, 1})

/* [object, {layer, x, y}] */
struct texel {
    int shape;
    LLVMValueRef object, layer, at[3];
};

static LLVMValueRef get_number(struct emitter *e, const struct term *term, bool is_real)
{
    LLVMValueRef bits = term ? get_term(e, term, is_real ? FLOAT : WORD) : ir_int32(0);
    return is_real ? to_real(e, bits, FLOAT, 0, false) : bits;
}

/* A vector of three is padded to four. */
static void get_axes(struct emitter *e, const struct operand *list, unsigned first, int shape, bool is_real,
                     LLVMValueRef axes[3])
{
    unsigned count = shape & __heddle_axes;
    if (list->count < first + count)
        emitter_fail(e, "there are too few coordinates");
    for (unsigned axis = 0; axis < 3; axis++)
        axes[axis] = get_number(
            e, axis < count && first + axis < list->count ? &list->terms[first + axis] : NULL, is_real);
}

static struct texel get_texel(struct emitter *e, unsigned index, bool is_real)
{
    static const int shapes[] = {__heddle_1D,
                                 __heddle_2D,
                                 __heddle_3D,
                                 __heddle_1DLayered,
                                 __heddle_2DLayered,
                                 __heddle_Cubemap,
                                 __heddle_CubemapLayered};
    const struct operand *operand = use_operand(e, index);
    int geometry = take_one_of(e, "1d 2d 3d a1d a2d cube acube");
    if (geometry < 0 || operand->form != OPERAND_TEXEL)
        emitter_fail(e, "this form of %s is not supported", e->statement->opcode);
    struct texel texel = {shapes[MAX(geometry, 0)], .object = get_term(e, operand->terms, type_named("u64"))};
    bool is_layered = texel.shape & __heddle_layered;
    texel.layer = get_number(e, is_layered && operand->count > 1 ? &operand->terms[1] : NULL, false);
    get_axes(e, operand, 1 + is_layered, texel.shape, is_real, texel.at);
    return texel;
}

static LLVMValueRef call_for_words(struct emitter *e, enum primitive primitive, LLVMValueRef *arguments,
                                   unsigned count)
{
    return primitive_call(e->builder, primitive, LLVMVectorType(ir_int(32), CHANNELS), arguments, count);
}

static void set_channels(struct emitter *e, struct type type, LLVMValueRef words)
{
    const struct operand *results = use_vector(e, 0);
    if (type.bits != 32 || results->count != CHANNELS)
        emitter_fail(e, "a texel must go to four registers of 32 bits");
    for (unsigned i = 0; i < MIN(results->count, CHANNELS); i++)
        set_term(e, &results->terms[i], type, LLVMBuildExtractElement(e->builder, words, ir_int32(i), ""));
}

static LLVMValueRef sample(struct emitter *e, struct texel t)
{
    enum { PLACE = 6 };
    enum { BASE, LEVEL, SLOPES };
    LLVMValueRef arguments[PLACE + 2 * 3] = {t.object, ir_int32(t.shape), t.at[0], t.at[1], t.at[2], t.layer};
    switch (take_one_of(e, "base level grad")) {
    case LEVEL:
        arguments[PLACE] = to_real(e, get_as(e, 2, FLOAT), FLOAT, 0, false);
        return call_for_words(e, PRIMITIVE_sample_level, arguments, PLACE + 1);
    case SLOPES:
        get_axes(e, use_operand(e, 2), 0, t.shape, true, arguments + PLACE);
        get_axes(e, use_operand(e, 3), 0, t.shape, true, arguments + PLACE + 3);
        return call_for_words(e, PRIMITIVE_sample_slopes, arguments, G_N_ELEMENTS(arguments));
    default: return call_for_words(e, PRIMITIVE_sample, arguments, PLACE);
    }
}

void emit_sample(struct emitter *e)
{
    struct type type = take_type(e);
    bool is_real = type_is_real(take_type(e));
    struct texel t = get_texel(e, 1, is_real);
    if (!is_real && t.shape != __heddle_1D)
        emitter_fail(e, "only tex.1d takes whole numbers as coordinates");
    set_channels(e, type,
                 is_real ? sample(e, t)
                         : call_for_words(e, PRIMITIVE_fetch_texel, VALUES(t.object, t.at[0])));
}

void emit_gather(struct emitter *e)
{
    struct type type = take_type(e);
    int channel = take_one_of(e, "r g b a");
    struct texel t = get_texel(e, 1, true);
    if (channel < 0 || t.shape != __heddle_2D || !take(e, "f32"))
        emitter_fail(e, "this form of tld4 is not supported");
    set_channels(
        e, type,
        call_for_words(e, PRIMITIVE_gather_texels, VALUES(t.object, t.at[0], t.at[1], ir_int32(channel))));
}

/* An element is up to 16 bytes, which the primitives take as four words. */
void emit_surface(struct emitter *e)
{
    bool stores = e->variant;
    struct type type = take_type(e);
    const struct operand *values = use_vector(e, stores);
    struct texel t = get_texel(e, !stores, false);
    int boundary = take_one_of(e, "zero clamp trap");
    unsigned bytes = values->count * type.bits / 8;
    take_all_of(e, "ca cg cs cv wb wt");
    if (!take(e, "b") || boundary < 0 || type.kind != TYPE_BITS || bytes > 4 * CHANNELS ||
        t.shape & __heddle_cubemap)
        emitter_fail(e, "this form of %s is not supported", e->statement->opcode);
    if (e->routine->problem)
        return;
    LLVMTypeRef words = LLVMVectorType(ir_int(32), CHANNELS),
                parts = LLVMVectorType(ir_int(type.bits), 32 * CHANNELS / type.bits);
    LLVMValueRef element = LLVMConstNull(parts);
    for (unsigned i = 0; i < values->count && stores; i++)
        element = LLVMBuildInsertElement(e->builder, element, get_term(e, &values->terms[i], type),
                                         ir_int32(i), "");
    LLVMValueRef arguments[] = {t.object,
                                ir_int32(t.shape),
                                ir_int32(bytes),
                                ir_int32(boundary),
                                t.at[0],
                                t.at[1],
                                t.shape & __heddle_layered ? t.layer : t.at[2],
                                LLVMBuildBitCast(e->builder, element, words, "")};
    if (stores) {
        primitive_call(e->builder, PRIMITIVE_write_surface, ir_void(), arguments, G_N_ELEMENTS(arguments));
        return;
    }
    element = call_for_words(e, PRIMITIVE_read_surface, arguments, G_N_ELEMENTS(arguments) - 1);
    element = LLVMBuildBitCast(e->builder, element, parts, "");
    for (unsigned i = 0; i < values->count; i++)
        set_term(e, &values->terms[i], type, LLVMBuildExtractElement(e->builder, element, ir_int32(i), ""));
}

void emit_size(struct emitter *e)
{
    int axis = take_one_of(e, "width height depth");
    const struct operand *object = use_operand(e, 1);
    if (axis < 0 || !take(e, "b32") || object->form != OPERAND_SUM || object->count != 1)
        emitter_fail(e, "this form of %s is not supported", e->statement->opcode);
    LLVMValueRef size =
        ir_declare(e->routine->module, "__heddle_texture_size", ir_int(32), TYPES(ir_int(64), ir_int(32)));
    set_as(e, 0, WORD,
           ir_call(e->builder, size, VALUES(get_term(e, object->terms, type_named("u64")), ir_int32(axis))));
}
