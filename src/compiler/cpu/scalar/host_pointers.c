/* The pass "host-pointers" makes a kernel fault where it follows an ordinary host pointer, as it would on a
 * card.
 *
 * The launch says which of the arguments' pointers the device cannot reach. A correct kernel may still be
 * given one: it may never follow it, or may add an offset that leads back into an allocation. So each access
 * through such a pointer asks the runtime first, if it lands near enough to be in no allocation:
 *
 *     x = p[i]     =>     if (|&p[i] - p| < ABI_HOST_POINTER_REACH) check_address(&p[i]); x = p[i]
 *
 * The runtime cannot tell which words of a struct are pointers, so the pass also lists those that are
 * followed.
 *
 * Needs: optimised code, in which an address can be traced to the arguments. */
#include "compiler/core/source.h"
#include "compiler/cpu/scalar/scalar.h"

#include <string.h>

enum { MAX_ORIGINS = 8 };

/* A pointer among the arguments. */
struct origin {
    unsigned parameter;
    uint32_t offset; /* in the packed arguments */
};

/* Fails if the address may come from anywhere else. */
static bool find_origins(const struct compilation *c, LLVMValueRef address, GArray *origins)
{
    g_autoptr(GPtrArray) objects = ir_base_objects(address, MAX_ORIGINS);
    for (unsigned i = 0; i < objects->len; i++) {
        LLVMValueRef object = objects->pdata[i];
        struct origin origin = {0};
        if (LLVMIsAConstantPointerNull(object) || is_struct_argument(object))
            continue;
        if (!find_in_arguments(c, object, &origin.parameter, &origin.offset))
            return false;
        g_array_append_val(origins, origin);
    }
    return true;
}

static LLVMValueRef build_origin(const struct compilation *c, LLVMBuilderRef builder, struct origin origin)
{
    LLVMValueRef parameter = LLVMGetParam(c->unit.kernel, origin.parameter);
    if (!is_struct_argument(parameter))
        return parameter;
    uint32_t within = origin.offset - g_array_index(c->parameter_offsets, uint32_t, origin.parameter);
    return ir_load(builder, ir_pointer(), ir_offset(builder, parameter, ir_int64(within)), 1);
}

static char *describe(const struct compilation *c, LLVMValueRef access, struct origin origin)
{
    LLVMValueRef parameter = LLVMGetParam(c->unit.kernel, origin.parameter);
    g_autofree char *place = source_place(access), *kernel = source_name(c->unit.kernel);
    g_autofree char *name = g_strndup(ir_name(parameter), strcspn(ir_name(parameter), "."));
    g_autofree char *aside = *name ? g_strdup_printf(" (%s)", name) : g_strdup("");
    return g_strdup_printf("%s: %s follows %sargument %u%s", place, kernel,
                           is_struct_argument(parameter) ? "a pointer in " : "", origin.parameter + 1, aside);
}

static void guard(const struct compilation *c, LLVMValueRef access, LLVMValueRef address,
                  struct origin origin)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    ir_before(builder, access);
    address = LLVMBuildPointerCast(builder, address, ir_pointer(), "");
    LLVMValueRef distance = LLVMBuildSub(
        builder, LLVMBuildPtrToInt(builder, address, ir_int(64), ""),
        LLVMBuildPtrToInt(builder, build_origin(c, builder, origin), ir_int(64), ""), "distance");
    LLVMValueRef shifted = LLVMBuildAdd(builder, distance, ir_int64(ABI_HOST_POINTER_REACH), "");
    LLVMValueRef is_near =
        LLVMBuildICmp(builder, LLVMIntULT, shifted, ir_int64(INT64_C(2) * ABI_HOST_POINTER_REACH), "");
    ir_insert_if_then(builder, is_near, access, "near");
    g_autofree char *text = describe(c, access, origin);
    primitive_call(builder, PRIMITIVE_check_address, ir_void(),
                   VALUES(address, LLVMBuildGlobalString(builder, text, "heddle.access")));
    LLVMBuildBr(builder, LLVMGetInstructionParent(access));
}

static void visit_address(struct compilation *c, LLVMValueRef access, LLVMValueRef address)
{
    g_autoptr(GArray) origins = g_array_new(false, false, sizeof(struct origin));
    if (!find_origins(c, address, origins))
        return;
    for (unsigned i = 0; i < origins->len; i++) {
        struct origin origin = g_array_index(origins, struct origin, i);
        if (is_struct_argument(LLVMGetParam(c->unit.kernel, origin.parameter)))
            g_hash_table_add(c->pointer_offsets, ir_int32(origin.offset));
        if (c->facts.host_pointers & abi_host_pointer_bit(origin.offset))
            guard(c, access, address, origin);
    }
}

void guard_host_pointers(struct compilation *c)
{
    g_autoptr(GPtrArray) accesses = g_ptr_array_new();
    EACH_INSTRUCTION_OF (access, c->unit.kernel)
        if (ir_address(access) || LLVMIsAMemIntrinsic(access))
            g_ptr_array_add(accesses, access);
    for (unsigned i = 0; i < accesses->len; i++) {
        LLVMValueRef access = accesses->pdata[i];
        visit_address(c, access, ir_address(access) ? ir_address(access) : LLVMGetOperand(access, 0));
        if (LLVMIsAMemCpyInst(access) || LLVMIsAMemMoveInst(access))
            visit_address(c, access, LLVMGetOperand(access, 1));
    }
}
