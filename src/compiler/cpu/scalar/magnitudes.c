/* Bounds the magnitude of each floating value, where that is finite and not zero. It is a range analysis on
 * exponents, with widening (Cousot and Cousot, "Abstract Interpretation: A Unified Lattice Model for Static
 * Analysis of Programs by Construction or Approximation of Fixpoints", 1977).
 *
 *     %wide = fpext float %x to double       from 2^-149 to 2^128
 *     %scaled = fmul double %wide, 0.1       from 2^-153 to 2^125, and so never a subnormal double
 *
 * Rounding keeps all three bounds: it never crosses a power of two, and makes a multiple of one into another
 * multiple. An instruction without a rule here may give anything.
 *
 * The bounds start empty and widen until nothing changes. Those of a phi that keeps changing go to the limits
 * of its type, so each value is visited a bounded number of times. */
#include "compiler/cpu/scalar/magnitudes.h"

#include "compiler/core/floats.h"

#include <float.h>
#include <math.h>

enum { FAR = 1 << 20, MAX_CHANGES = 4 };

struct magnitude {
    int grain;           /* it is a multiple of 2 to this power, which a sum is too */
    int least, greatest; /* it lies between 2 to these */
    int changes;
};

static const struct magnitude empty = {FAR, FAR, -FAR, 0}, anything = {-FAR, -FAR, FAR, 0};

struct format {
    int digits, least_normal, greatest;
};

static struct format format_of(LLVMValueRef value)
{
    return ir_element_is(value, LLVMHalfTypeKind) ? (struct format){11, -14, 16}
           : ir_element_is(value, LLVMFloatTypeKind)
               ? (struct format){FLT_MANT_DIG, FLT_MIN_EXP - 1, FLT_MAX_EXP}
               : (struct format){DBL_MANT_DIG, DBL_MIN_EXP - 1, DBL_MAX_EXP};
}

static bool is_bounded(LLVMValueRef value)
{
    return ir_element_is(value, LLVMHalfTypeKind) || ir_element_is(value, LLVMFloatTypeKind) ||
           ir_element_is(value, LLVMDoubleTypeKind);
}

static struct magnitude fitted(struct magnitude m, LLVMValueRef value)
{
    struct format format = format_of(value);
    m.grain = MAX(m.grain, MAX(m.least, format.least_normal) - format.digits + 1);
    return (struct magnitude){MIN(m.grain, FAR), CLAMP(m.least, MIN(m.grain, FAR), FAR),
                              CLAMP(m.greatest, -FAR, format.greatest), 0};
}

/* The exponent of a constant, or -FAR for a zero and for what is no constant. */
static int exponent_of(LLVMValueRef value)
{
    double number = LLVMIsAConstantFP(value) ? LLVMConstRealGetDouble(value, &(LLVMBool){0}) : 0;
    int exponent = 0;
    return frexp(number, &exponent) == 0 ? -FAR : isfinite(number) ? exponent - 1 : FAR;
}

static struct magnitude magnitude_of(GHashTable *magnitudes, LLVMValueRef value)
{
    const struct magnitude *known = g_hash_table_lookup(magnitudes, value);
    if (known)
        return *known;
    if (!LLVMIsAConstantFP(value))
        return is_bounded(value) ? fitted(anything, value) : anything;
    int exponent = exponent_of(value);
    return ABS(exponent) == FAR ? empty : fitted((struct magnitude){-FAR, exponent, exponent + 1, 0}, value);
}

static struct magnitude either(struct magnitude a, struct magnitude b)
{
    return (struct magnitude){MIN(a.grain, b.grain), MIN(a.least, b.least), MAX(a.greatest, b.greatest), 0};
}

static struct magnitude product(struct magnitude a, struct magnitude b)
{
    return (struct magnitude){a.grain + b.grain, a.least + b.least, a.greatest + b.greatest, 0};
}

/* To cancel half of a constant addend, the other must be that large itself. It has at most twice the digits
 * of the type, being a product at worst, and that limits how small the sum can be. */
static struct magnitude sum(struct magnitude a, struct magnitude b, int addend_exponent, LLVMValueRef value)
{
    struct magnitude m = either(a, b);
    int least = MAX(m.grain, addend_exponent - (2 * format_of(value).digits) - 1);
    return (struct magnitude){m.grain, least, m.greatest + 1, 0};
}

static struct magnitude of_call(GHashTable *magnitudes, LLVMValueRef call)
{
    static const char *const whole[] = {"llvm.ceil.", "llvm.floor.", "llvm.trunc.", "llvm.rint.",
                                        "llvm.round."};
    if (LLVMGetNumArgOperands(call) == 0)
        return anything;
    struct magnitude a = magnitude_of(magnitudes, LLVMGetOperand(call, 0)),
                     b = magnitude_of(magnitudes, LLVMGetOperand(call, 1));
    if (is_flush(call))
        return (struct magnitude){a.grain, MAX(a.least, FLT_MIN_EXP - 1), a.greatest, 0};
    if (ir_calls(call, "llvm.fma.")) {
        LLVMValueRef addend = LLVMGetOperand(call, 2);
        return sum(product(a, b), magnitude_of(magnitudes, addend), exponent_of(addend), call);
    }
    if (ir_calls(call, "llvm.fabs.") || ir_calls(call, "llvm.copysign."))
        return a;
    if (ir_calls(call, "llvm.min") || ir_calls(call, "llvm.max"))
        return either(a, b);
    if (ir_calls(call, "llvm.sqrt."))
        return (struct magnitude){-FAR, (a.least / 2) - 1, (a.greatest / 2) + 1, 0};
    if (ir_calls(call, "__heddle_machine_rsqrtf"))
        return (struct magnitude){-FAR, (-a.greatest / 2) - 2, (-a.least / 2) + 2, 0};
    for (size_t i = 0; i < G_N_ELEMENTS(whole); i++)
        if (ir_calls(call, whole[i]))
            return (struct magnitude){0, 0, MAX(a.greatest, 0), 0};
    return anything;
}

