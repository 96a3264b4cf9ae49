#include "compiler/core/primitive.h"

#include "common/abi.h"

#include <string.h>

#define PREFIX "__heddle_"

static const struct {
    const char *name;
    enum primitive_kind kind;
} primitives[] = {
    {"", KIND_NONE},
#define PRIMITIVE(name, kind, result, parameters) {PREFIX #name, KIND_##kind},
#include "heddle/primitives.def"

#include "common/primitives.def"
#undef PRIMITIVE
};

enum primitive primitive_named(const char *function_name)
{
    static GHashTable *by_name; /* every pass and every invariant asks of every call */
    if (!by_name) {
        by_name = g_hash_table_new(g_str_hash, g_str_equal);
        for (enum primitive p = PRIMITIVE_NONE + 1; p < PRIMITIVE_COUNT; p++)
            g_hash_table_insert(by_name, (char *)primitives[p].name, GUINT_TO_POINTER(p));
    }
    return g_str_has_prefix(function_name, PREFIX)
               ? GPOINTER_TO_UINT(g_hash_table_lookup(by_name, function_name))
               : PRIMITIVE_NONE;
}

enum primitive primitive_of(LLVMValueRef value)
{
    LLVMValueRef callee = ir_callee(value);
    return callee ? primitive_named(ir_name(callee)) : PRIMITIVE_NONE;
}

enum primitive_kind primitive_kind(LLVMValueRef value)
{
    return primitives[primitive_of(value)].kind;
}

bool reads_clock(LLVMValueRef value)
{
    enum primitive primitive = primitive_of(value);
    return primitive == PRIMITIVE_clock || primitive == PRIMITIVE_nanoseconds ||
           primitive == PRIMITIVE_elapsed;
}

/* The least number that the primitive never returns, or 0. */
static uint64_t bound_of(enum primitive primitive)
{
    if (primitive == PRIMITIVE_lane)
        return ABI_WARP_SIZE;
    bool within_block = (primitive >= PRIMITIVE_thread_x && primitive <= PRIMITIVE_thread_z) ||
                        (primitive >= PRIMITIVE_block_dim_x && primitive <= PRIMITIVE_block_dim_z);
    return within_block ? ABI_MAX_THREADS + 1 : 0;
}

static void describe(LLVMValueRef function, enum primitive primitive)
{
    const LLVMAttributeIndex whole = LLVMAttributeFunctionIndex;
    ir_add_attribute(function, whole, "nounwind", 0);
    if (primitives[primitive].kind != KIND_INDEX) {
        ir_remove_attribute(function, whole, "memory");
        ir_add_attribute(function, whole, "convergent", 0);
        return;
    }
    ir_remove_attribute(function, whole, "convergent");
    EACH_USE (use, function)
        ir_remove_attribute(LLVMGetUser(use), whole, "convergent");
    ir_add_attribute(function, whole, "memory", 0);
    ir_add_attribute(function, whole, "willreturn", 0);
    ir_add_attribute(function, whole, "speculatable", 0);
    uint64_t least = 0, bound = bound_of(primitive);
    if (bound) {
        unsigned range = LLVMGetEnumAttributeKindForName("range", strlen("range"));
        LLVMAddAttributeAtIndex(function, LLVMAttributeReturnIndex,
                                LLVMCreateConstantRangeAttribute(ir_context(), range, 32, &least, &bound));
    }
}

void primitive_describe_all(LLVMModuleRef module)
{
    EACH_FUNCTION (function, module) {
        enum primitive primitive = primitive_named(ir_name(function));
        if (primitive != PRIMITIVE_NONE && LLVMIsDeclaration(function))
            describe(function, primitive);
    }
}

LLVMValueRef primitive_call(LLVMBuilderRef builder, enum primitive primitive, LLVMTypeRef result,
                            LLVMValueRef *arguments, unsigned count)
{
    LLVMModuleRef module = LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)));
    LLVMValueRef function = LLVMGetNamedFunction(module, primitives[primitive].name);
    if (!function) {
        LLVMTypeRef *types = g_newa(LLVMTypeRef, count + 1);
        for (unsigned i = 0; i < count; i++)
            types[i] = LLVMTypeOf(arguments[i]);
        function = ir_declare(module, primitives[primitive].name, result, types, count);
        describe(function, primitive);
    }
    return ir_call(builder, function, arguments, count);
}

LLVMValueRef primitive_index(LLVMBuilderRef builder, enum primitive primitive)
{
    return primitive_call(builder, primitive, ir_int(32), NULL, 0);
}

LLVMValueRef primitive_thread_number(LLVMBuilderRef builder)
{
    LLVMValueRef number = ir_int32(0);
    for (unsigned axis = 3; axis-- > 0;) {
        number = LLVMBuildMul(builder, number, primitive_index(builder, PRIMITIVE_block_dim_x + axis), "");
        number = LLVMBuildAdd(builder, number, primitive_index(builder, PRIMITIVE_thread_x + axis), "thread");
    }
    return number;
}

LLVMValueRef primitive_index_variable(LLVMBuilderRef builder, enum primitive x, const char *name)
{
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder));
    LLVMValueRef local = ir_local(function, LLVMArrayType2(ir_int(32), 3), name);
    for (unsigned axis = 0; axis < 3; axis++)
        LLVMBuildStore(builder, primitive_index(builder, x + axis),
                       ir_offset(builder, local, ir_int64(axis * (int64_t)sizeof(uint32_t))));
    return local;
}
