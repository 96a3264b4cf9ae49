/* Matrix products on the tensor cores, in two passes.
 *
 * "matrices" turns the matrix primitives into LLVM's intrinsics, whose names spell out the shape, the types
 * and the layouts; so those arguments must be constants. A primitive has eight words for a fragment, and an
 * intrinsic a value for each register.
 *
 *     __heddle_load_matrix(16, 16, 16, left, f16, row, p, 16)
 *     =>  llvm.nvvm.wmma.m16n16k16.load.a.row.stride.f16.p0(p, 16)
 *
 * "matrix-spaces" needs optimised code. Where it can trace the pointer to shared memory, it picks the
 * intrinsic for that space, which ends in .p3. */
#include "compiler/core/primitive.h"
#include "compiler/nvptx/passes.h"

#include <heddle/matrices.h>
#include <string.h>

enum { WORDS = 8, MAX_REGISTERS = 3 * WORDS };

static const char *const type_names[] = {
    [__heddle_f16] = "f16", [__heddle_bf16] = "bf16", [__heddle_tf32] = "tf32", [__heddle_s8] = "s8",
    [__heddle_u8] = "u8",   [__heddle_f32] = "f32",   [__heddle_s32] = "s32",   [__heddle_f64] = "f64"};
static const char *const layout_names[] = {"row", "col"};

struct lowering {
    const struct ptx_target *t;
    LLVMBuilderRef builder;
    LLVMValueRef call;
    unsigned next; /* operand */
    unsigned m, n, k;
    LLVMValueRef intrinsic, arguments[MAX_REGISTERS];
    unsigned count;
};

static LLVMValueRef take(struct lowering *l)
{
    return LLVMGetOperand(l->call, l->next++);
}

static unsigned take_number(struct lowering *l)
{
    return LLVMConstIntGetZExtValue(take(l));
}

static void take_shape(struct lowering *l)
{
    l->m = take_number(l);
    l->n = take_number(l);
    l->k = take_number(l);
}

static unsigned count_registers(const struct lowering *l, unsigned use, unsigned type)
{
    static const unsigned in_register[] = {
        [__heddle_f16] = 2, [__heddle_bf16] = 2, [__heddle_s8] = 4, [__heddle_u8] = 4, [__heddle_f64] = 1};
    if (type == __heddle_f16 && use != __heddle_sum)
        return WORDS;
    unsigned elements = use == __heddle_left    ? l->m * l->k
                        : use == __heddle_right ? l->k * l->n
                                                : l->m * l->n;
    return elements / 32 / MAX(in_register[type], 1);
}

static void declare(struct lowering *l, const char *operation)
{
    g_autofree char *name = g_strdup_printf("llvm.nvvm.wmma.m%un%uk%u.%s", l->m, l->n, l->k, operation);
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    if (!id)
        nvptx_fail("LLVM lacks %s", name);
    l->intrinsic = LLVMGetIntrinsicDeclaration(l->t->unit.module, id, (LLVMTypeRef[]){ir_pointer()},
                                               LLVMIntrinsicIsOverloaded(id) ? 1 : 0);
}

static LLVMTypeRef words_type(const struct lowering *l, LLVMTypeRef of_register)
{
    unsigned bytes = ir_size_of(l->t->unit.module, of_register);
    return LLVMVectorType(ir_int(8 * bytes), WORDS * sizeof(uint32_t) / bytes);
}

static void pass_fragment(struct lowering *l, unsigned use, unsigned type)
{
    LLVMTypeRef wanted = LLVMTypeOf(LLVMGetParam(l->intrinsic, l->count));
    LLVMValueRef words = LLVMBuildBitCast(l->builder, take(l), words_type(l, wanted), "");
    for (unsigned i = 0; i < count_registers(l, use, type); i++)
        l->arguments[l->count++] = LLVMBuildBitCast(
            l->builder, LLVMBuildExtractElement(l->builder, words, ir_int32(i), ""), wanted, "");
}

static void call_for_fragment(struct lowering *l)
{
    LLVMValueRef result = ir_call(l->builder, l->intrinsic, l->arguments, l->count), words = NULL;
    bool is_several = ir_is(result, LLVMStructTypeKind);
    for (unsigned i = 0; i < (is_several ? LLVMCountStructElementTypes(LLVMTypeOf(result)) : 1); i++) {
        LLVMValueRef value = is_several ? LLVMBuildExtractValue(l->builder, result, i, "") : result;
        LLVMTypeRef type = words_type(l, LLVMTypeOf(value));
        value = LLVMBuildBitCast(l->builder, value, LLVMGetElementType(type), "");
        words =
            LLVMBuildInsertElement(l->builder, words ? words : LLVMConstNull(type), value, ir_int32(i), "");
    }
    ir_replace(l->call, LLVMBuildBitCast(l->builder, words, LLVMTypeOf(l->call), ""));
}