static struct magnitude of_choice(GHashTable *magnitudes, LLVMValueRef choice)
{
    struct magnitude m = empty;
    for (int i = LLVMIsASelectInst(choice) != NULL; i < LLVMGetNumOperands(choice); i++)
        m = either(m, magnitude_of(magnitudes, LLVMGetOperand(choice, i)));
    return m;
}

static struct magnitude of_arithmetic(GHashTable *magnitudes, LLVMValueRef operation)
{
    LLVMValueRef first = LLVMGetOperand(operation, 0), second = LLVMGetOperand(operation, 1);
    struct magnitude a = magnitude_of(magnitudes, first), b = magnitude_of(magnitudes, second);
    switch (ir_opcode(operation)) {
    case LLVMFMul: return product(a, b);
    case LLVMFDiv: return (struct magnitude){-FAR, a.least - b.greatest, a.greatest - b.least, 0};
    default: return sum(a, b, MAX(exponent_of(first), exponent_of(second)), operation);
    }
}

static struct magnitude of_instruction(GHashTable *magnitudes, LLVMValueRef instruction)
{
    switch (ir_opcode(instruction)) {
    case LLVMFAdd:
    case LLVMFSub:
    case LLVMFMul:
    case LLVMFDiv: return of_arithmetic(magnitudes, instruction);
    case LLVMPHI:
    case LLVMSelect:
    case LLVMFNeg:
    case LLVMFPExt:
    case LLVMFPTrunc:
    case LLVMFreeze: return of_choice(magnitudes, instruction);
    case LLVMSIToFP:
    case LLVMUIToFP: {
        LLVMTypeRef integer = ir_element_type(LLVMTypeOf(LLVMGetOperand(instruction, 0)));
        return (struct magnitude){0, 0, (int)LLVMGetIntTypeWidth(integer), 0};
    }
    case LLVMCall: return of_call(magnitudes, instruction);
    default: return anything;
    }
}

/* Returns whether the bounds have changed. */
static bool widen_bounds(GHashTable *magnitudes, LLVMValueRef instruction)
{
    struct magnitude *old = g_hash_table_lookup(magnitudes, instruction);
    struct magnitude new = either(*old, fitted(of_instruction(magnitudes, instruction), instruction));
    if (new.grain == old->grain && new.least == old->least && new.greatest == old->greatest)
        return false;
    new.changes = old->changes + 1;
    if (LLVMIsAPHINode(instruction) && new.changes > MAX_CHANGES) {
        struct magnitude limits = fitted(anything, instruction);
        new.grain = new.grain < old->grain ? limits.grain : new.grain;
        new.least = new.least < old->least ? new.grain : new.least;
        new.greatest = new.greatest > old->greatest ? limits.greatest : new.greatest;
    }
    *old = new;
    return true;
}

GHashTable *magnitudes_new(LLVMValueRef function)
{
    GHashTable *magnitudes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) queued = g_hash_table_new(NULL, NULL);
    GQueue queue = G_QUEUE_INIT;
    EACH_INSTRUCTION_OF (instruction, function)
        if (is_bounded(instruction)) {
            g_hash_table_insert(magnitudes, instruction, g_memdup2(&empty, sizeof empty));
            g_hash_table_add(queued, instruction);
            g_queue_push_tail(&queue, instruction);
        }
    for (LLVMValueRef instruction; (instruction = g_queue_pop_head(&queue));) {
        g_hash_table_remove(queued, instruction);
        if (!widen_bounds(magnitudes, instruction))
            continue;
        EACH_USE (use, instruction)
            if (is_bounded(LLVMGetUser(use)) && g_hash_table_add(queued, LLVMGetUser(use)))
                g_queue_push_tail(&queue, LLVMGetUser(use));
    }
    return magnitudes;
}

bool may_be_subnormal(GHashTable *magnitudes, LLVMValueRef value)
{
    return magnitude_of(magnitudes, value).least < format_of(value).least_normal;
}

/* A normal constant compares alike with both, and a large enough addend absorbs both. */
bool overlooks_subnormals(LLVMValueRef operation)
{
    LLVMOpcode opcode = ir_opcode(operation);
    if (opcode != LLVMFCmp && opcode != LLVMFAdd && opcode != LLVMFSub)
        return false;
    LLVMValueRef first = LLVMGetOperand(operation, 0), second = LLVMGetOperand(operation, 1);
    struct format format = format_of(first);
    int margin = opcode == LLVMFCmp ? 0 : format.digits + 2;
    return MAX(exponent_of(first), exponent_of(second)) >= format.least_normal + margin;
}
