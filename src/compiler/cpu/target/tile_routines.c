/* The pass "tile-routines" links the routines that the pass "tiles" calls, for the machine's registers. They
 * are SIMD code already, so they come after the executor's passes.
 *
 *     declare void @__heddle_multiply_batch(...)     =>     define internal void
 * @__heddle_multiply_batch_8(...) */
#include "compiler/cpu/target/target.h"

bool is_tile_routine(LLVMValueRef value)
{
    return primitive_of(value) == PRIMITIVE_multiply_batch || primitive_of(value) == PRIMITIVE_load_batch;
}

void link_tile_routines(struct compilation *c)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    EACH_FUNCTION (function, c->unit.module) {
        enum primitive primitive = primitive_named(ir_name(function));
        if (primitive != PRIMITIVE_multiply_batch && primitive != PRIMITIVE_load_batch)
            continue;
        char *name = g_strdup_printf("%s_%u", ir_name(function), c->machine.lanes);
        LLVMSetValueName2(function, name, strlen(name));
        g_ptr_array_add(names, name);
    }
    if (names->len == 0)
        return;
    link_library(&c->unit, "device-simd.bc");
    for (unsigned i = 0; i < names->len && !c->unit.error; i++)
        LLVMSetLinkage(LLVMGetNamedFunction(c->unit.module, names->pdata[i]), LLVMInternalLinkage);
    machine_adopt(&c->machine, c->unit.module);
}
