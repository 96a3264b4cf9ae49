/* The pass "coarsen-blocks" gives each short kernel a second version, in which one thread stands for the same
 * thread of four neighbouring blocks. The runtime chooses between the two. This is thread coarsening at the
 * level of blocks (Stawinoga and Field, "Predictable Thread Coarsening", 2018).
 *
 *     out[b] = in[b];     =>     x0 = in[4 * b]; ... x3 = in[4 * b + 3];
 *                                out[4 * b] = x0; ... out[4 * b + 3] = x3;
 *
 * A thread that loads a few words and stores one leaves a GPU waiting: too few loads are in flight, and it
 * starts blocks no faster than they end. Nothing orders the threads of different blocks, so their
 * instructions may be interleaved whatever they point to, and all their loads then come before the first
 * store. Each thread keeps its own order, and is given its own block's place and the true grid's size. It may
 * ask nothing else about where it runs that would differ, and it has no means to wait for another.
 *
 * Needs: optimised code. A kernel qualifies if it is a chain of tests that touch no memory, each of which
 * returns or goes on, and then one block of plain loads, stores and arithmetic. */
#include "compiler/nvptx/passes.h"

#include <string.h>

#define SPECIAL_REGISTER "llvm.nvvm.read.ptx.sreg."

enum {
    COPIES = IMAGE_COARSENED_BLOCKS,
    MAX_TESTS = 6,
    MAX_BODY = 40,
    MAX_STORES = 2,
    MAX_PARAMETER_BYTES = 1024
};

struct chain {
    LLVMBasicBlockRef tests[MAX_TESTS], body;
    unsigned count;
};

/* One of the threads that a thread of the coarsened kernel stands for. */
struct copy {
    GHashTable *values;
    LLVMValueRef block[3], grid[3], runs;
};

static bool is_exit(LLVMBasicBlockRef block)
{
    return LLVMIsAReturnInst(LLVMGetFirstInstruction(block));
}

static bool reads_struct_argument(LLVMValueRef instruction)
{
    LLVMValueRef address = LLVMIsALoadInst(instruction) ? ir_address(instruction) : NULL;
    if (LLVMIsAGetElementPtrInst(address) && LLVMGetNumOperands(address) == 2 &&
        LLVMIsAConstantInt(LLVMGetOperand(address, 1)))
        address = LLVMGetOperand(address, 0);
    LLVMValueRef kernel = LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
    for (unsigned i = 0; i < LLVMCountParams(kernel); i++)
        if (address == LLVMGetParam(kernel, i))
            return ir_get_attribute(kernel, i + 1, "byval");
    return false;
}

/* Each thread would need a copy of its own. */
static bool writes_struct_argument(LLVMValueRef kernel)
{
    for (unsigned i = 1; i <= LLVMCountParams(kernel); i++)
        if (ir_get_attribute(kernel, i, "byval") && !ir_get_attribute(kernel, i, "readonly") &&
            !ir_get_attribute(kernel, i, "readnone"))
            return true;
    return false;
}

static bool reads_own_place(LLVMValueRef call)
{
    static const char *const registers[] = {"tid.", "ntid.", "ctaid.", "nctaid.", "laneid", "warpsize"};
    const char *name = ir_name(ir_callee(call));
    for (size_t i = 0; i < G_N_ELEMENTS(registers); i++)
        if (g_str_has_prefix(name + strlen(SPECIAL_REGISTER), registers[i]))
            return true;
    return false;
}

/* A GPU expands these into many instructions, so a kernel that has them does not wait on memory alone. */
static bool is_long(LLVMValueRef instruction)
{
    LLVMOpcode opcode = ir_opcode(instruction);
    return (opcode >= LLVMUDiv && opcode <= LLVMFRem) || ir_calls(instruction, "llvm.sqrt");
}

static bool is_pure(LLVMValueRef instruction)
{
    LLVMValueRef callee = ir_callee(instruction);
    if (ir_calls(instruction, SPECIAL_REGISTER))
        return reads_own_place(instruction);
    if (LLVMIsACallInst(instruction)) {
        LLVMAttributeRef memory =
            callee ? ir_get_attribute(callee, LLVMAttributeFunctionIndex, "memory") : NULL;
        return memory && LLVMGetEnumAttributeValue(memory) == 0 && LLVMGetIntrinsicID(callee) &&
               !ir_get_attribute(callee, LLVMAttributeFunctionIndex, "convergent");
    }
    return LLVMIsABinaryOperator(instruction) || LLVMIsAUnaryOperator(instruction) ||
           LLVMIsACmpInst(instruction) || LLVMIsACastInst(instruction) || LLVMIsASelectInst(instruction) ||
           LLVMIsAFreezeInst(instruction) || LLVMIsAGetElementPtrInst(instruction) ||
           reads_struct_argument(instruction);
}

static bool may_trap(LLVMValueRef instruction)
{
    return is_long(instruction) && ir_is(instruction, LLVMIntegerTypeKind) &&
           !LLVMIsAConstantInt(LLVMGetOperand(instruction, 1));
}

