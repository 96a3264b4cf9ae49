/* What is known of the memory that a kernel reaches: which pointers are apart, and whether a buffer is
 * reached through its own parameter alone.
 *
 * All of it rests on one rule of the language, that an access lands in the object from which its pointer was
 * derived, and on the fact `disjoint`. The runtime vouches for the pointer parameters. For pointers within
 * struct arguments it vouches only once it is told where they are, so whoever relies on those lists them. */
#include "compiler/cpu/target/aliases.h"

bool is_block_memory(LLVMValueRef pointer)
{
    LLVMValueRef base = ir_base_object(pointer);
    return base && (LLVMIsAAllocaInst(base) || primitive_of(base) == PRIMITIVE_shared ||
                    primitive_of(base) == PRIMITIVE_gang_memory || primitive_of(base) == PRIMITIVE_progress);
}

bool is_struct_argument(LLVMValueRef value)
{
    LLVMValueRef function = value && LLVMIsAArgument(value) ? LLVMGetParamParent(value) : NULL;
    for (unsigned i = 0; function && i < LLVMCountParams(function); i++)
        if (value == LLVMGetParam(function, i))
            return ir_get_attribute(function, i + 1, STRUCT_ARGUMENT) != NULL;
    return false;
}

bool reads_argument(LLVMValueRef value)
{
    return LLVMIsALoadInst(value) && is_struct_argument(ir_base_object(ir_address(value)));
}

static bool is_buffer(const struct compilation *c, LLVMValueRef object)
{
    return (LLVMIsAArgument(object) && LLVMGetParamParent(object) == c->unit.kernel) ||
           primitive_of(object) == PRIMITIVE_variable;
}

static bool are_one_object(LLVMValueRef a, LLVMValueRef b)
{
    return a == b || (primitive_of(a) && primitive_of(a) == primitive_of(b) &&
                      LLVMGetOperand(a, 0) == LLVMGetOperand(b, 0));
}

bool pointers_are_apart(const struct compilation *c, LLVMValueRef a, LLVMValueRef b)
{
    LLVMValueRef x = ir_base_object(a), y = ir_base_object(b);
    if (!x || !y || are_one_object(x, y))
        return false;
    if (is_buffer(c, x) && is_buffer(c, y))
        return c->facts.disjoint || is_struct_argument(x) || is_struct_argument(y) ||
               (!LLVMIsAArgument(x) && !LLVMIsAArgument(y));
    return (is_buffer(c, x) || is_block_memory(x)) && (is_buffer(c, y) || is_block_memory(y));
}

bool find_in_arguments(const struct compilation *c, LLVMValueRef value, unsigned *parameter, uint32_t *offset)
{
    LLVMValueRef pointer = LLVMIsALoadInst(value) ? ir_address(value) : value;
    for (*offset = 0; LLVMIsAGetElementPtrInst(pointer); pointer = LLVMGetOperand(pointer, 0))
        for (int i = 1; i < LLVMGetNumOperands(pointer); i++) {
            struct ir_step step = ir_gep_step(c->unit.module, pointer, i);
            if (step.index)
                return false;
            *offset += step.constant;
        }
    if (LLVMIsALoadInst(value) ? !is_struct_argument(pointer) : pointer != value)
        return false;
    for (*parameter = 0; *parameter < c->parameter_offsets->len; ++*parameter)
        if (pointer == LLVMGetParam(c->unit.kernel, *parameter)) {
            *offset += g_array_index(c->parameter_offsets, uint32_t, *parameter);
            return true;
        }
    return false;
}

static bool holds_pointer(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMPointerTypeKind: return true;
    case LLVMArrayTypeKind:
    case LLVMVectorTypeKind: return holds_pointer(LLVMGetElementType(type));
    case LLVMStructTypeKind:
        for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
            if (holds_pointer(LLVMStructGetTypeAtIndex(type, i)))
                return true;
        return false;
    default: return false;
    }
}

static bool is_absolute_address(LLVMValueRef value)
{
    return LLVMIsAConstantExpr(value) &&
           (LLVMGetConstOpcode(value) == LLVMIntToPtr || is_absolute_address(LLVMGetOperand(value, 0)));
}

/* Whether any pointer that it yields or names comes from another, from the runtime, or from the arguments. */
static bool is_accounted_for(const struct compilation *c, LLVMValueRef instruction, GArray *offsets)
{
    EACH_OPERAND (i, instruction)
        if (is_absolute_address(LLVMGetOperand(instruction, i)))
            return false;
    if (!holds_pointer(LLVMTypeOf(instruction)))
        return true;
    uint32_t offset = 0;
    switch (ir_opcode(instruction)) {
    case LLVMGetElementPtr:
    case LLVMAddrSpaceCast:
    case LLVMPHI:
    case LLVMSelect:
    case LLVMFreeze:
    case LLVMAlloca: return true;
    case LLVMCall: return primitive_of(instruction) != PRIMITIVE_NONE;
    case LLVMLoad:
        if (!ir_is(instruction, LLVMPointerTypeKind) ||
            !find_in_arguments(c, instruction, &(unsigned){0}, &offset))
            return false;
        g_array_append_val(offsets, offset);
        return true;
    default: return false;
    }
}

/* Without any of these, what another block or the host does to a buffer meanwhile is a race. */
static bool may_synchronise(LLVMValueRef instruction)
{
    if (ir_address(instruction) && !is_block_memory(ir_address(instruction)))
        return ir_is_volatile(instruction) ||
               (ir_is_atomic(instruction) &&
                (LLVMGetFirstUse(instruction) || !LLVMIsAAtomicRMWInst(instruction) ||
                 LLVMGetOrdering(instruction) > LLVMAtomicOrderingMonotonic));
    enum primitive primitive = primitive_of(instruction);
    return LLVMIsAFenceInst(instruction) || primitive == PRIMITIVE_grid_wait ||
           primitive == PRIMITIVE_await_children || ir_calls_definition(instruction);
}

bool kernel_may_synchronise(const struct compilation *c)
{
    EACH_INSTRUCTION_OF (instruction, c->unit.kernel)
        if (may_synchronise(instruction))
            return true;
    return false;
}

bool claim_arguments(struct compilation *c)
{
    if (!c->facts.disjoint || kernel_may_synchronise(c))
        return false;
    g_autoptr(GArray) offsets = g_array_new(false, false, sizeof(uint32_t));
    EACH_INSTRUCTION_OF (instruction, c->unit.kernel)
        if (!is_accounted_for(c, instruction, offsets))
            return false;
    for (unsigned i = 0; i < offsets->len; i++)
        g_hash_table_add(c->pointer_offsets, ir_int32(g_array_index(offsets, uint32_t, i)));
    c->result.flags |= ABI_CLAIMS_POINTERS;
    return true;
}
