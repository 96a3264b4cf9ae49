/* The pass "inline" inlines every call, even against `__noinline__`, as the vectoriser works on one function.
 * Local variables then become SSA values.
 *
 *     kernel() { leaf(p); recur(p); }     =>     kernel() { *p = 1; recur(p); }
 *
 * Recursion cannot be inlined, and a call tree that would grow without bound should not be; such kernels keep
 * those calls and run on fibers. This file only chooses: LLVM's always-inline does the work.
 *
 * Needs: only direct calls, the device library linked, and all that depends on a function's own flags
 * done. */
#include "compiler/passes/passes.h"

enum { MAX_INLINED_INSTRUCTIONS = 1000000 };

struct callee {
    uint64_t size; /* once its own calls are inlined */
    bool open;     /* its calls are being measured */
};

static uint64_t measure(struct unit *unit, GHashTable *callees, LLVMValueRef function)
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
            self->size += known ? known->size : measure(unit, callees, target);
        }
    }
    self->open = false;
    if (recursive || ir_get_attribute(function, LLVMAttributeFunctionIndex, STAYS_OUT_OF_LINE) ||
        self->size > MAX_INLINED_INSTRUCTIONS) {
        ir_remove_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
        self->size = 1;
    } else if (function != unit->kernel) {
        ir_add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
    }
    return self->size;
}

void choose_inlined_calls(struct unit *unit)
{
    g_autoptr(GHashTable) callees = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    measure(unit, callees, unit->kernel);
}

static void promote_locals(struct unit *unit)
{
    widen_punned_locals(unit->module);
    unit_optimise(unit, "function(sroa)");
    trap_null_stores(unit->module, build_trap);
}

void inline_calls(struct unit *unit)
{
    choose_inlined_calls(unit);
    /* No CSE yet: a product that may be fused must not be merged with an equal one that may not. */
    promote_locals(unit);
    unit_optimise(unit,
                  "function(lower-expect,lower-constant-intrinsics,simplifycfg),always-inline,globaldce");
    promote_locals(unit);
    unit_optimise(unit, "function(simplifycfg),globaldce");
}
