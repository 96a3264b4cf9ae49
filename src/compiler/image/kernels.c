/* Fills the tables of kernels and their parameters, and holds each kernel to the limits on shared memory and
 * on parameters. */
#include "compiler/image/packing.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const uint64_t shared_limits[] = {
    [IMAGE_CUDA] = 48 << 10, [IMAGE_MUSA] = 192 << 10, [IMAGE_BANG] = 48 << 10};

enum { CUDA_PARAMETER_BYTES = 32764 };

/* A walk over all that one kernel can reach. */
struct reach {
    LLVMModuleRef module;
    GHashTable *seen;
    uint64_t shared_bytes;
    bool calls_indirectly;
};

static uint64_t round_up(uint64_t value, uint64_t alignment)
{
    return (value + alignment - 1) / alignment * alignment;
}

static void visit(struct reach *reach, LLVMValueRef value);

static void visit_operands(struct reach *reach, LLVMValueRef user)
{
    for (int i = 0; i < LLVMGetNumOperands(user); i++)
        visit(reach, LLVMGetOperand(user, i));
}

static void visit_body(struct reach *reach, LLVMValueRef function)
{
    for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(function); b; b = LLVMGetNextBasicBlock(b))
        for (LLVMValueRef i = LLVMGetFirstInstruction(b); i; i = LLVMGetNextInstruction(i)) {
            LLVMValueRef callee = LLVMIsACallInst(i) ? LLVMGetCalledValue(i) : NULL;
            reach->calls_indirectly |= callee && !LLVMIsAFunction(callee) && !LLVMIsAInlineAsm(callee);
            visit_operands(reach, i);
        }
}

static void visit(struct reach *reach, LLVMValueRef value)
{
    if (!LLVMIsAConstant(value) || !g_hash_table_add(reach->seen, value))
        return;
    if (LLVMIsAFunction(value)) {
        if (!defines_kernel(value)) /* a child has shared memory of its own */
            visit_body(reach, value);
    } else if (LLVMIsAGlobalVariable(value) && address_space_of(value) == NVVM_SHARED) {
        LLVMTargetDataRef layout = LLVMGetModuleDataLayout(reach->module);
        if (!LLVMGetSection(value)) /* or else it is BANG C's */
            reach->shared_bytes += LLVMABISizeOfType(layout, LLVMGlobalGetValueType(value));
    } else {
        visit_operands(reach, value);
    }
}

static bool address_is_taken(LLVMValueRef function)
{
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use))
        if (!LLVMIsACallInst(LLVMGetUser(use)) || LLVMGetCalledValue(LLVMGetUser(use)) != function)
            return true;
    return false;
}

static uint64_t shared_bytes(LLVMValueRef kernel)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    struct reach reach = {.module = LLVMGetGlobalParent(kernel), .seen = seen};
    visit_body(&reach, kernel);
    for (LLVMValueRef f = LLVMGetFirstFunction(reach.module); f; f = LLVMGetNextFunction(f))
        if (reach.calls_indirectly && !defines_kernel(f) && address_is_taken(f))
            visit(&reach, f);
    return reach.shared_bytes;
}

static LLVMAttributeRef parameter_attribute(LLVMValueRef kernel, unsigned index, const char *name)
{
    return LLVMGetEnumAttributeAtIndex(kernel, index + 1,
                                       LLVMGetEnumAttributeKindForName(name, strlen(name)));
}

/* Places parameter `index` at the first offset from `start` that suits it. */
static struct image_parameter place_parameter(LLVMValueRef kernel, unsigned index, uint32_t start)
{
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(kernel));
    LLVMAttributeRef by_value = parameter_attribute(kernel, index, "byval");
    LLVMAttributeRef aligned = by_value ? parameter_attribute(kernel, index, "align") : NULL;
    LLVMTypeRef type =
        by_value ? LLVMGetTypeAttributeValue(by_value) : LLVMTypeOf(LLVMGetParam(kernel, index));
    uint64_t alignment = aligned ? LLVMGetEnumAttributeValue(aligned) : LLVMABIAlignmentOfType(layout, type);
    uint32_t is_pointer = ir_get_attribute(kernel, index + 1, GUESSED_POINTER)
                              ? IMAGE_GUESSED_POINTER
                              : LLVMGetTypeKind(type) == LLVMPointerTypeKind;
    return (struct image_parameter){round_up(start, alignment), LLVMABISizeOfType(layout, type), is_pointer};
}

