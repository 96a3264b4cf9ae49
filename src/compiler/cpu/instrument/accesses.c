/* Sends each access to memory through a probe, which may move it elsewhere. */
#include "compiler/cpu/instrument/prober.h"

/* A card faults where its instruction is misaligned, and none moves more than this. A type may ask for more,
 * and not get it: CUB keeps such types in plain storage. */
enum { WIDEST_ACCESS = 16 };

static bool is_derived(LLVMValueRef pointer)
{
    LLVMOpcode opcode = ir_operator(pointer);
    return opcode == LLVMGetElementPtr || opcode == LLVMAddrSpaceCast;
}

static LLVMValueRef generic(LLVMBuilderRef builder, LLVMValueRef pointer)
{
    return LLVMBuildPointerCast(builder, pointer, ir_pointer(), "");
}

static LLVMValueRef base_of(struct prober *p, LLVMValueRef pointer)
{
    while (is_derived(pointer))
        pointer = LLVMGetOperand(pointer, 0);
    LLVMValueRef base = g_hash_table_lookup(p->bases, pointer);
    if (base || !(LLVMIsAPHINode(pointer) || LLVMIsASelectInst(pointer)))
        return base ? base : pointer;
    g_auto(LLVMBuilderRef) builder = ir_builder();
    ir_before(builder, pointer);
    base = LLVMIsAPHINode(pointer)
               ? LLVMBuildPhi(builder, ir_pointer(), "base")
               : LLVMBuildSelect(builder, LLVMGetOperand(pointer, 0), base_of(p, LLVMGetOperand(pointer, 1)),
                                 base_of(p, LLVMGetOperand(pointer, 2)), "base");
    g_hash_table_insert(p->bases, pointer, base);
    for (unsigned i = 0; LLVMIsAPHINode(pointer) && i < LLVMCountIncoming(pointer); i++)
        ir_add_incoming(base, base_of(p, LLVMGetIncomingValue(pointer, i)), LLVMGetIncomingBlock(pointer, i));
    return base;
}

/* The local or read-only object that a pointer leads into, or NULL. No other thread writes to those. */
static LLVMValueRef private_object(LLVMValueRef pointer)
{
    LLVMValueRef object = ir_base_object(pointer);
    if (object && LLVMIsAAllocaInst(object))
        return LLVMGetOperand(object, 0) == ir_int32(1) ? object : NULL;
    if (!object || !LLVMIsAGlobalVariable(object))
        return NULL;
    return LLVMGetSection(object) && g_str_has_prefix(LLVMGetSection(object), "heddle.") ? NULL : object;
}

/* Whether it leads to what the launch supplies: a struct argument, or a built-in such as threadIdx. */
static bool is_from_launch(LLVMValueRef pointer)
{
    LLVMValueRef object = private_object(pointer);
    return object ? LLVMIsAGlobalVariable(object) && LLVMIsDeclaration(object)
                  : is_struct_argument(ir_base_object(pointer));
}

static LLVMValueRef bound(struct prober *p, uint32_t site, LLVMValueRef address, LLVMValueRef object,
                          LLVMValueRef bytes)
{
    LLVMTypeRef type =
        LLVMIsAAllocaInst(object) ? LLVMGetAllocatedType(object) : LLVMGlobalGetValueType(object);
    return PROBE(p, bound, ir_pointer(), ir_int32(site), p->thread, generic(p->builder, address), object,
                 ir_int64((int64_t)ir_size_of(p->c->unit.module, type)), bytes);
}

static void redirect(LLVMValueRef access, LLVMValueRef address)
{
    LLVMSetOperand(access, LLVMIsAStoreInst(access) ? 1 : 0, address);
    LLVMSetAlignment(access, ir_is_atomic(access) ? LLVMGetAlignment(access) : 1);
}

/* Whether two values are computed alike; nothing has merged such values yet. `equals` has those found so. */
static bool are_alike(LLVMValueRef a, LLVMValueRef b, GHashTable *equals)
{
    if (a == b || g_hash_table_lookup(equals, a) == b)
        return true;
    if (!ir_opcode(a) || ir_opcode(a) != ir_opcode(b) || LLVMIsAPHINode(a) || LLVMIsAAllocaInst(a) ||
        LLVMGetNumOperands(a) != LLVMGetNumOperands(b))
        return false;
    EACH_OPERAND (i, a)
        if (!are_alike(LLVMGetOperand(a, i), LLVMGetOperand(b, i), equals))
            return false;
    g_hash_table_insert(equals, a, b);
    return true;
}

static bool validates_guess(LLVMValueRef atomic)
{
    if (!LLVMIsAAtomicRMWInst(atomic))
        return LLVMIsAAtomicCmpXchgInst(atomic) != NULL;
    LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(atomic);
    return LLVMGetFirstUse(atomic) || operation == LLVMAtomicRMWBinOpMax ||
           operation == LLVMAtomicRMWBinOpMin || operation == LLVMAtomicRMWBinOpUMax ||
           operation == LLVMAtomicRMWBinOpUMin || operation == LLVMAtomicRMWBinOpOr ||
           operation == LLVMAtomicRMWBinOpXchg;
}

