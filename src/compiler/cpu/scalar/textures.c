/* The pass "textures" builds what the launch knows of all textures into the code that samples them, so that
 * the tests of the format and the modes fold away. It also tells LLVM that a texture's description never
 * changes. If every texture has trait 1, and none has 2 or 4:
 *
 *     description = open_texture(object);                description = (const void *)object;
 *     traits = texture_traits(description->traits);  =>  traits = description->traits & ~7 | 1;
 *
 * Neither primitive is left.
 *
 * Needs: the device library linked and inlined, and the optimiser still to come. */
#include "compiler/cpu/scalar/scalar.h"

static void mark_invariant(LLVMValueRef pointer)
{
    EACH_USE (use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsALoadInst(user))
            ir_set_metadata(user, "invariant.load", ir_empty_node());
        else if (LLVMIsAGetElementPtrInst(user))
            mark_invariant(user);
    }
}

static LLVMValueRef narrow_traits(const struct abi_facts *facts, LLVMBuilderRef builder, LLVMValueRef traits)
{
    traits = LLVMBuildAnd(builder, traits, ir_int32(~(facts->textures.never | facts->textures.always)), "");
    return LLVMBuildOr(builder, traits, ir_int32(facts->textures.always), "traits");
}

/* The facts cover the textures that there are when a block starts. One that is made later can reach the block
 * only through memory, and only if it synchronises. */
static bool may_meet_new_texture(const struct compilation *c)
{
    EACH_FUNCTION (function, c->unit.module)
        EACH_INSTRUCTION_OF (call, function)
            if (primitive_of(call) == PRIMITIVE_open_texture && !reads_argument(LLVMGetOperand(call, 0)) &&
                !(function == c->unit.kernel && LLVMIsAArgument(LLVMGetOperand(call, 0))))
                return kernel_may_synchronise(c);
    return false;
}

void specialise_textures(struct compilation *c)
{
    if (may_meet_new_texture(c))
        c->facts.textures = (struct abi_textures){0};
    g_auto(LLVMBuilderRef) builder = ir_builder();
    EACH_FUNCTION (function, c->unit.module)
        EACH_INSTRUCTION_OF (call, function) {
            enum primitive primitive = primitive_of(call);
            if (primitive == PRIMITIVE_open_texture) {
                ir_before(builder, call);
                mark_invariant(call);
                ir_replace(call,
                           LLVMBuildIntToPtr(builder, LLVMGetOperand(call, 0), ir_pointer(), "texture"));
            } else if (primitive == PRIMITIVE_texture_traits) {
                ir_before(builder, call);
                ir_replace(call, narrow_traits(&c->facts, builder, LLVMGetOperand(call, 0)));
                c->result.flags |= ABI_SAMPLES;
            }
        }
}
