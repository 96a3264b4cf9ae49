/* Builds the launch's facts into the kernel, and optimises it while it is still one thread's code.
 *
 * The pipeline is LLVM's usual one less what would hurt the vectoriser: jump threading and partial unrolling
 * multiply divergent paths, widened induction variables halve the lanes in a register, and idiom recognition
 * turns loops into calls. */
#include "compiler/cpu/compilation.h"

#define COMBINE "instcombine<no-verify-fixpoint>"
#define UNROLL "loop-unroll<O3;no-partial;no-runtime;no-peeling;no-upperbound>"

enum { MAX_EXPANDED_BYTES = 256 };

static LLVMValueRef known_index(const struct abi_facts *facts, enum primitive primitive)
{
    for (unsigned axis = 0; axis < 3; axis++) {
        if (primitive == PRIMITIVE_block_dim_x + axis && facts->block[axis] != 0)
            return ir_int32(facts->block[axis]);
        if (primitive == PRIMITIVE_thread_x + axis && facts->block[axis] == 1)
            return ir_int32(0);
    }
    return NULL;
}

/* The least number that the primitive never returns in this launch, or 0. Knowing that a thread's place in
 * the grid is never negative turns signed divisions into shifts. */
static uint32_t index_bound(const struct abi_facts *facts, enum primitive primitive)
{
    switch (primitive) {
    case PRIMITIVE_thread_x:
    case PRIMITIVE_thread_y:
    case PRIMITIVE_thread_z: return facts->block[primitive - PRIMITIVE_thread_x];
    case PRIMITIVE_block_x: return facts->block[0] ? INT32_MAX / facts->block[0] : 0;
    case PRIMITIVE_block_y:
    case PRIMITIVE_block_z: return UINT16_MAX;
    default: return 0;
    }
}

static void bound_index(const struct abi_facts *facts, LLVMValueRef call)
{
    uint32_t bound = index_bound(facts, primitive_of(call));
    LLVMMetadataRef range[] = {LLVMValueAsMetadata(ir_int32(0)), LLVMValueAsMetadata(ir_int32(bound))};
    if (bound)
        ir_set_metadata(call, "range",
                        LLVMMetadataAsValue(ir_context(), LLVMMDNodeInContext2(ir_context(), range, 2)));
}

/* Copying a small struct, such as a float4, becomes loads and stores of words, which the vectoriser can
 * follow. */
static void expand_small_copy(LLVMBuilderRef builder, LLVMValueRef call)
{
    bool fills = ir_calls(call, "llvm.memset");
    LLVMValueRef length = LLVMIsAConstantInt(LLVMGetOperand(call, 2));
    if (!length || LLVMConstIntGetZExtValue(length) > MAX_EXPANDED_BYTES)
        return;
    unsigned bytes = (unsigned)LLVMConstIntGetZExtValue(length), unit = bytes % 4 == 0 ? 4 : 2 - (bytes % 2);
    unsigned alignment =
        MIN(unit, MIN(ir_argument_alignment(call, 0), fills ? unit : ir_argument_alignment(call, 1)));
    LLVMTypeRef word = ir_int(8 * unit);
    LLVMValueRef source = LLVMGetOperand(call, 1), words[MAX_EXPANDED_BYTES];
    ir_before(builder, call);
    for (unsigned at = 0; at < bytes; at += unit)
        words[at] = fills ? ir_repeat_byte(builder, source, word)
                          : ir_load(builder, word, ir_offset(builder, source, ir_int64(at)), alignment);
    for (unsigned at = 0; at < bytes; at += unit)
        ir_store(builder, words[at], ir_offset(builder, LLVMGetOperand(call, 0), ir_int64(at)), alignment);
    LLVMInstructionEraseFromParent(call);
}

static void expand_small_copies(struct compilation *c)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    EACH_INSTRUCTION_OF (call, c->kernel)
        if (LLVMIsAMemIntrinsic(call))
            expand_small_copy(builder, call);
}

static bool is_struct_argument(const struct compilation *c, LLVMValueRef value)
{
    for (unsigned i = 0; i < LLVMCountParams(c->kernel); i++)
        if (value == LLVMGetParam(c->kernel, i))
            return ir_get_attribute(c->kernel, i + 1, "dereferenceable") != NULL;
    return false;
}

/* The launch vouches for the arguments, but not for pointers that the kernel finds in memory. And other
 * blocks may write to a buffer too, which matters once there is any means of waiting for them. */
bool kernel_owns_arguments(const struct compilation *c)
{
    EACH_INSTRUCTION_OF (instruction, c->kernel) {
        bool finds_pointer = ir_is(instruction, LLVMPointerTypeKind) && ir_address(instruction) &&
                             !is_struct_argument(c, ir_base_object(ir_address(instruction)));
        if (finds_pointer || LLVMIsAIntToPtrInst(instruction) || LLVMIsAFenceInst(instruction) ||
            ir_is_volatile(instruction) || primitive_of(instruction) == PRIMITIVE_grid_wait ||
            primitive_of(instruction) == PRIMITIVE_await_children ||
            (ir_callee(instruction) && !LLVMIsDeclaration(ir_callee(instruction))))
            return false;
    }
    return c->facts.disjoint;
}

static bool threads_communicate(const struct compilation *c)
{
    EACH_INSTRUCTION_OF (instruction, c->kernel)
        if (primitive_kind(instruction) == KIND_BLOCK || primitive_kind(instruction) == KIND_WARP ||
            (ir_is_atomic(instruction) && LLVMGetFirstUse(instruction)))
            return true;
    return false;
}

void simplify_and_unroll(struct compilation *c)
{
    compilation_optimise(
        c, "function(early-cse," COMBINE ",simplifycfg,correlated-propagation,"
           "loop-mssa(loop-instsimplify,loop-simplifycfg,licm,loop-rotate,licm),simplifycfg," COMBINE
           "," UNROLL ",sroa," COMBINE ",simplifycfg," UNROLL ",sroa)");
}

void specialise(struct compilation *c)
{
    EACH_FUNCTION (function, c->module)
        EACH_INSTRUCTION_OF (instruction, function) {
            LLVMValueRef known = known_index(&c->facts, primitive_of(instruction));
            if (known)
                ir_replace(instruction, known);
            else
                bound_index(&c->facts, instruction);
        }
    if (kernel_owns_arguments(c) && !threads_communicate(c))
        for (unsigned i = 0; i < LLVMCountParams(c->kernel); i++)
            if (ir_is(LLVMGetParam(c->kernel, i), LLVMPointerTypeKind))
                ir_add_attribute(c->kernel, i + 1, "noalias", 0);

    simplify_and_unroll(c);
    expand_small_copies(c);
    compilation_optimise(c, "function(sroa,gvn<no-pre>,sccp,correlated-propagation," COMBINE
                            ",dse,loop-mssa(licm),"
                            "adce,simplifycfg),globaldce");
    if (!c->runs_tasks) /* whose vectors are SIMD code already */
        compilation_optimise(c, "function(scalarizer<load-store>," COMBINE "),globaldce");
}