static LLVMValueRef original_address(LLVMValueRef atomic)
{
    LLVMValueRef address = ir_address(atomic);
    return primitive_of(address) == PRIMITIVE_probe_locate ? LLVMGetOperand(address, 2) : address;
}

/* Whether a value, or a copy of its bits, is what an atomicCAS of the load's address expects to find. */
static bool is_expected(LLVMValueRef value, LLVMValueRef load, int depth, GHashTable *equals)
{
    EACH_USE (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAAtomicCmpXchgInst(user) && LLVMGetOperand(user, 1) == value &&
            are_alike(original_address(user), ir_address(load), equals))
            return true;
        if (depth > 0 && (LLVMIsAPHINode(user) || LLVMIsACastInst(user)) &&
            is_expected(user, load, depth - 1, equals))
            return true;
    }
    return false;
}

/* As in `old = *p` before a loop of atomicCAS, or `if (x > *p) atomicMax(p, x)`: a stale value does no harm.
 */
static bool is_guess(LLVMValueRef load)
{
    enum { REACH = 200, COPIES = 6 };
    LLVMValueRef later = load;
    g_autoptr(GHashTable) equals = g_hash_table_new(NULL, NULL);
    for (int i = 0; i < REACH && (later = ir_next_instruction(later)); i++)
        if (validates_guess(later) && are_alike(ir_address(later), ir_address(load), equals))
            return true;
    return is_expected(load, load, COPIES, equals); /* a retry reads again at the end of its loop */
}

static uint32_t flags_of(LLVMValueRef access)
{
    bool is_exchange =
        LLVMIsAAtomicRMWInst(access) && LLVMGetAtomicRMWBinOp(access) == LLVMAtomicRMWBinOpXchg;
    uint32_t flags = LLVMIsALoadInst(access)                   ? SITE_READS
                     : LLVMIsAStoreInst(access) || is_exchange ? SITE_WRITES
                                                               : SITE_READS | SITE_WRITES;
    flags |= ir_is_atomic(access) ? SITE_ATOMIC : ir_is_volatile(access) ? SITE_VOLATILE : 0;
    flags |= LLVMGetFirstUse(access) ? SITE_OBSERVES : 0;
    return flags | (LLVMIsALoadInst(access) && is_guess(access) ? SITE_GUESS : 0);
}

/* The bits of a scalar as an integer of its own size, or NULL. */
static LLVMValueRef bits_of(struct prober *p, LLVMValueRef value)
{
    uint64_t size = ir_size_of(p->c->unit.module, LLVMTypeOf(value));
    if (size > sizeof(uint64_t) || ir_is(value, LLVMStructTypeKind) || ir_is(value, LLVMArrayTypeKind) ||
        LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(p->c->unit.module), LLVMTypeOf(value)) != 8 * size)
        return NULL;
    return ir_is(value, LLVMPointerTypeKind) ? LLVMBuildPtrToInt(p->builder, value, ir_int(64), "")
                                             : LLVMBuildBitCast(p->builder, value, ir_int(8 * size), "");
}

static bool releases(LLVMValueRef access)
{
    LLVMAtomicOrdering ordering =
        LLVMIsAAtomicCmpXchgInst(access) ? LLVMGetCmpXchgSuccessOrdering(access) : LLVMGetOrdering(access);
    return !LLVMIsALoadInst(access) && ordering >= LLVMAtomicOrderingRelease;
}

/* A volatile store becomes an exchange, which tells whether it changed anything. */
static void probe_strong(struct prober *p, LLVMValueRef access, LLVMValueRef site, LLVMValueRef address,
                         LLVMValueRef base)
{
    LLVMBuilderRef b = p->builder;
    bool stores = LLVMIsAStoreInst(access) != NULL;
    LLVMValueRef taint = stores ? taint_of(p, LLVMGetOperand(access, 0)) : ir_int32(0), changed = ir_int32(1);
    for (int i = 1; !stores && i < LLVMGetNumOperands(access); i++)
        taint_use(p, taint_of(p, LLVMGetOperand(access, i)));
    if (releases(access))
        PROBE(p, fence, ir_void(), site, p->thread);
    LLVMValueRef located = PROBE(p, locate, ir_pointer(), site, p->thread, address, base);
    redirect(access, located);
    LLVMValueRef bits = stores && !ir_is_atomic(access) ? bits_of(p, LLVMGetOperand(access, 0)) : NULL;
    LLVMPositionBuilderBefore(b, LLVMGetNextInstruction(access));
    if (bits) {
        LLVMValueRef old =
            LLVMBuildAtomicRMW(b, LLVMAtomicRMWBinOpXchg, located, bits, LLVMAtomicOrderingMonotonic, false);
        changed = LLVMBuildZExt(b, LLVMBuildICmp(b, LLVMIntNE, old, bits, ""), ir_int(32), "");
        LLVMInstructionEraseFromParent(access);
    }
    LLVMValueRef read = PROBE(p, accessed, ir_int(32), site, p->thread, address, base, changed, taint);
    if (!stores)
        taint_set(p, access, read);
}

