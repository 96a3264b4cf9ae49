/* The pass "counters" makes a kernel tell an observer what each warp does; common/count.h says how.
 *
 *     x = in[0];              count(8-byte load, &in[0]);  x = in[0];      one request, as `in` is restrict
 *     *first = x;      =>     count(4-byte store, first);  *first = x;
 *     y = in[1];              y = in[1];
 *                             count(end of the block);
 *
 * imitate.c first optimises the kernel as a GPU's compiler would, and requests.c finds the requests to
 * memory. A warp reports at each of those, and at the end of each basic block. What a block computes is known
 * here, and goes in the table. The reports are calls, which later passes neither drop nor move, so those may
 * still specialise the kernel for the processor and the launch without changing a count.
 *
 * Needs: "qualifiers", the kernel isolated, and the device library not yet linked. */
#include "compiler/cpu/instrument/counter.h"

#include <llvm-c/DebugInfo.h>

static bool has_line(LLVMValueRef instruction)
{
    for (LLVMMetadataRef at = LLVMInstructionGetDebugLoc(instruction); at;
         at = LLVMDILocationGetInlinedAt(at))
        if (LLVMDILocationGetLine(at))
            return true;
    return false;
}

/* What the optimiser has moved or merged has no line, and takes that of a user or a neighbour. */
static LLVMValueRef nearest_with_line(LLVMValueRef instruction)
{
    if (has_line(instruction))
        return instruction;
    EACH_USE (use, instruction)
        if (has_line(LLVMGetUser(use)))
            return LLVMGetUser(use);
    for (LLVMValueRef near = instruction; near; near = LLVMGetPreviousInstruction(near))
        if (has_line(near))
            return near;
    for (LLVMValueRef near = instruction; near; near = ir_next_instruction(near))
        if (has_line(near))
            return near;
    return NULL;
}

static struct probe_site *site_at(const struct counter *k, uint32_t site)
{
    return &g_array_index(k->sites->records, struct probe_site, site);
}

uint32_t add_count_site(struct counter *k, LLVMValueRef instruction, struct probe_site site)
{
    site.file = site_at(k, 0)->file;
    site.line = site_at(k, 0)->line;
    return sites_add(k->sites, instruction ? nearest_with_line(instruction) : NULL, NULL, site);
}

void report_at(struct counter *k, uint32_t site, LLVMValueRef flag, LLVMValueRef value)
{
    primitive_call(k->builder, PRIMITIVE_count, ir_void(),
                   VALUES(ir_int32(site), flag ? flag : ir_bool(true), value ? value : ir_int64(0)));
}

/* A block has one site for each kind of work on each line. */
void add_work(struct counter *k, LLVMValueRef instruction, enum count_kind kind, unsigned weight)
{
    uint32_t added = add_count_site(
        k, instruction, (struct probe_site){.kind = kind, .weight = weight, .dominator = k->ending});
    const struct probe_site *new = site_at(k, added);
    site_at(k, k->ending)->weight += kind == COUNT_INSTRUCTION;
    for (struct probe_site *old = site_at(k, k->ending); old < new; old++)
        if (old->kind == kind && old->file == new->file && old->line == new->line) {
            old->weight += weight;
            g_array_set_size(k->sites->records, added);
            return;
        }
}

static bool calls_any(LLVMValueRef call, const char *const *prefixes)
{
    while (*prefixes && !ir_calls(call, *prefixes))
        prefixes++;
    return *prefixes;
}

#define CALLS(call, ...) calls_any(call, (const char *const[]){__VA_ARGS__, NULL})

static unsigned real_operations(LLVMValueRef instruction)
{
    if (CALLS(instruction, "llvm.fma", "__heddle_fmaf_", "__heddle_fma_"))
        return 2;
    return LLVMIsABinaryOperator(instruction) ||
           CALLS(instruction, "llvm.sqrt", "llvm.min", "llvm.max", "__heddle_fadd_", "__heddle_fsub_",
                 "__heddle_fmul_", "__heddle_fdiv_", "__heddle_dadd_", "__heddle_dsub_", "__heddle_dmul_",
                 "__heddle_ddiv_", "__heddle_fast_dividef");
}

/* A constant offset is part of a GPU's access. */
static unsigned variable_indices(LLVMValueRef gep)
{
    unsigned count = 0;
    for (int i = 1; i < LLVMGetNumOperands(gep); i++)
        count += !LLVMIsAConstant(LLVMGetOperand(gep, i));
    return count;
}