/* From an attribute such as "16,8". Every side is 0 if there is none. */
static struct image_block block_named(LLVMValueRef kernel, const char *key)
{
    LLVMAttributeRef attribute = ir_get_attribute(kernel, LLVMAttributeFunctionIndex, key);
    struct image_block block = {0};
    unsigned length = 0;
    const char *value = attribute ? LLVMGetStringAttributeValue(attribute, &length) : "";
    g_autofree char *text = g_strndup(value, length);
    char *next = text;
    for (int axis = 0; attribute && axis < 3; axis++) {
        unsigned long side = *next ? strtoul(next + (*next == ','), &next, 10) : 1;
        block.sides[axis] = MIN(side, UINT16_MAX);
    }
    return block;
}

static uint32_t max_threads(LLVMValueRef kernel)
{
    struct image_block most = block_named(kernel, "nvvm.reqntid");
    if (!most.sides[0])
        most = block_named(kernel, "nvvm.maxntid");
    return MIN((uint64_t)most.sides[0] * most.sides[1] * most.sides[2], UINT32_MAX);
}

static void check_parameters(struct packing *packing, LLVMValueRef kernel, uint32_t bytes)
{
    if (packing->header.dialect != IMAGE_CUDA || bytes <= CUDA_PARAMETER_BYTES)
        return;
    g_autofree char *name = source_name(kernel);
    packing_error(packing, kernel,
                  "kernel '%s' has %" PRIu32 " bytes of parameters, and the limit is %d; "
                  "put the data in the device's memory, and pass a pointer",
                  name, bytes, CUDA_PARAMETER_BYTES);
}

static void add_kernel(struct packing *packing, LLVMValueRef function)
{
    uint64_t shared = shared_bytes(function), limit = shared_limits[packing->header.dialect];
    if (shared > limit) {
        g_autofree char *name = source_name(function);
        packing_error(packing, function,
                      "kernel '%s' uses %" PRIu64 " bytes of static shared memory, and the limit is %" PRIu64
                      "; use less, or dynamic shared memory",
                      name, shared, limit);
    }

    GByteArray *parameters = packing->sections[IMAGE_PARAMETERS];
    struct image_kernel kernel = {
        .name = packing_add_string(packing, ir_name(function)),
        .first_parameter = parameters->len / sizeof(struct image_parameter),
        .parameter_count = LLVMCountParams(function),
        .shared_bytes = shared,
        .max_threads = max_threads(function),
    };
    for (unsigned i = 0; i < kernel.parameter_count; i++) {
        struct image_parameter parameter = place_parameter(function, i, kernel.parameter_bytes);
        kernel.parameter_bytes = parameter.offset + parameter.size;
        g_byte_array_append(parameters, (const guint8 *)&parameter, sizeof parameter);
    }
    check_parameters(packing, function, kernel.parameter_bytes);
    g_byte_array_append(packing->sections[IMAGE_KERNELS], (const guint8 *)&kernel, sizeof kernel);
    struct image_block required = block_named(function, "nvvm.reqntid");
    g_byte_array_append(packing->sections[IMAGE_REQUIRED_BLOCKS], (const guint8 *)&required, sizeof required);
}

void packing_kernels(struct packing *packing)
{
    for (LLVMValueRef f = LLVMGetFirstFunction(packing->unit.module); f; f = LLVMGetNextFunction(f))
        if (defines_kernel(f))
            add_kernel(packing, f);
}
