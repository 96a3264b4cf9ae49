/* The floating formats, and cvt. */
#include "compiler/ptx_reader/emitter.h"

#include <float.h>

#define HALF_MIN 0x1p-14

static LLVMTypeRef real_type(unsigned bits)
{
    return bits == 64   ? LLVMDoubleTypeInContext(ir_context())
           : bits == 32 ? LLVMFloatTypeInContext(ir_context())
                        : LLVMHalfTypeInContext(ir_context());
}

static bool is_half(struct type type)
{
    return type.kind == TYPE_REAL && type.bits == 16;
}

enum rounding take_rounding(struct emitter *e)
{
    return take_one_of(e, "rn rz rp rm");
}

enum limit take_limit(struct emitter *e)
{
    return take_one_of(e, "sat relu");
}

const char *rounding_name(enum rounding rounding)
{
    static const char *const names[] = {"rn", "rz", "ru", "rd"};
    return names[MAX(rounding, ROUND_NEAREST)];
}

LLVMValueRef call_maths(struct emitter *e, const char *name, LLVMTypeRef result, LLVMValueRef *arguments,
                        unsigned count)
{
    g_autofree char *symbol = g_strconcat("__heddle_", name, NULL);
    LLVMTypeRef type = LLVMTypeOf(arguments[0]);
    LLVMValueRef call = ir_call(
        e->builder, ir_declare(e->routine->module, symbol, result, (LLVMTypeRef[]){type, type, type}, count),
        arguments, count);
    if (e->flushes)
        call_flushing_variant(call);
    return call;
}

static LLVMValueRef flush(struct emitter *e, LLVMValueRef real, double least)
{
    LLVMTypeRef type = LLVMTypeOf(real);
    LLVMValueRef size = ir_intrinsic(e->builder, "llvm.fabs", TYPES(type), VALUES(real));
    LLVMValueRef zero =
        ir_intrinsic(e->builder, "llvm.copysign", TYPES(type), VALUES(LLVMConstNull(type), real));
    return LLVMBuildSelect(e->builder, LLVMBuildFCmp(e->builder, LLVMRealOLT, size, ir_real(type, least), ""),
                           zero, real, "");
}

LLVMValueRef to_real(struct emitter *e, LLVMValueRef bits, struct type type, unsigned index, bool flushes)
{
    if (index > 0)
        bits = LLVMBuildLShr(e->builder, bits, ir_constant(LLVMTypeOf(bits), index * type.bits), "");
    if (type.kind == TYPE_BFLOAT) {
        bits = LLVMBuildShl(e->builder, resize(e, bits, ir_int(32), false), ir_int32(16), "");
        type.bits = 32;
    }
    LLVMValueRef real = resize(e, bits, real_type(type.bits), false);
    if (is_half(type))
        real = LLVMBuildFPExt(e->builder, real, real_type(32), "");
    if (!flushes)
        return real;
    return is_half(type) || type.bits == 64 ? flush(e, real, is_half(type) ? HALF_MIN : DBL_MIN)
                                            : build_flush(e->builder, real);
}

static LLVMValueRef convert_rounded(struct emitter *e, const char *conversion, enum rounding rounding,
                                    LLVMTypeRef result, LLVMValueRef value)
{
    g_autofree char *name = g_strdup_printf("%s_%s", conversion, rounding_name(rounding));
    return call_maths(e, name, result, VALUES(value));
}

LLVMValueRef from_real(struct emitter *e, LLVMValueRef real, struct type type, enum rounding rounding)
{
    bool is_double = ir_is(real, LLVMDoubleTypeKind);
    if (type.bits == 16) {
        if (is_double)
            real = call_library(e, "round to odd", VALUES(real));
        return call_library(e, type.kind == TYPE_BFLOAT ? "narrow to bf16" : "narrow to f16",
                            VALUES(real, ir_int32(MAX(rounding, ROUND_NEAREST))));
    }
    real = is_double && type.bits == 32 ? convert_rounded(e, "double2float", rounding, real_type(32), real)
                                        : LLVMBuildFPExt(e->builder, real, real_type(type.bits), "");
    if (type.kind == TYPE_TF32)
        return call_library(e, "narrow to tf32", VALUES(real, ir_int32(rounding)));
    return resize(e, real, ir_int(type.bits), false);
}

/* A GPU rounds as if the exponent had no lower limit, and so keeps what would round up to HALF_MIN even then.
 */
LLVMValueRef from_real_flushing(struct emitter *e, LLVMValueRef real, struct type type,
                                enum rounding rounding)
{
    if (is_half(type) && rounding <= ROUND_NEAREST)
        real = flush(e, real, HALF_MIN - 0x1p-26);
    return from_real(e, to_real(e, from_real(e, real, type, rounding), type, 0, true), type, rounding);
}

