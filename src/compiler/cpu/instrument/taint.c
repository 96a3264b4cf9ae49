/* Follows undefined values through a function, as MemorySanitizer does (Stepanov and Serebryany,
 * "MemorySanitizer: Fast Detector of Uninitialized Memory Use in C++", 2015), but with one taint for a whole
 * value. Reading or copying such a value is harmless. It is used when it decides a branch or an address, is
 * printed, or is stored after a computation. */
#include "compiler/cpu/instrument/prober.h"

enum { MAX_SHADOWED_BYTES = 4096 };

#define PRESENT (UINT32_C(1) << 31)

static bool is_clean(LLVMValueRef taint)
{
    return LLVMIsAConstant(taint) && LLVMIsNull(taint);
}

LLVMValueRef taint_of(const struct prober *p, LLVMValueRef value)
{
    LLVMValueRef taint = g_hash_table_lookup(p->taints, value);
    return taint ? taint : ir_int32(0);
}

void taint_set(struct prober *p, LLVMValueRef value, LLVMValueRef taint)
{
    g_hash_table_insert(p->taints, value, taint);
}

/* It is inlined later, which spares this pass from splitting blocks. */
static LLVMValueRef use_function(LLVMModuleRef module)
{
    LLVMValueRef function = ir_declare(module, "heddle.use", ir_void(), TYPES(ir_int(32), ir_int(32)));
    if (!LLVMIsDeclaration(function))
        return function;
    LLVMBasicBlockRef entry = ir_append_block(function, ""), tainted = ir_append_block(function, "tainted"),
                      done = ir_append_block(function, "done");
    LLVMValueRef taint = LLVMGetParam(function, 0);
    g_auto(LLVMBuilderRef) builder = ir_builder();
    LLVMPositionBuilderAtEnd(builder, entry);
    LLVMBuildCondBr(builder, LLVMBuildIsNotNull(builder, taint, ""), tainted, done);
    LLVMPositionBuilderAtEnd(builder, tainted);
    primitive_call(builder, PRIMITIVE_probe_use, ir_void(), VALUES(taint, LLVMGetParam(function, 1)));
    LLVMBuildBr(builder, done);
    LLVMPositionBuilderAtEnd(builder, done);
    LLVMBuildRetVoid(builder);
    return function;
}

void taint_use(struct prober *p, LLVMValueRef taint)
{
    if (!is_clean(taint))
        ir_call(p->builder, use_function(p->c->unit.module), VALUES(taint, p->thread));
}

static LLVMValueRef either(struct prober *p, LLVMValueRef a, LLVMValueRef b)
{
    if (is_clean(a) || is_clean(b))
        return is_clean(a) ? b : a;
    return ir_intrinsic(p->builder, "llvm.umax", TYPES(ir_int(32)), VALUES(a, b));
}

static LLVMValueRef computed(struct prober *p, LLVMValueRef taint)
{
    LLVMValueRef tainted = LLVMBuildAnd(p->builder, taint, ir_int32(TAINTED), "");
    return LLVMBuildOr(p->builder, taint, LLVMBuildMul(p->builder, tainted, ir_int32(TAINT_COMPUTED), ""),
                       "");
}

static LLVMValueRef of_operands(struct prober *p, LLVMValueRef instruction)
{
    LLVMValueRef taint = ir_int32(0);
    EACH_OPERAND (i, instruction)
        taint = either(p, taint, taint_of(p, LLVMGetOperand(instruction, i)));
    return taint;
}

/* A struct has no taint of its own, as its fields differ. */
static LLVMValueRef of_field(const struct prober *p, LLVMValueRef extraction)
{
    unsigned count = LLVMGetNumIndices(extraction);
    LLVMValueRef whole = LLVMGetOperand(extraction, 0);
    for (; LLVMIsAInsertValueInst(whole); whole = LLVMGetOperand(whole, 0))
        if (LLVMGetNumIndices(whole) == count &&
            memcmp(LLVMGetIndices(whole), LLVMGetIndices(extraction), count * sizeof(unsigned)) == 0)
            return taint_of(p, LLVMGetOperand(whole, 1));
    return ir_int32(0);
}

static LLVMValueRef of_selection(struct prober *p, LLVMValueRef select)
{
    LLVMValueRef condition = LLVMGetOperand(select, 0);
    if (ir_is(condition, LLVMVectorTypeKind))
        return ir_int32(0);
    LLVMValueRef chosen = LLVMBuildSelect(p->builder, condition, taint_of(p, LLVMGetOperand(select, 1)),
                                          taint_of(p, LLVMGetOperand(select, 2)), "");
    return either(p, chosen, computed(p, taint_of(p, condition)));
}

/* Clang and LLVM set part of a word, such as a bit field, by masking the old word. */
static bool sets_part(LLVMValueRef instruction)
{
    const char *name = ir_name(instruction);
    return g_str_has_prefix(name, "bf.clear") || strstr(name, ".insert");
}

