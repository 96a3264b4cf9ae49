/* The pass "maths" sends the maths functions that the device library leaves to SLEEF to the right ones of its
 * many entry points, a register at a time. Only the deterministic variants will do: in the others, a lane's
 * result depends on its neighbours.
 *
 *     __heddle_sleef_atan, on 16 doubles     =>     two calls of Sleef_finz_atand8_u10avx512f
 *     __heddle_sleef_atan, on one, for SSE2  =>     Sleef_cinz_atand1_u10purec
 *
 * It also expands the reciprocal square root, from the processor's estimate where that is good enough.
 *
 * Needs: the executor's passes done, so that each call has its final width. */
#include "compiler/cpu/target/target.h"

#include <string.h>

static const struct sleef_function {
    const char *name, *accuracy;
} sleef_functions[] = {
#define SLEEF(name, arity, accuracy) {#name, accuracy},
#include "common/sleef.def"
#undef SLEEF
};

#define RECIPROCAL_ROOT "__heddle_machine_rsqrtf"

enum { MAX_ARITY = 3 };

static const struct sleef_function *find_function(LLVMValueRef call)
{
    /* The vectoriser's declarations add a suffix after a dot. */
    const char *name = ir_name(ir_callee(call)) + strlen(SLEEF_PREFIX);
    size_t length = strcspn(name, ".") - ir_element_is(call, LLVMFloatTypeKind);
    for (size_t i = 0; i < G_N_ELEMENTS(sleef_functions); i++)
        if (strlen(sleef_functions[i].name) == length && strncmp(sleef_functions[i].name, name, length) == 0)
            return &sleef_functions[i];
    g_assert_not_reached();
}

static LLVMValueRef call_sleef(struct compilation *c, LLVMBuilderRef builder,
                               const struct sleef_function *function, LLVMValueRef *arguments, unsigned count)
{
    LLVMTypeRef type = LLVMTypeOf(arguments[0]), parameters[MAX_ARITY] = {type, type, type};
    bool is_vector = LLVMGetTypeKind(type) == LLVMVectorTypeKind;
    const char *scalar = c->machine.fuses ? "purecfma" : "purec";
    g_autofree char *name = g_strdup_printf(
        "Sleef_%cinz_%s%c%u_%s%s", c->machine.fuses ? 'f' : 'c', function->name,
        LLVMGetTypeKind(ir_element_type(type)) == LLVMFloatTypeKind ? 'f' : 'd',
        is_vector ? LLVMGetVectorSize(type) : 1, function->accuracy, is_vector ? c->machine.sleef : scalar);
    LLVMValueRef callee = ir_declare(c->unit.module, name, type, parameters, count);
    ir_make_pure(callee);
    return ir_call(builder, callee, arguments, count);
}

/* Halves the arguments until they fit a register. */
static LLVMValueRef call_in_parts(struct compilation *c, LLVMBuilderRef builder,
                                  const struct sleef_function *function, LLVMValueRef *arguments,
                                  unsigned count)
{
    LLVMTypeRef type = LLVMTypeOf(arguments[0]);
    if (ir_size_of(c->unit.module, type) <= c->machine.lanes * sizeof(float))
        return call_sleef(c, builder, function, arguments, count);
    unsigned half = LLVMGetVectorSize(type) / 2;
    LLVMValueRef results[2];
    for (unsigned part = 0; part < 2; part++) {
        LLVMValueRef halves[MAX_ARITY] = {0};
        for (unsigned i = 0; i < count; i++)
            halves[i] = ir_slice(builder, arguments[i], part * half, 1, half);
        results[part] = call_in_parts(c, builder, function, halves, count);
    }
    return ir_concatenate(builder, results, 2);
}

bool is_maths_call(LLVMValueRef value)
{
    return ir_calls(value, SLEEF_PREFIX) || ir_calls(value, RECIPROCAL_ROOT);
}

/* A root and a division take three times as long as one step of Newton's method from a 14-bit estimate. */
static LLVMValueRef reciprocal_root(struct compilation *c, LLVMBuilderRef builder, LLVMValueRef x)
{
    LLVMTypeRef type = LLVMTypeOf(x);
    LLVMValueRef one = ir_real(type, 1), estimate = machine_estimate_reciprocal_root(&c->machine, builder, x);
    if (!estimate)
        return LLVMBuildFDiv(builder, one, ir_intrinsic(builder, "llvm.sqrt", TYPES(type), VALUES(x)), "");
    LLVMValueRef root = LLVMBuildFNeg(builder, LLVMBuildFMul(builder, x, estimate, ""), "");
    LLVMValueRef error = ir_intrinsic(builder, "llvm.fma", TYPES(type), VALUES(root, estimate, one));
    LLVMValueRef half = LLVMBuildFMul(builder, estimate, ir_real(type, 0.5), "");
    LLVMValueRef better = ir_intrinsic(builder, "llvm.fma", TYPES(type), VALUES(half, error, estimate));
    /* For zero and infinity the estimate is exact, and the error is NaN. */
    return LLVMBuildSelect(builder, LLVMBuildFCmp(builder, LLVMRealORD, error, error, ""), better, estimate,
                           "");
}

void lower_maths(struct compilation *c)
{
    unit_forbid(&c->unit, is_maths_call, "maths function without an entry point");
    g_auto(LLVMBuilderRef) builder = ir_builder();
    EACH_FUNCTION (function, c->unit.module)
        EACH_INSTRUCTION_OF (call, function)
            if (is_maths_call(call)) {
                LLVMValueRef arguments[MAX_ARITY] = {0};
                unsigned count = LLVMGetNumArgOperands(call);
                for (unsigned i = 0; i < count; i++)
                    arguments[i] = LLVMGetOperand(call, i);
                ir_before(builder, call);
                ir_replace(call, ir_calls(call, RECIPROCAL_ROOT)
                                     ? reciprocal_root(c, builder, arguments[0])
                                     : call_in_parts(c, builder, find_function(call), arguments, count));
            }
}