LLVMValueRef join_halves(struct emitter *e, LLVMValueRef low, LLVMValueRef high)
{
    high = LLVMBuildShl(e->builder, resize(e, high, ir_int(32), false), ir_int32(16), "");
    return LLVMBuildOr(e->builder, high, resize(e, low, ir_int(32), false), "");
}

LLVMValueRef limit_real(struct emitter *e, LLVMValueRef real, enum limit limit)
{
    LLVMTypeRef type = LLVMTypeOf(real);
    if (limit == LIMIT_NONE)
        return real;
    LLVMValueRef zero = LLVMConstNull(type);
    LLVMRealPredicate stays = limit == LIMIT_RECTIFY ? LLVMRealUGT : LLVMRealOGT; /* NaN does, or not */
    real = LLVMBuildSelect(e->builder, LLVMBuildFCmp(e->builder, stays, real, zero, ""), real, zero, "");
    if (limit == LIMIT_RECTIFY)
        return real;
    LLVMValueRef one = ir_real(type, 1);
    real = LLVMBuildSelect(e->builder, LLVMBuildFCmp(e->builder, LLVMRealOLT, real, one, ""), real, one, "");
    if (LLVMIsAInstruction(real))
        ir_set_metadata(real, SATURATED_NOTE, ir_empty_node());
    return real;
}

/* Clamps an integer of type `from` to the range of `to`. */
static LLVMValueRef saturate(struct emitter *e, LLVMValueRef value, struct type from, struct type to)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    bool from_signed = from.kind == TYPE_SIGNED, to_signed = to.kind == TYPE_SIGNED;
    unsigned room = to.bits - to_signed;
    if (from_signed && (!to_signed || to.bits < from.bits)) {
        LLVMValueRef least = ir_constant(type, to_signed ? -(int64_t)(UINT64_C(1) << room % 64) : 0);
        value = ir_intrinsic(e->builder, "llvm.smax", TYPES(type), VALUES(value, least));
    }
    if (room >= from.bits - from_signed)
        return value;
    return ir_intrinsic(e->builder, from_signed ? "llvm.smin" : "llvm.umin", TYPES(type),
                        VALUES(value, ir_constant(type, (int64_t)((UINT64_C(1) << room % 64) - 1))));
}

static LLVMValueRef integer_to_real(struct emitter *e, struct type from, enum rounding rounding)
{
    bool is_signed = from.kind == TYPE_SIGNED;
    LLVMValueRef value = get_as(e, 1, from);
    LLVMTypeRef type = real_type(e->type.bits == 32 ? 32 : 64);
    if (rounding <= ROUND_NEAREST)
        return LLVMBuildCast(e->builder, is_signed ? LLVMSIToFP : LLVMUIToFP, value, type, "");
    static const char *const names[][2] = {{"ull2double", "ll2double"}, {"ull2float", "ll2float"}};
    return convert_rounded(e, names[e->type.bits == 32][is_signed], rounding, type,
                           resize(e, value, ir_int(64), is_signed));
}

static LLVMValueRef real_to_integer(struct emitter *e, LLVMValueRef real)
{
    struct type wide = {e->type.kind, MAX(32, e->type.bits), 1};
    take(e, "sat"); /* it always does */
    LLVMValueRef value = LLVMBuildCast(e->builder, wide.kind == TYPE_SIGNED ? LLVMFPToSI : LLVMFPToUI, real,
                                       type_as_integer(wide), "");
    return resize(e, saturate(e, value, wide, e->type), type_as_integer(e->type), false);
}

/* Pairs of 8-bit floats, from two floats or a pair of 16 bits, and back to a pair of halves. */
static void convert_tiny(struct emitter *e, struct type from, struct type to)
{
    bool narrows = type_is_tiny(to);
    struct type tiny = narrows ? to : from, other = narrows ? from : to;
    bool fits = narrows ? take(e, "satfinite") && !type_is_tiny(from) &&
                              (from.count == 2 || (from.kind == TYPE_REAL && from.bits == 32))
                        : is_half(to) && to.count == 2;
    if (!take(e, "rn") || !fits) {
        emitter_fail(e, "this conversion of 8-bit floats is not supported");
        return;
    }
    enum limit limit = take(e, "relu") ? LIMIT_RECTIFY : LIMIT_NONE;
    LLVMValueRef is_e5m2 = ir_int32(tiny.kind == TYPE_E5M2), results[2];
    for (unsigned i = 0; i < 2; i++) {
        LLVMValueRef bits = get_as(e, from.count == 2 ? 1 : 2 - i, from);
        LLVMValueRef real = narrows
                                ? to_real(e, bits, from, i % from.count, false)
                                : call_library(e, "widen from 8 bits", VALUES(bits, ir_int32(i), is_e5m2));
        real = limit_real(e, real, limit);
        results[i] = narrows ? call_library(e, "narrow to 8 bits", VALUES(real, is_e5m2))
                             : from_real(e, real, other, ROUND_NEAREST);
    }
    set(e, narrows ? LLVMBuildOr(e->builder, results[0],
                                 LLVMBuildShl(e->builder, results[1], ir_constant(ir_int(16), 8), ""), "")
                   : join_halves(e, results[0], results[1]));
}