/* It is made even for a thread that has failed an earlier one, or whose block is beyond the grid. */
static bool is_test(LLVMBasicBlockRef block)
{
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
    EACH_INSTRUCTION (instruction, block)
        if (instruction != branch && (!is_pure(instruction) || may_trap(instruction)))
            return false;
    return LLVMIsABranchInst(branch) && LLVMIsConditional(branch) &&
           is_exit(LLVMGetSuccessor(branch, 0)) != is_exit(LLVMGetSuccessor(branch, 1));
}

/* Threads that take the fields of a struct one by one rely on the cache, which four times as many would
 * flood. */
static bool is_whole_element(LLVMModuleRef module, LLVMValueRef access)
{
    int64_t size = (int64_t)ir_size_of(module, ir_accessed_type(access));
    for (LLVMValueRef gep = ir_address(access); LLVMIsAGetElementPtrInst(gep); gep = LLVMGetOperand(gep, 0))
        for (int i = 1; i < LLVMGetNumOperands(gep); i++) {
            struct ir_step step = ir_gep_step(module, gep, i);
            if (step.index && step.scale != size)
                return false;
        }
    return true;
}

static bool is_plain_access(LLVMModuleRef module, LLVMValueRef instruction)
{
    return ir_address(instruction) && !ir_is_atomic(instruction) && !ir_is_volatile(instruction) &&
           is_whole_element(module, instruction);
}

static bool is_body(LLVMBasicBlockRef block)
{
    LLVMModuleRef module = LLVMGetGlobalParent(LLVMGetBasicBlockParent(block));
    LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
    unsigned count = 0, stores = 0;
    for (LLVMValueRef i = LLVMGetFirstInstruction(block); i != end; i = LLVMGetNextInstruction(i), count++) {
        if (is_long(i) || (!is_pure(i) && !is_plain_access(module, i)))
            return false;
        stores += LLVMIsAStoreInst(i) != NULL;
    }
    bool returns =
        LLVMIsAReturnInst(end) || (LLVMGetNumSuccessors(end) == 1 && is_exit(LLVMGetSuccessor(end, 0)));
    return returns && stores > 0 && stores <= MAX_STORES && count <= MAX_BODY;
}

static bool find_chain(struct chain *chain, LLVMValueRef kernel)
{
    *chain = (struct chain){.body = LLVMGetEntryBasicBlock(kernel)};
    while (chain->count < MAX_TESTS && is_test(chain->body)) {
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(chain->body);
        chain->tests[chain->count++] = chain->body;
        chain->body = LLVMGetSuccessor(branch, is_exit(LLVMGetSuccessor(branch, 0)));
    }
    return is_body(chain->body) && !writes_struct_argument(kernel);
}

static LLVMValueRef value_in(const struct copy *copy, LLVMValueRef original)
{
    LLVMValueRef own = g_hash_table_lookup(copy->values, original);
    return own ? own : original;
}

static LLVMValueRef repeat(LLVMBuilderRef builder, const struct copy *copy, LLVMValueRef instruction)
{
    bool is_place = ir_calls(instruction, SPECIAL_REGISTER "ctaid.");
    if (is_place || ir_calls(instruction, SPECIAL_REGISTER "nctaid."))
        return (is_place ? copy->block : copy->grid)[strrchr(ir_name(ir_callee(instruction)), '.')[1] - 'x'];
    LLVMValueRef clone = LLVMInstructionClone(instruction);
    EACH_OPERAND (i, clone)
        LLVMSetOperand(clone, i, value_in(copy, LLVMGetOperand(clone, i)));
    LLVMInsertIntoBuilder(builder, clone);
    return clone;
}

static void interleave(LLVMBuilderRef builder, LLVMBasicBlockRef block, struct copy *copies, unsigned count)
{
    EACH_INSTRUCTION (instruction, block)
        for (unsigned i = 0; i < count && !LLVMIsATerminatorInst(instruction); i++)
            g_hash_table_insert(copies[i].values, instruction, repeat(builder, &copies[i], instruction));
}

static void copy_attributes(LLVMValueRef to, LLVMValueRef from, LLVMAttributeIndex index)
{
    unsigned count = LLVMGetAttributeCountAtIndex(from, index);
    g_autofree LLVMAttributeRef *attributes = g_new(LLVMAttributeRef, count + 1);
    LLVMGetAttributesAtIndex(from, index, attributes);
    for (unsigned i = 0; i < count; i++)
        LLVMAddAttributeAtIndex(to, index, attributes[i]);
}

