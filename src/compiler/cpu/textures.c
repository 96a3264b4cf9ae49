/* Builds what the launch knows of its textures into the code that samples them, and tells LLVM that a
 * texture's description never changes. Needs: calls inlined. */
#include "compiler/cpu/compilation.h"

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

void specialise_textures(struct compilation *c)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    EACH_FUNCTION (function, c->module)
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
