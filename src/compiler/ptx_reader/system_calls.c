/* The functions that a card's driver supplies to a module that declares them. Each is a primitive here. */
#include "compiler/core/nvvm.h"
#include "compiler/ptx_reader/module.h"

#include <string.h>

static LLVMValueRef get_pointer(LLVMBuilderRef builder, LLVMValueRef function, unsigned index)
{
    return LLVMBuildIntToPtr(builder, LLVMGetParam(function, index), ir_pointer(), "");
}

/* Each returns the function's result, or NULL. */
typedef LLVMValueRef build_function(LLVMBuilderRef builder, LLVMValueRef function);

static LLVMValueRef build_print(LLVMBuilderRef builder, LLVMValueRef function)
{
    return primitive_call(builder, PRIMITIVE_print, ir_int(32),
                          VALUES(get_pointer(builder, function, 0), get_pointer(builder, function, 1)));
}

static LLVMValueRef build_allocate(LLVMBuilderRef builder, LLVMValueRef function)
{
    LLVMValueRef memory =
        primitive_call(builder, PRIMITIVE_allocate, ir_pointer(), VALUES(LLVMGetParam(function, 0)));
    return LLVMBuildPtrToInt(builder, memory, ir_int(64), "");
}

static LLVMValueRef build_release(LLVMBuilderRef builder, LLVMValueRef function)
{
    primitive_call(builder, PRIMITIVE_release, ir_void(), VALUES(get_pointer(builder, function, 0)));
    return NULL;
}

static LLVMValueRef build_failed_assertion(LLVMBuilderRef builder, LLVMValueRef function)
{
    enum { PLACE = 4, AXES = 3 };
    LLVMValueRef arguments[PLACE + 2 * AXES] = {get_pointer(builder, function, 0),
                                                get_pointer(builder, function, 1), LLVMGetParam(function, 2),
                                                get_pointer(builder, function, 3)};
    for (unsigned axis = 0; axis < AXES; axis++) {
        arguments[PLACE + axis] = primitive_index(builder, PRIMITIVE_block_x + axis);
        arguments[PLACE + AXES + axis] = primitive_index(builder, PRIMITIVE_thread_x + axis);
    }
    primitive_call(builder, PRIMITIVE_fail_assertion, ir_void(), arguments, G_N_ELEMENTS(arguments));
    return NULL;
}

static void define_system_call(struct ptx_module *m, const char *name, LLVMTypeRef type,
                               build_function *build)
{
    const struct symbol *symbol = g_hash_table_lookup(m->globals, name);
    if (!symbol || symbol->kind != SYMBOL_FUNCTION || symbol->signature->is_kernel)
        return;
    LLVMValueRef function = symbol->value;
    g_autofree char *own = g_strconcat("system.", name, NULL); /* so that no pass takes it for C's */
    LLVMSetValueName2(function, own, strlen(own));
    if (!LLVMIsDeclaration(function))
        return;
    if (LLVMGlobalGetValueType(function) != type) {
        lexer_fail(&m->lexer, symbol->signature->at,
                   "the system call %s has other parameters or another result", name);
        return;
    }
    g_auto(LLVMBuilderRef) builder = ir_builder();
    LLVMPositionBuilderAtEnd(builder, ir_append_block(function, ""));
    LLVMBuildRet(builder, build(builder, function));
    LLVMSetLinkage(function, LLVMInternalLinkage);
    ir_add_attribute(function, LLVMAttributeFunctionIndex, FROM_PTX, 0);
}

void define_system_calls(struct ptx_module *m)
{
    LLVMTypeRef word = ir_int(32), wide = ir_int(64);
    define_system_call(m, "vprintf", LLVMFunctionType(word, TYPES(wide, wide), false), build_print);
    define_system_call(m, "malloc", LLVMFunctionType(wide, TYPES(wide), false), build_allocate);
    define_system_call(m, "free", LLVMFunctionType(ir_void(), TYPES(wide), false), build_release);
    define_system_call(m, "__assertfail",
                       LLVMFunctionType(ir_void(), TYPES(wide, wide, word, wide, wide), false),
                       build_failed_assertion);
}
