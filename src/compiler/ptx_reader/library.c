/* Calls the instructions that are written in C. A function there is named for its instruction, less the
 * modifiers that make no difference on a CPU, and has a parameter for each register or address. A pointer
 * stands for a result, unless its operand is in brackets. */
#include "compiler/ptx_reader/emitter.h"

enum { MAX_PARAMETERS = MAX_OPERANDS * MAX_TERMS };

LLVMValueRef call_library(struct emitter *e, const char *name, LLVMValueRef *arguments, unsigned count)
{
    return ir_call(e->builder, reader_library_function(e->routine->reader, name, count), arguments, count);
}

LLVMValueRef read_special_register(struct emitter *e, const char *name)
{
    bool exists = *name == '%' && reader_library_function(e->routine->reader, name, 0);
    return exists ? call_library(e, name, NULL, 0) : NULL;
}

static char *take_name(struct emitter *e)
{
    take_all_of(e, "aligned cta relaxed acquire release");
    GString *name = g_string_new(e->statement->opcode);
    for (unsigned i = 0; i < e->statement->modifier_count; i++)
        if (!(e->taken >> i & 1))
            g_string_append_printf(name, ".%s", e->statement->modifiers[i]);
    e->taken = ~0U;
    return g_string_free(name, false);
}

static unsigned count_parameters(const struct emitter *e)
{
    unsigned count = 0;
    for (unsigned i = 0; i < e->operand_count; i++)
        count += e->operands[i].form == OPERAND_SUM ? 1 : e->operands[i].count;
    return count;
}

static LLVMValueRef get_argument(struct emitter *e, const struct term *term, LLVMTypeRef type)
{
    if (type == ir_pointer()) {
        LLVMValueRef result = ir_local(e->routine->function, ir_int(64), "result");
        LLVMBuildStore(e->builder, ir_int64(0), result);
        return result;
    }
    unsigned bits = (unsigned)LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(e->routine->module), type);
    struct type as = {bits == 1 ? TYPE_PREDICATE : type == ir_int(bits) ? TYPE_BITS : TYPE_REAL, bits, 1};
    return resize(e, get_term(e, term, as), type, false);
}

void emit_library(struct emitter *e)
{
    e->taken = 0;
    enum space space = take_space(e);
    g_autofree char *name = take_name(e);
    unsigned count = 0;
    LLVMValueRef function = reader_library_function(e->routine->reader, name, count_parameters(e));
    if (!function) {
        emitter_fail(e, "this form of %s is not supported", e->statement->opcode);
        return;
    }
    LLVMValueRef arguments[MAX_PARAMETERS];
    const struct term *results[MAX_PARAMETERS] = {0};
    for (unsigned i = 0; i < e->operand_count; i++) {
        const struct operand *operand = use_operand(e, i);
        if (operand->form == OPERAND_TEXEL)
            emitter_fail(e, "operand %u cannot be a texel", i + 1);
        for (unsigned j = 0; j < (operand->form == OPERAND_SUM ? 1 : operand->count); j++, count++) {
            LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(function, count));
            arguments[count] = operand->form == OPERAND_SUM ? resize(e, get_address(e, i, space), type, false)
                                                            : get_argument(e, &operand->terms[j], type);
            results[count] = operand->form != OPERAND_SUM && type == ir_pointer() ? &operand->terms[j] : NULL;
        }
    }
    ir_call(e->builder, function, arguments, count);
    for (unsigned i = 0; i < count; i++)
        if (results[i])
            set_term(e, results[i], WORD, LLVMBuildLoad2(e->builder, ir_int(64), arguments[i], ""));
}