/* cvt.pack.sat.u8.s32.b32 d, a, b, c puts b lowest, then a, and then what there is room for of c. */
static void convert_and_pack(struct emitter *e, struct type from, struct type to)
{
    if (!take(e, "sat") || from.kind != TYPE_SIGNED || from.bits != 32 || type_is_real(to) ||
        (to.bits != 8 && to.bits != 16)) {
        emitter_fail(e, "this form of cvt.pack is not supported");
        return;
    }
    LLVMValueRef packed = to.bits == 8 && take(e, "b32") ? get_as(e, 3, WORD) : ir_int32(0);
    for (unsigned i = 1; i <= 2; i++) {
        LLVMValueRef part = resize(e, saturate(e, get_as(e, i, from), from, to), ir_int(to.bits), false);
        packed = LLVMBuildOr(e->builder, LLVMBuildShl(e->builder, packed, ir_int32(to.bits), ""),
                             resize(e, part, ir_int(32), false), "");
    }
    set_as(e, 0, WORD, packed);
}

/* For .satfinite. A NaN stays one. */
static LLVMValueRef keep_finite(struct emitter *e, LLVMValueRef real, struct type to)
{
    LLVMTypeRef type = LLVMTypeOf(real);
    double most = is_half(to) ? 0x1.ffcp15 : to.kind == TYPE_BFLOAT ? 0x1.fep127 : 0x1.ffcp127;
    if (to.kind == TYPE_REAL && to.bits > 16)
        emitter_fail(e, "the modifier .satfinite is not supported here");
    real = ir_intrinsic(e->builder, "llvm.minimum", TYPES(type), VALUES(real, ir_real(type, most)));
    return ir_intrinsic(e->builder, "llvm.maximum", TYPES(type), VALUES(real, ir_real(type, -most)));
}

static void convert_real(struct emitter *e, struct type from, struct type to)
{
    static const char *const to_whole[] = {"llvm.rint", "llvm.trunc", "llvm.ceil", "llvm.floor"};
    bool stays_finite = type_is_real(to) && take(e, "satfinite");
    int whole = take_one_of(e, "rni rzi rpi rmi");
    enum rounding rounding = take(e, "rna") ? ROUND_UNSAID : take_rounding(e);
    enum limit limit = type_is_real(to) ? take_limit(e) : LIMIT_NONE;
    bool flushes = e->flushes = take(e, "ftz");
    bool flushes_source = flushes && from.bits == 32 && !is_half(to); /* as on an H100 */
    LLVMValueRef results[2] = {0};
    for (unsigned i = 0; i < to.count; i++) {
        LLVMValueRef real = type_is_real(from) ? to_real(e, get_as(e, 1 + i, from), from, 0, flushes_source)
                                               : integer_to_real(e, from, rounding);
        if (whole >= 0)
            real = ir_intrinsic(e->builder, to_whole[whole], TYPES(LLVMTypeOf(real)), VALUES(real));
        if (stays_finite)
            real = keep_finite(e, real, to);
        results[i] = type_is_real(to) ? from_real(e, limit_real(e, real, limit), to, rounding)
                                      : real_to_integer(e, real);
    }
    if (flushes && to.kind == TYPE_REAL && to.bits == 32)
        results[0] = from_real(e, to_real(e, results[0], to, 0, true), to, rounding);
    set(e, to.count == 2 ? join_halves(e, results[1], results[0]) : results[0]);
}

void emit_convert(struct emitter *e)
{
    struct type from = take_type(e), to = e->type;
    if (type_is_tiny(from) || type_is_tiny(to)) {
        convert_tiny(e, from, to);
    } else if (take(e, "pack")) {
        convert_and_pack(e, from, to);
    } else if (type_is_real(from) || type_is_real(to)) {
        convert_real(e, from, to);
    } else {
        LLVMValueRef value = take(e, "sat") ? saturate(e, get_as(e, 1, from), from, to) : get_as(e, 1, from);
        set(e, resize(e, value, type_as_integer(to), from.kind == TYPE_SIGNED));
    }
}