void probe_access(struct prober *p, LLVMValueRef access)
{
    LLVMBuilderRef b = p->builder;
    LLVMValueRef address = ir_address(access), object = private_object(address);
    uint32_t bytes =
        LLVMStoreSizeOfType(LLVMGetModuleDataLayout(p->c->unit.module), ir_accessed_type(access));
    if (is_from_launch(address))
        return;
    uint32_t site = sites_add(p->sites, access, object,
                              (struct probe_site){.bytes = bytes,
                                                  .alignment = MIN(LLVMGetAlignment(access), WIDEST_ACCESS),
                                                  .flags = flags_of(access)});
    taint_use(p, taint_of(p, address));
    if (object) {
        if (LLVMIsAAllocaInst(object) && !ir_is_atomic(access))
            taint_local(p, access, object);
        if (address != object || bytes > 1)
            redirect(access, bound(p, site, address, object, ir_int64(bytes)));
        return;
    }
    LLVMValueRef base = base_of(p, address);
    address = generic(b, address);
    if (ir_is_atomic(access) || ir_is_volatile(access)) {
        probe_strong(p, access, ir_int32(site), address, base);
    } else if (LLVMIsALoadInst(access)) {
        LLVMTypeRef pair = LLVMStructTypeInContext(ir_context(), TYPES(ir_pointer(), ir_int(64)), false);
        LLVMValueRef loaded = PROBE(p, load, pair, ir_int32(site), p->thread, address, base);
        redirect(access, LLVMBuildExtractValue(b, loaded, 0, ""));
        taint_set(p, access, LLVMBuildTrunc(b, LLVMBuildExtractValue(b, loaded, 1, ""), ir_int(32), ""));
    } else {
        LLVMValueRef value = LLVMGetOperand(access, 0), bits = bits_of(p, value);
        bits = bits ? LLVMBuildZExtOrBitCast(b, bits, ir_int(64), "") : ir_int64(0);
        redirect(access, PROBE(p, store, ir_pointer(), ir_int32(site), p->thread, address, base, bits,
                               taint_of(p, value)));
    }
}

void probe_results(struct prober *p, LLVMValueRef call)
{
    bool gives_integer = ir_calls(call, "__heddle_frexp") || ir_calls(call, "__heddle_remquo");
    uint32_t bytes =
        gives_integer ? sizeof(int) : ir_size_of(p->c->unit.module, LLVMTypeOf(LLVMGetOperand(call, 0)));
    for (unsigned i = 1; i < LLVMGetNumArgOperands(call); i++) {
        LLVMValueRef address = LLVMGetOperand(call, i);
        if (!ir_is(address, LLVMPointerTypeKind))
            continue;
        LLVMValueRef object = private_object(address);
        uint32_t site =
            sites_add(p->sites, call, object,
                      (struct probe_site){.bytes = bytes, .alignment = bytes, .flags = SITE_WRITES});
        if (object && LLVMIsAAllocaInst(object))
            taint_clear_local(p, object);
        LLVMSetOperand(call, i,
                       object ? bound(p, site, address, object, ir_int64(bytes))
                              : PROBE(p, store, ir_pointer(), ir_int32(site), p->thread, address,
                                      base_of(p, address), ir_int64(0), ir_int32(0)));
    }
}

struct end {
    uint32_t site;
    LLVMValueRef address, base;
};

static struct end prepare_end(struct prober *p, LLVMValueRef call, unsigned operand, LLVMValueRef bytes)
{
    LLVMValueRef address = LLVMGetOperand(call, operand), object = private_object(address);
    struct probe_site site = {.alignment = CLAMP(ir_argument_alignment(call, operand), 1, WIDEST_ACCESS),
                              .flags = operand == 0 ? SITE_WRITES : SITE_READS};
    struct end end = {sites_add(p->sites, call, object, site), generic(p->builder, address),
                      base_of(p, address)};
    if (object)
        end.base = end.address = bound(p, end.site, address, object, bytes);
    if (object && operand == 0 && LLVMIsAAllocaInst(object))
        taint_clear_local(p, object);
    return end;
}

void probe_block_operation(struct prober *p, LLVMValueRef call)
{
    LLVMValueRef source = LLVMGetOperand(call, 1);
    if (!LLVMIsAMemSetInst(call) && is_from_launch(source))
        return;
    LLVMValueRef bytes = LLVMBuildZExtOrBitCast(p->builder, LLVMGetOperand(call, 2), ir_int(64), "");
    if (LLVMIsAMemSetInst(call)) {
        struct end to = prepare_end(p, call, 0, bytes);
        PROBE(p, fill, ir_void(), ir_int32(to.site), p->thread, to.address, to.base,
              LLVMBuildZExt(p->builder, source, ir_int(32), ""), bytes);
    } else {
        struct end from = prepare_end(p, call, 1, bytes), to = prepare_end(p, call, 0, bytes);
        PROBE(p, copy, ir_void(), ir_int32(from.site), p->thread, to.address, to.base, from.address,
              from.base, bytes);
    }
    LLVMInstructionEraseFromParent(call);
}