static void lower_access(struct lowering *l, bool stores)
{
    take_shape(l);
    unsigned use = take_number(l), type = take_number(l), layout = take_number(l);
    g_autofree char *operation =
        g_strdup_printf("%s.%c.%s.stride.%s", stores ? "store" : "load", stores ? 'd' : "abc"[use],
                        layout_names[layout], type_names[type]);
    declare(l, operation);
    l->arguments[l->count++] = take(l);
    LLVMValueRef stride = take(l);
    if (stores)
        pass_fragment(l, use, type);
    l->arguments[l->count++] = stride;
    if (stores) {
        ir_call(l->builder, l->intrinsic, l->arguments, l->count);
        LLVMInstructionEraseFromParent(l->call);
    } else {
        call_for_fragment(l);
    }
}

static void lower_product(struct lowering *l)
{
    take(l); /* the mask: the whole warp */
    take_shape(l);
    unsigned type = take_number(l), c_type = take_number(l), d_type = take_number(l);
    unsigned layouts = take_number(l), saturates = take_number(l);
    g_autofree char *types = type == __heddle_f16
                                 ? g_strjoin(".", type_names[d_type], type_names[c_type], NULL)
                                 : g_strdup(type_names[type]);
    g_autofree char *operation =
        g_strdup_printf("mma.%s.%s.%s%s", layout_names[layouts % 2], layout_names[layouts / 2], types,
                        saturates ? ".satfinite" : "");
    declare(l, operation);
    pass_fragment(l, __heddle_left, type);
    pass_fragment(l, __heddle_right, type);
    pass_fragment(l, __heddle_sum, c_type);
    call_for_fragment(l);
}

void nvptx_lower_matrices(struct ptx_target *t)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    EACH_FUNCTION (function, t->unit.module)
        EACH_INSTRUCTION_OF (call, function) {
            enum primitive primitive = primitive_of(call);
            struct lowering l = {.t = t, .builder = builder, .call = call};
            ir_before(builder, call);
            if (primitive == PRIMITIVE_has_tensor_cores)
                ir_replace(call, ir_int32(1));
            else if (primitive == PRIMITIVE_deal_tiles) /* which is then never reached */
                ir_replace(call, LLVMGetPoison(LLVMTypeOf(call)));
            else if (primitive == PRIMITIVE_load_matrix || primitive == PRIMITIVE_store_matrix)
                lower_access(&l, primitive == PRIMITIVE_store_matrix);
            else if (primitive == PRIMITIVE_multiply_matrices)
                lower_product(&l);
        }
}

static bool is_in_shared_memory(LLVMValueRef pointer)
{
    LLVMValueRef object = ir_base_object(pointer);
    return object && address_space_of(object) == NVVM_SHARED;
}

/* The fast loads of tiles are for shared memory alone, and LLVM infers no address space for these intrinsics.
 */
void nvptx_place_matrices(struct ptx_target *t)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    LLVMTypeRef shared = LLVMPointerTypeInContext(ir_context(), NVVM_SHARED);
    EACH_FUNCTION (function, t->unit.module)
        EACH_INSTRUCTION_OF (call, function) {
            LLVMValueRef pointer = ir_calls(call, "llvm.nvvm.wmma.") ? LLVMGetOperand(call, 0) : NULL;
            if (!pointer || !ir_is(pointer, LLVMPointerTypeKind) || !is_in_shared_memory(pointer))
                continue;
            ir_before(builder, call);
            LLVMValueRef arguments[MAX_REGISTERS] = {LLVMBuildPointerCast(builder, pointer, shared, "")};
            for (unsigned i = 1; i < LLVMGetNumArgOperands(call); i++)
                arguments[i] = LLVMGetOperand(call, i);
            LLVMValueRef for_shared =
                LLVMGetIntrinsicDeclaration(t->unit.module, LLVMGetIntrinsicID(ir_callee(call)), &shared, 1);
            ir_replace(call, ir_call(builder, for_shared, arguments, LLVMGetNumArgOperands(call)));
        }
}