static LLVMValueRef of_result(struct prober *p, LLVMValueRef instruction)
{
    switch (ir_opcode(instruction)) {
    case LLVMBitCast:
    case LLVMAddrSpaceCast:
    case LLVMPtrToInt:
    case LLVMIntToPtr:
    case LLVMTrunc:
    case LLVMZExt:
    case LLVMFreeze: return of_operands(p, instruction);
    case LLVMExtractValue: return of_field(p, instruction);
    case LLVMSelect: return of_selection(p, instruction);
    case LLVMInsertValue:
    case LLVMInsertElement:
    case LLVMShuffleVector: return ir_int32(0);
    default:
        if (sets_part(instruction))
            return ir_int32(0);
        return strstr(ir_name(instruction), ".extract") ? of_operands(p, instruction)
                                                        : computed(p, of_operands(p, instruction));
    }
}

void taint_propagate(struct prober *p, LLVMValueRef instruction)
{
    if (LLVMIsABranchInst(instruction) || LLVMIsASwitchInst(instruction))
        taint_use(p, of_operands(p, instruction));
    else if (!LLVMIsAPHINode(instruction) && !ir_is(instruction, LLVMVoidTypeKind))
        taint_set(p, instruction, of_result(p, instruction));
}

/* The taint goes through a shuffle of its own. A lane that takes no part yields 0 on fibers. */
void taint_shuffle(struct prober *p, LLVMValueRef call, uint32_t site)
{
    LLVMBuilderRef b = p->builder;
    LLVMValueRef sent = LLVMBuildOr(b, taint_of(p, LLVMGetOperand(call, 1)), ir_int32(PRESENT), "");
    LLVMValueRef received =
        ir_call(b, ir_callee(call),
                VALUES(LLVMGetOperand(call, 0), sent, LLVMGetOperand(call, 2), LLVMGetOperand(call, 3)));
    LLVMValueRef absent = ir_int32(site << TAINT_SITE_SHIFT | TAINTED | TAINT_COMPUTED);
    taint_set(p, call,
              LLVMBuildSelect(b, LLVMBuildIsNull(b, received, ""), absent,
                              LLVMBuildXor(b, received, ir_int32(PRESENT), ""), ""));
}

void taint_open_phis(struct prober *p)
{
    EACH_BLOCK (block, p->function)
        EACH_PHI (phi, block) {
            ir_before(p->builder, phi);
            taint_set(p, phi, LLVMBuildPhi(p->builder, ir_int(32), "taint"));
        }
}

void taint_close_phis(struct prober *p)
{
    EACH_BLOCK (block, p->function)
        EACH_PHI (phi, block) {
            LLVMValueRef taint = g_hash_table_lookup(p->taints, phi);
            for (unsigned i = 0; taint && i < LLVMCountIncoming(phi); i++)
                ir_add_incoming(taint, taint_of(p, LLVMGetIncomingValue(phi, i)),
                                LLVMGetIncomingBlock(phi, i));
        }
}

static uint64_t size_of_local(const struct prober *p, LLVMValueRef local)
{
    return ir_size_of(p->c->unit.module, LLVMGetAllocatedType(local));
}

static void clear(const struct prober *p, LLVMBuilderRef builder, LLVMValueRef shadow)
{
    LLVMBuildMemSet(builder, shadow, ir_constant(ir_int(8), 0), ir_int64((int64_t)size_of_local(p, shadow)),
                    sizeof(uint32_t));
}

/* It has a taint for each byte at which an access may start, and a last one for those out of bounds. */
static LLVMValueRef shadow_of(struct prober *p, LLVMValueRef local)
{
    LLVMValueRef shadow = g_hash_table_lookup(p->shadows, local);
    if (shadow || size_of_local(p, local) > MAX_SHADOWED_BYTES)
        return shadow;
    shadow = ir_local(p->function, LLVMArrayType2(ir_int(32), size_of_local(p, local) + 1), "taints");
    g_auto(LLVMBuilderRef) builder = ir_builder();
    LLVMPositionBuilderBefore(builder, LLVMGetNextInstruction(shadow));
    clear(p, builder, shadow);
    g_hash_table_insert(p->shadows, local, shadow);
    return shadow;
}

static bool is_printed(LLVMValueRef local)
{
    EACH_USE (use, local)
        if (ir_calls(LLVMGetUser(use), "vprintf"))
            return true;
    return false;
}

void taint_local(struct prober *p, LLVMValueRef access, LLVMValueRef local)
{
    LLVMBuilderRef b = p->builder;
    LLVMValueRef stored = LLVMIsAStoreInst(access) ? taint_of(p, LLVMGetOperand(access, 0)) : NULL;
    if (stored && is_printed(local)) {
        taint_use(p, stored);
        return;
    }
    LLVMValueRef shadow = shadow_of(p, local);
    if (!shadow)
        return;
    LLVMValueRef offset = LLVMBuildSub(b, LLVMBuildPtrToInt(b, ir_address(access), ir_int(64), ""),
                                       LLVMBuildPtrToInt(b, local, ir_int(64), ""), "");
    offset = ir_intrinsic(b, "llvm.umin", TYPES(ir_int(64)),
                          VALUES(offset, ir_int64((int64_t)size_of_local(p, local))));
    LLVMValueRef slot = ir_step_by(b, shadow, offset, sizeof(uint32_t));
    if (stored)
        ir_store(b, stored, slot, sizeof(uint32_t));
    else
        taint_set(p, access, ir_load(b, ir_int(32), slot, sizeof(uint32_t)));
}

void taint_clear_local(struct prober *p, LLVMValueRef local)
{
    LLVMValueRef shadow = shadow_of(p, local);
    if (shadow)
        clear(p, p->builder, shadow);
}
