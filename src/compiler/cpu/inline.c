/* Inlines every call, as the vectoriser works on one function. Recursion cannot be inlined, and a call tree
 * that would grow without bound should not be; such kernels keep their calls and run on fibers. */
#include "compiler/cpu/compilation.h"
#include "compiler/nulls.h"
#include "compiler/puns.h"

enum { MAX_INLINED_INSTRUCTIONS = 1000000 };

struct callee {
    uint64_t size; /* once its own calls are inlined */
    bool open;     /* its calls are being measured */
};

static uint64_t measure(struct compilation *c, GHashTable *callees, LLVMValueRef function)
{
    struct callee *self = g_new0(struct callee, 1);
    g_hash_table_insert(callees, function, self);
    ir_remove_attribute(function, LLVMAttributeFunctionIndex, "noinline");
    ir_remove_attribute(function, LLVMAttributeFunctionIndex, "optnone");
    bool recursive = false;
    self->open = true;
    EACH_INSTRUCTION_OF (instruction, function) {
        LLVMValueRef target = ir_callee(instruction);
        const struct callee *known = target ? g_hash_table_lookup(callees, target) : NULL;
        if (!target || LLVMIsDeclaration(target)) {
            self->size++;
        } else if (known && known->open) {
            recursive = true;
        } else {
            ir_remove_attribute(instruction, LLVMAttributeFunctionIndex, "noinline");
            self->size += known ? known->size : measure(c, callees, target);
        }
    }
    self->open = false;
    if (recursive || (function_is_bulk(function) && !c->wants_probes) ||
        self->size > MAX_INLINED_INSTRUCTIONS) {
        ir_remove_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
        self->size = 1;
    } else if (function != c->kernel) {
        ir_add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
    }
    return self->size;
}

void choose_inlined_calls(struct compilation *c)
{
    g_autoptr(GHashTable) callees = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    measure(c, callees, c->kernel);
}

static void promote_locals(struct compilation *c)
{
    widen_punned_locals(c->module);
    compilation_optimise(c, "function(sroa)");
    trap_null_stores(c->module, build_trap);
}

void inline_calls(struct compilation *c)
{
    choose_inlined_calls(c);
    /* Nothing is merged yet: a product that may be fused must not become one with its twin that may not. */
    promote_locals(c);
    compilation_optimise(
        c, "function(lower-expect,lower-constant-intrinsics,simplifycfg),always-inline,globaldce");
    promote_locals(c);
    compilation_optimise(c, "function(simplifycfg),globaldce");
}
