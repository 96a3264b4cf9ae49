/* The pass "variables" gives shared memory and the image's variables their addresses, so that cached code
 * holds no data of its own. Shared variables lie one after another, each on a cache line, and dynamic shared
 * memory follows them.
 *
 *     __shared__ char flag;                    shared()
 *     __shared__ int tile[4];           =>     shared() + 64
 *     extern __shared__ int dynamic[];         shared() + 1024
 *     __device__ int total;                    variable(0)
 *
 * With the layout known, it also lowers __isShared and the conversions between generic and shared addresses.
 *
 * Needs: optimised code, as LLVM no longer sees distinct objects afterwards. No later pass may add a shared
 * variable. */
#include "compiler/cpu/scalar/scalar.h"

struct placement {
    struct compilation *c;
    GHashTable *offsets;
};

static void lay_out_shared_memory(struct placement *p)
{
    struct compilation *c = p->c;
    for (int dynamic = 0; dynamic < 2; dynamic++)
        EACH_GLOBAL (global, c->unit.module) {
            if (!ir_in_section(global, SHARED_SECTION) || (ir_variable_size(global) == 0) != dynamic)
                continue;
            uint64_t alignment = dynamic ? ABI_SCRATCH_ALIGNMENT : MAX(CACHE_LINE, LLVMGetAlignment(global));
            c->shared_bytes = ir_round_up(c->shared_bytes, alignment);
            g_hash_table_insert(p->offsets, global, ir_int64((int64_t)c->shared_bytes));
            c->result.flags |= ABI_USES_SHARED;
            c->result.shared_slack = c->shared_bytes; /* a card may put the earlier ones last */
            c->shared_bytes += ir_variable_size(global);
        }
    if (c->declared_shared_bytes > c->shared_bytes) /* and keep those that were optimised away */
        c->result.shared_slack += c->declared_shared_bytes - c->shared_bytes;
}

static LLVMValueRef shared_memory(LLVMBuilderRef builder)
{
    return primitive_call(builder, PRIMITIVE_shared, ir_pointer(), NULL, 0);
}

static LLVMValueRef make_address(LLVMBuilderRef builder, LLVMValueRef global, void *data)
{
    struct placement *p = data;
    if (ir_in_section(global, SHARED_SECTION))
        return ir_offset(builder, shared_memory(builder), g_hash_table_lookup(p->offsets, global));
    unsigned index = 0;
    if (g_ptr_array_find_with_equal_func(p->c->variables, ir_name(global), g_str_equal, &index))
        return primitive_call(builder, PRIMITIVE_variable, ir_pointer(), VALUES(ir_int32(index)));
    if (LLVMIsDeclaration(global))
        unit_fail(&p->c->unit, "the variable %s is not defined", ir_name(global));
    return NULL;
}

static LLVMValueRef offset_in_shared(LLVMBuilderRef builder, LLVMValueRef pointer)
{
    return LLVMBuildPtrDiff2(builder, ir_int(8), pointer, shared_memory(builder), "");
}

static LLVMValueRef points_to_shared(struct compilation *c, LLVMBuilderRef builder, LLVMValueRef pointer)
{
    if (primitive_of(ir_base_object(pointer) ? ir_base_object(pointer) : pointer) == PRIMITIVE_shared)
        return ir_int32(1);
    LLVMValueRef dynamic =
        LLVMBuildZExt(builder, primitive_index(builder, PRIMITIVE_dynamic_shared_bytes), ir_int(64), "");
    LLVMValueRef size = LLVMBuildAdd(builder, dynamic, ir_int64((int64_t)c->shared_bytes), "");
    return LLVMBuildZExt(builder,
                         LLVMBuildICmp(builder, LLVMIntULT, offset_in_shared(builder, pointer), size, ""),
                         ir_int(32), "");
}

static LLVMValueRef lower_primitive(struct compilation *c, LLVMBuilderRef builder, LLVMValueRef call)
{
    ir_before(builder, call);
    switch (primitive_of(call)) {
    case PRIMITIVE_is_shared: return points_to_shared(c, builder, LLVMGetOperand(call, 0));
    case PRIMITIVE_shared_offset:
        return LLVMBuildTrunc(builder, offset_in_shared(builder, LLVMGetOperand(call, 0)), ir_int(32), "");
    case PRIMITIVE_shared_address: return ir_offset(builder, shared_memory(builder), LLVMGetOperand(call, 0));
    default: return NULL;
    }
}

static bool needs_shared_layout(LLVMValueRef instruction)
{
    enum primitive primitive = primitive_of(instruction);
    return primitive == PRIMITIVE_is_shared || primitive == PRIMITIVE_shared_offset ||
           primitive == PRIMITIVE_shared_address;
}

void place_variables(struct compilation *c)
{
    unit_forbid(&c->unit, needs_shared_layout, "test or conversion of a shared address");
    g_autoptr(GHashTable) offsets = g_hash_table_new(NULL, NULL);
    struct placement p = {c, offsets};
    lay_out_shared_memory(&p);
    g_auto(LLVMBuilderRef) builder = ir_builder();
    bool lowered = false;
    EACH_FUNCTION (function, c->unit.module) {
        ir_replace_globals(function, make_address, &p);
        EACH_INSTRUCTION_OF (call, function) {
            LLVMValueRef value = lower_primitive(c, builder, call);
            lowered |= value != NULL;
            if (value)
                ir_replace(call, value);
        }
    }
    unit_optimise(&c->unit, "function(early-cse),globaldce");
    if (lowered)
        unit_optimise(&c->unit, "function(instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm),"
                                "instcombine<no-verify-fixpoint>,simplifycfg)");
}
