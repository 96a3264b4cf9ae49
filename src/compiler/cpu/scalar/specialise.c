/* The pass "specialise" builds the launch's facts into the kernel, and optimises it while it is still one
 * thread's code. A known side of the block becomes a constant, and bounds the indices. Pointer parameters
 * become `noalias` if aliases.c proves it safe. For blocks of 64:
 *
 *     (blockIdx.x * blockDim.x + threadIdx.x) / 32     =>     (blockIdx.x * 64 + threadIdx.x) >> 5
 *
 * The pipeline is LLVM's usual one less what would hurt the vectoriser: jump threading and partial unrolling
 * multiply divergent paths, widened induction variables halve the lanes in a register, and idiom recognition
 * turns loops into calls. Small copies and the source's own vectors are taken apart into scalars.
 *
 * Needs: calls inlined, and all that fixes a result done: conversions, flushes and fusion. */
#include "compiler/cpu/scalar/scalar.h"

#define COMBINE "instcombine<no-verify-fixpoint>"
#define UNROLL "loop-unroll<O3;no-partial;no-runtime;no-peeling;no-upperbound>"

enum { MAX_EXPANDED_BYTES = 256, MAX_UNROLLED_BARRIERS = 100 };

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

/* The least number that the primitive never returns in this launch, or 0. Where a side of the block is known,
 * the runtime has checked that the grid is at most INT32_MAX threads long that way. Knowing that a thread's
 * place in the grid is never negative turns signed divisions into shifts. */
static uint32_t index_bound(const struct abi_facts *facts, enum primitive primitive)
{
    for (unsigned axis = 0; axis < 3; axis++) {
        if (primitive == PRIMITIVE_thread_x + axis)
            return facts->block[axis];
        if (primitive == PRIMITIVE_block_x + axis && facts->block[axis])
            return INT32_MAX / facts->block[axis];
    }
    return 0;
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
    EACH_INSTRUCTION_OF (call, c->unit.kernel)
        if (LLVMIsAMemIntrinsic(call))
            expand_small_copy(builder, call);
}

/* The kernel is still one thread's code, so `noalias` would also deny that its block's other threads write.
 */
static bool threads_communicate(const struct compilation *c)
{
    EACH_INSTRUCTION_OF (instruction, c->unit.kernel)
        if (primitive_kind(instruction) == KIND_BLOCK || primitive_kind(instruction) == KIND_WARP ||
            ir_is_volatile(instruction) || (ir_is_atomic(instruction) && LLVMGetFirstUse(instruction)))
            return true;
    return false;
}

void simplify_and_unroll(struct compilation *c)
{
    unit_optimise(&c->unit,
                  "function(early-cse," COMBINE ",simplifycfg,correlated-propagation,"
                  "loop-mssa(loop-instsimplify,loop-simplifycfg,licm,loop-rotate,licm),simplifycfg," COMBINE
                  "," UNROLL ",sroa," COMBINE ",simplifycfg," UNROLL ",sroa)");
}

static unsigned count_barriers_once_unrolled(const struct compilation *c)
{
    struct compilation trial = *c;
    unit_clone(&trial.unit, c->unit.module);
    simplify_and_unroll(&trial);
    unsigned count = 0;
    EACH_INSTRUCTION_OF (instruction, trial.unit.kernel)
        count += primitive_kind(instruction) == KIND_BLOCK;
    LLVMDisposeModule(trial.unit.module);
    return count;
}

/* To LLVM a barrier is one cheap call, but each will be a loop over gangs, or a state of a machine. A scan of
 * the block, in a loop over a thread's items, would make hundreds, and take a minute to compile. Then only
 * the innermost loops with barriers are unrolled, as it is their counters that decide the threads' addresses.
 */
static void restrain_unrolling(struct compilation *c)
{
    g_autoptr(Cfg) cfg = cfg_new(c->unit.kernel, NULL);
    g_autoptr(GPtrArray) outer_loops = g_ptr_array_new();
    EACH_INSTRUCTION_OF (call, c->unit.kernel) {
        struct cfg_block *block =
            primitive_kind(call) == KIND_BLOCK ? cfg_find(cfg, LLVMGetInstructionParent(call)) : NULL;
        for (struct cfg_block *loop = block ? block->loop : NULL; loop && loop->outer; loop = loop->outer)
            g_ptr_array_add(outer_loops, loop->outer);
    }
    if (outer_loops->len > 0 && count_barriers_once_unrolled(c) > MAX_UNROLLED_BARRIERS)
        for (unsigned i = 0; i < outer_loops->len; i++)
            cfg_ask_to_unroll(outer_loops->pdata[i], 1);
}

void build_in_indices(struct compilation *c)
{
    EACH_FUNCTION (function, c->unit.module)
        EACH_INSTRUCTION_OF (instruction, function) {
            LLVMValueRef known = known_index(&c->facts, primitive_of(instruction));
            if (known)
                ir_replace(instruction, known);
            else
                bound_index(&c->facts, instruction);
        }
}

void specialise(struct compilation *c)
{
    LLVMValueRef kernel = c->unit.kernel;
    build_in_indices(c);
    if (!threads_communicate(c) && claim_arguments(c))
        for (unsigned i = 0; i < LLVMCountParams(kernel); i++)
            if (ir_is(LLVMGetParam(kernel, i), LLVMPointerTypeKind))
                ir_add_attribute(kernel, i + 1, "noalias", 0);

    restrain_unrolling(c);
    simplify_and_unroll(c);
    if (!c->runs_tasks)
        unroll_local_sums(c);
    expand_small_copies(c);
    unit_optimise(&c->unit,
                  "function(sroa,gvn<no-pre>,sccp,correlated-propagation," COMBINE ",dse,loop-mssa(licm),"
                  "adce,simplifycfg),globaldce");
    if (!c->runs_tasks) /* whose vectors are SIMD code already */
        unit_optimise(&c->unit, "function(scalarizer<load-store>," COMBINE "),globaldce");
}