static LLVMValueRef declare_coarsened(LLVMValueRef kernel)
{
    unsigned count = LLVMCountParams(kernel);
    g_autofree LLVMTypeRef *types = g_new(LLVMTypeRef, count + 4);
    for (unsigned i = 0; i < count + 4; i++)
        types[i] = i < count ? LLVMTypeOf(LLVMGetParam(kernel, i)) : ir_int(32);
    g_autofree char *name = g_strconcat(ir_name(kernel), IMAGE_COARSENED_SUFFIX, NULL);
    LLVMValueRef coarsened = ir_declare(LLVMGetGlobalParent(kernel), name, ir_void(), types, count + 4);
    LLVMSetFunctionCallConv(coarsened, LLVMPTXKernelCallConv);
    copy_attributes(coarsened, kernel, LLVMAttributeFunctionIndex);
    for (unsigned i = 1; i <= count; i++)
        copy_attributes(coarsened, kernel, i);
    LLVMAddTargetDependentFunctionAttr(coarsened, "nvvm.maxntid",
                                       "1024"); /* it must fit wherever the kernel does */
    return coarsened;
}

static struct copy place_copy(LLVMBuilderRef builder, LLVMValueRef kernel, LLVMValueRef coarsened,
                              unsigned number)
{
    unsigned count = LLVMCountParams(kernel);
    struct copy copy = {.values = g_hash_table_new(NULL, NULL), .runs = ir_bool(true)};
    for (unsigned i = 0; i < count; i++)
        g_hash_table_insert(copy.values, LLVMGetParam(kernel, i), LLVMGetParam(coarsened, i));
    for (unsigned axis = 0; axis < 3; axis++) {
        g_autofree char *name = g_strdup_printf(SPECIAL_REGISTER "ctaid.%c", 'x' + axis);
        LLVMValueRef own = ir_intrinsic(builder, name, NULL, 0, NULL, 0);
        LLVMValueRef spread =
            LLVMBuildAdd(builder, LLVMBuildMul(builder, own, ir_int32(COPIES), ""), ir_int32(number), "");
        LLVMValueRef merged =
            LLVMBuildICmp(builder, LLVMIntEQ, LLVMGetParam(coarsened, count + 3), ir_int32(axis), "");
        copy.grid[axis] = LLVMGetParam(coarsened, count + axis);
        copy.block[axis] = LLVMBuildSelect(builder, merged, spread, own, "");
        copy.runs =
            LLVMBuildAnd(builder, LLVMBuildICmp(builder, LLVMIntULT, copy.block[axis], copy.grid[axis], ""),
                         copy.runs, "");
    }
    return copy;
}

static void make_tests(LLVMBuilderRef builder, const struct chain *chain, struct copy *copy)
{
    for (unsigned i = 0; i < chain->count; i++) {
        interleave(builder, chain->tests[i], copy, 1);
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(chain->tests[i]);
        LLVMValueRef passes = value_in(copy, LLVMGetCondition(branch));
        if (is_exit(LLVMGetSuccessor(branch, 0)))
            passes = LLVMBuildNot(builder, passes, "");
        copy->runs = LLVMBuildSelect(builder, copy->runs, passes, ir_bool(false), "");
    }
}

static void run_if(LLVMBuilderRef builder, LLVMValueRef condition, LLVMBasicBlockRef body,
                   struct copy *copies, unsigned count)
{
    LLVMValueRef coarsened = LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder));
    LLVMBasicBlockRef run = ir_append_block(coarsened, "run"), next = ir_append_block(coarsened, "next");
    LLVMBuildCondBr(builder, condition, run, next);
    LLVMPositionBuilderAtEnd(builder, run);
    interleave(builder, body, copies, count);
    if (count == COPIES)
        LLVMBuildRetVoid(builder);
    else
        LLVMBuildBr(builder, next);
    LLVMPositionBuilderAtEnd(builder, next);
}

static void add_coarsened(LLVMValueRef kernel, const struct chain *chain)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    LLVMValueRef coarsened = declare_coarsened(kernel), all_run = ir_bool(true);
    LLVMPositionBuilderAtEnd(builder, ir_append_block(coarsened, "entry"));
    struct copy copies[COPIES];
    for (unsigned i = 0; i < COPIES; i++) {
        copies[i] = place_copy(builder, kernel, coarsened, i);
        make_tests(builder, chain, &copies[i]);
        all_run = LLVMBuildAnd(builder, copies[i].runs, all_run, "");
    }
    run_if(builder, all_run, chain->body, copies, COPIES);
    for (unsigned i = 0; i < COPIES; i++) {
        run_if(builder, copies[i].runs, chain->body, &copies[i], 1);
        g_hash_table_unref(copies[i].values);
    }
    LLVMBuildRetVoid(builder);
}

/* A kernel that limits its threads or registers has been tuned by hand, and is left as it is. */
void nvptx_coarsen_blocks(struct ptx_target *t)
{
    for (size_t i = 0; i < t->image->kernel_count; i++) {
        const struct image_kernel *record = &t->image->kernels[i];
        g_autofree char *name = image_ptx_name(t->image->strings + record->name);
        LLVMValueRef kernel = LLVMGetNamedFunction(t->unit.module, name);
        struct chain chain;
        if (kernel && record->shared_bytes == 0 && record->max_threads == 0 &&
            record->parameter_bytes <= MAX_PARAMETER_BYTES && !nvptx_setting(kernel, "nvvm.maxnreg") &&
            find_chain(&chain, kernel))
            add_coarsened(kernel, &chain);
    }
}
