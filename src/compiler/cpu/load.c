/* An image may hold thousands of functions. Only the bodies of those that the kernel reaches are read; the
 * pass "isolate" then removes the others. */
#include "compiler/cpu/load.h"

#include "common/image.h"

#include <llvm-c/BitReader.h>

/* The C API has no call that reads a body, but running no passes over a function does it. */
static void read_reachable(LLVMPassManagerRef no_passes, LLVMValueRef root)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    for (g_ptr_array_add(pending, root); pending->len > 0;) {
        LLVMValueRef user = g_ptr_array_steal_index(pending, pending->len - 1);
        if (LLVMIsAFunction(user) && !LLVMIsDeclaration(user)) {
            LLVMRunFunctionPassManager(no_passes, user);
            EACH_INSTRUCTION_OF (instruction, user)
                g_ptr_array_add(pending, instruction);
        }
        EACH_OPERAND (i, user)
            if (LLVMIsAConstant(LLVMGetOperand(user, i)) && g_hash_table_add(seen, LLVMGetOperand(user, i)))
                g_ptr_array_add(pending, LLVMGetOperand(user, i));
    }
}

/* Which functions an indirect call may reach is known only from all the bodies. */
static void read_code(struct unit *unit, const struct image *image, const char *name, bool calls_indirectly)
{
    LLVMMemoryBufferRef bitcode =
        LLVMCreateMemoryBufferWithMemoryRange(image->bitcode, image->bitcode_size, name, false);
    if ((calls_indirectly ? LLVMParseBitcodeInContext2
                          : LLVMGetBitcodeModuleInContext2)(ir_context(), bitcode, &unit->module))
        return;
    unit->kernel = LLVMGetNamedFunction(unit->module, name);
    if (calls_indirectly || !unit->kernel)
        return;
    LLVMPassManagerRef no_passes = LLVMCreateFunctionPassManagerForModule(unit->module);
    read_reachable(no_passes, unit->kernel);
    LLVMDisposePassManager(no_passes);
}

void load_kernel(struct compilation *c, const void *bytes, size_t size, const char *name)
{
    gint64 start = g_get_monotonic_time();
    struct image image;
    const char *problem = image_open(&image, bytes, size);
    const struct image_kernel *kernel = problem ? NULL : image_find_kernel(&image, name);
    if (!kernel) {
        unit_fail(&c->unit, "cannot use its image: %s", problem ? problem : "it has no such kernel");
        return;
    }
    struct image_fingerprint fingerprint = image_fingerprint(&image, kernel);
    c->result.lines = fingerprint.lines;
    c->architecture = image.header->architecture;
    c->declared_shared_bytes = kernel->shared_bytes;
    for (size_t i = 0; i < image.variable_count; i++)
        g_ptr_array_add(c->variables, g_strdup(image.strings + image.variables[i].name));
    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        g_array_append_vals(c->parameter_offsets, &image.parameters[kernel->first_parameter + i].offset, 1);
    if (image_is_intact(&image))
        read_code(&c->unit, &image, name, fingerprint.flags & IMAGE_CALLS_INDIRECTLY);
    if (!c->unit.kernel)
        unit_fail(&c->unit, "cannot use its image: it is damaged");
    log_time_since(start, "load");
}