static unsigned integer_operations(LLVMValueRef instruction)
{
    if (LLVMIsAGetElementPtrInst(instruction))
        return variable_indices(instruction);
    return LLVMIsABinaryOperator(instruction) || LLVMIsAICmpInst(instruction) ||
           (ir_callee(instruction) && LLVMIsDeclaration(ir_callee(instruction)) &&
            !primitive_of(instruction) && ir_is(instruction, LLVMIntegerTypeKind));
}

/* Accesses are not among them, as count_requests knows how many instructions they make. */
static bool is_instruction_on_gpu(LLVMValueRef instruction)
{
    switch (ir_opcode(instruction)) {
    case LLVMFPToSI:
    case LLVMFPToUI:
    case LLVMSIToFP:
    case LLVMUIToFP:
    case LLVMFPExt:
    case LLVMFPTrunc:
    case LLVMFCmp:
    case LLVMSelect:
    case LLVMFence: return true;
    case LLVMBr: return LLVMIsConditional(instruction);
    case LLVMCall:
        return !LLVMIsAMemIntrinsic(instruction) &&
               !CALLS(instruction, "llvm.lifetime.", "llvm.assume", "llvm.experimental.", "llvm.fabs",
                      "llvm.canonicalize", "llvm.arithmetic.fence");
    default: return false;
    }
}

static bool uses_special_unit(LLVMValueRef instruction)
{
    enum primitive primitive = primitive_of(instruction);
    return (primitive >= PRIMITIVE_fetch_texel && primitive <= PRIMITIVE_write_surface) ||
           (primitive >= PRIMITIVE_load_matrix && primitive <= PRIMITIVE_multiply_matrices) ||
           primitive == PRIMITIVE_multiply_tiles;
}

static void count_work(struct counter *k, LLVMValueRef instruction)
{
    LLVMTypeRef type = LLVMTypeOf(instruction);
    LLVMTypeKind element = LLVMGetTypeKind(ir_element_type(type));
    bool is_real = element == LLVMHalfTypeKind || element == LLVMBFloatTypeKind ||
                   element == LLVMFloatTypeKind || element == LLVMDoubleTypeKind;
    unsigned operations = is_real ? real_operations(instruction) : integer_operations(instruction);
    unsigned lanes = ir_is(instruction, LLVMVectorTypeKind) ? LLVMGetVectorSize(type) : 1;
    if (operations)
        add_work(k, instruction,
                 !is_real                        ? COUNT_INTEGER
                 : element == LLVMDoubleTypeKind ? COUNT_DOUBLE
                                                 : COUNT_FLOAT,
                 operations * lanes);
    else if (ir_callee(instruction) && is_maths_function(ir_callee(instruction)))
        add_work(k, instruction, COUNT_MATHS, 1);
    else if (primitive_kind(instruction) == KIND_BLOCK)
        add_work(k, instruction, COUNT_BARRIER, 1);
    if (uses_special_unit(instruction))
        site_at(k, 0)->flags |= COUNT_IS_PARTIAL;
    if (operations || is_instruction_on_gpu(instruction))
        add_work(k, instruction, COUNT_INSTRUCTION, 1);
}

static void count_block(struct counter *k, LLVMBasicBlockRef block)
{
    g_autoptr(GPtrArray) instructions = g_ptr_array_new();
    EACH_INSTRUCTION (instruction, block)
        g_ptr_array_add(instructions, instruction);
    LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
    bool forks = LLVMIsABranchInst(end) && LLVMIsConditional(end);
    k->ending = add_count_site(k, end, (struct probe_site){.kind = forks ? COUNT_BRANCH : COUNT_JUMP});
    for (unsigned i = 0; i < instructions->len; i++)
        count_work(k, instructions->pdata[i]);
    count_requests(k, instructions);
    /* A thread that has nothing left to do must not seem busy, or barriers would have to wait for it. */
    if (k->sites->records->len == k->ending + 1)
        return;
    ir_before(k->builder, end);
    report_at(k, k->ending, forks ? LLVMGetCondition(end) : NULL, NULL);
}

struct sites *add_counters(struct compilation *c, const struct qualifiers *qualifiers)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    struct counter k = {.c = c, .qualifiers = qualifiers, .sites = sites_new(&c->unit), .builder = builder};
    sites_add_function(k.sites, c->unit.kernel,
                       (struct probe_site){.kind = COUNT_KERNEL, .bytes = c->declared_shared_bytes});
    if (c->runs_tasks) {
        count_tasks(&k);
        return k.sites;
    }
    imitate_gpu_compiler(&k);
    EACH_FUNCTION (function, c->unit.module)
        EACH_BLOCK (block, function)
            count_block(&k, block);
    c->traits.warp_operations = true;
    return k.sites;
}
