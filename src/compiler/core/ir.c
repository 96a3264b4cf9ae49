#include "compiler/core/ir.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Support.h>
#include <string.h>

LLVMContextRef ir_context(void)
{
    static LLVMContextRef context;
    if (!context)
        context = LLVMContextCreate();
    return context;
}

LLVMBuilderRef ir_builder(void)
{
    return LLVMCreateBuilderInContext(ir_context());
}

void ir_set_options(const char *const *words, unsigned count)
{
    LLVMParseCommandLineOptions((int)count, words, NULL);
}

LLVMTypeRef ir_int(unsigned bits)
{
    return LLVMIntTypeInContext(ir_context(), bits);
}

LLVMTypeRef ir_pointer(void)
{
    return LLVMPointerTypeInContext(ir_context(), 0);
}

LLVMTypeRef ir_void(void)
{
    return LLVMVoidTypeInContext(ir_context());
}

LLVMTypeRef ir_element_type(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type;
}

LLVMTypeRef ir_like(LLVMTypeRef model, LLVMTypeRef element)
{
    return LLVMGetTypeKind(model) == LLVMVectorTypeKind ? LLVMVectorType(element, LLVMGetVectorSize(model))
                                                        : element;
}

bool ir_is(LLVMValueRef value, LLVMTypeKind kind)
{
    return LLVMGetTypeKind(LLVMTypeOf(value)) == kind;
}

bool ir_element_is(LLVMValueRef value, LLVMTypeKind kind)
{
    return LLVMGetTypeKind(ir_element_type(LLVMTypeOf(value))) == kind;
}

static LLVMValueRef in_every_lane(LLVMTypeRef type, LLVMValueRef element)
{
    if (LLVMGetTypeKind(type) != LLVMVectorTypeKind)
        return element;
    unsigned lanes = LLVMGetVectorSize(type);
    LLVMValueRef *elements = g_newa(LLVMValueRef, lanes);
    for (unsigned i = 0; i < lanes; i++)
        elements[i] = element;
    return LLVMConstVector(elements, lanes);
}

LLVMValueRef ir_constant(LLVMTypeRef type, int64_t number)
{
    LLVMTypeRef element = ir_element_type(type);
    unsigned bits = LLVMGetIntTypeWidth(element);
    uint64_t kept = bits < 64 ? (uint64_t)number & ((UINT64_C(1) << bits) - 1) : (uint64_t)number;
    return in_every_lane(type, LLVMConstInt(element, kept, bits > 64));
}

LLVMValueRef ir_real(LLVMTypeRef type, double number)
{
    return in_every_lane(type, LLVMConstReal(ir_element_type(type), number));
}

LLVMValueRef ir_bool(bool truth)
{
    return ir_constant(ir_int(1), truth);
}

LLVMValueRef ir_int32(int64_t number)
{
    return ir_constant(ir_int(32), number);
}

LLVMValueRef ir_int64(int64_t number)
{
    return ir_constant(ir_int(64), number);
}

uint64_t ir_size_of(LLVMModuleRef module, LLVMTypeRef type)
{
    return LLVMABISizeOfType(LLVMGetModuleDataLayout(module), type);
}

uint64_t ir_variable_size(LLVMValueRef global)
{
    return ir_size_of(LLVMGetGlobalParent(global), LLVMGlobalGetValueType(global));
}

uint64_t ir_round_up(uint64_t size, uint64_t alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

const char *ir_name(LLVMValueRef value)
{
    size_t length = 0;
    return LLVMGetValueName2(value, &length);
}

bool ir_in_section(LLVMValueRef global, const char *section)
{
    return g_strcmp0(LLVMGetSection(global), section) == 0;
}

LLVMOpcode ir_opcode(LLVMValueRef value)
{
    return LLVMGetInstructionOpcode(value);
}

LLVMOpcode ir_operator(LLVMValueRef value)
{
    return LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) : ir_opcode(value);
}

static LLVMValueRef first_from(LLVMBasicBlockRef block)
{
    while (block && !LLVMGetFirstInstruction(block))
        block = LLVMGetNextBasicBlock(block);
    return block ? LLVMGetFirstInstruction(block) : NULL;
}

LLVMValueRef ir_first_instruction(LLVMValueRef function)
{
    return first_from(LLVMGetFirstBasicBlock(function));
}

LLVMValueRef ir_next_instruction(LLVMValueRef instruction)
{
    LLVMValueRef next = LLVMGetNextInstruction(instruction);
    return next ? next : first_from(LLVMGetNextBasicBlock(LLVMGetInstructionParent(instruction)));
}

unsigned ir_count_instructions(LLVMValueRef function)
{
    unsigned count = 0;
    EACH_BLOCK (block, function)
        count += ir_block_length(block);
    return count;
}

unsigned ir_block_length(LLVMBasicBlockRef block)
{
    unsigned length = 0;
    EACH_INSTRUCTION (instruction, block)
        length++;
    return length;
}

LLVMValueRef ir_next_phi(LLVMValueRef phi)
{
    return LLVMIsAPHINode(LLVMGetNextInstruction(phi));
}

LLVMValueRef ir_first_after_phis(LLVMBasicBlockRef block)
{
    LLVMValueRef instruction = LLVMGetFirstInstruction(block);
    while (LLVMIsAPHINode(instruction))
        instruction = LLVMGetNextInstruction(instruction);
    return instruction;
}

LLVMValueRef ir_first_after_allocas(LLVMValueRef function)
{
    LLVMValueRef instruction = ir_first_instruction(function);
    while (LLVMIsAAllocaInst(instruction))
        instruction = LLVMGetNextInstruction(instruction);
    return instruction;
}

LLVMValueRef ir_incoming(LLVMValueRef phi, LLVMBasicBlockRef from)
{
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
        if (LLVMGetIncomingBlock(phi, i) == from)
            return LLVMGetIncomingValue(phi, i);
    g_assert_not_reached();
}

LLVMValueRef ir_callee(LLVMValueRef value)
{
    return LLVMIsACallInst(value) ? LLVMIsAFunction(LLVMGetCalledValue(value)) : NULL;
}

bool ir_calls(LLVMValueRef value, const char *prefix)
{
    LLVMValueRef callee = ir_callee(value);
    return callee && g_str_has_prefix(ir_name(callee), prefix);
}

bool ir_calls_definition(LLVMValueRef value)
{
    LLVMValueRef callee = ir_callee(value);
    return callee && !LLVMIsDeclaration(callee);
}

LLVMValueRef ir_address(LLVMValueRef value)
{
    switch (ir_opcode(value)) {
    case LLVMStore: return LLVMGetOperand(value, 1);
    case LLVMLoad:
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg: return LLVMGetOperand(value, 0);
    default: return NULL;
    }
}

LLVMTypeRef ir_accessed_type(LLVMValueRef access)
{
    return LLVMTypeOf(LLVMIsALoadInst(access) ? access
                                              : LLVMGetOperand(access, LLVMIsAStoreInst(access) ? 0 : 1));
}

bool ir_is_atomic(LLVMValueRef value)
{
    return ir_address(value) && LLVMIsAtomic(value);
}

bool ir_is_extension(LLVMValueRef value)
{
    return LLVMIsASExtInst(value) || LLVMIsAZExtInst(value);
}

bool ir_is_volatile(LLVMValueRef value)
{
    return ir_address(value) && LLVMGetVolatile(value);
}

bool ir_never_wraps(LLVMValueRef value)
{
    LLVMOpcode opcode = ir_opcode(value);
    return (opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul || opcode == LLVMShl) &&
           LLVMGetNSW(value);
}

/* Returns false once there are more than `most`. */
static bool find_base_objects(LLVMValueRef pointer, GHashTable *seen, GPtrArray *bases, unsigned most)
{
    if (!g_hash_table_add(seen, pointer) || LLVMIsUndef(pointer))
        return true;
    LLVMOpcode opcode = ir_operator(pointer);
    if (opcode == LLVMGetElementPtr || opcode == LLVMAddrSpaceCast || opcode == LLVMFreeze)
        return find_base_objects(LLVMGetOperand(pointer, 0), seen, bases, most);
    if (opcode == LLVMPHI || opcode == LLVMSelect) {
        for (int i = opcode == LLVMSelect; i < LLVMGetNumOperands(pointer); i++)
            if (!find_base_objects(LLVMGetOperand(pointer, i), seen, bases, most))
                return false;
        return true;
    }
    g_ptr_array_add(bases, pointer);
    return bases->len <= most;
}

GPtrArray *ir_base_objects(LLVMValueRef pointer, unsigned most)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GPtrArray *bases = g_ptr_array_new();
    if (!find_base_objects(pointer, seen, bases, most))
        g_ptr_array_set_size(bases, 0);
    return bases;
}

bool ir_has_one_use(LLVMValueRef value)
{
    return LLVMIsAInstruction(value) && LLVMGetFirstUse(value) && !LLVMGetNextUse(LLVMGetFirstUse(value));
}

LLVMValueRef ir_base_object(LLVMValueRef pointer)
{
    g_autoptr(GPtrArray) bases = ir_base_objects(pointer, 1);
    return bases->len > 0 ? bases->pdata[0] : NULL;
}

struct ir_step ir_gep_step(LLVMModuleRef module, LLVMValueRef gep, unsigned operand)
{
    LLVMTypeRef outer = NULL, type = LLVMGetGEPSourceElementType(gep);
    unsigned field = 0;
    for (unsigned i = 2; i <= operand; i++) {
        outer = type;
        bool is_struct = LLVMGetTypeKind(outer) == LLVMStructTypeKind;
        field = is_struct ? (unsigned)LLVMConstIntGetZExtValue(LLVMGetOperand(gep, i)) : 0;
        type = is_struct ? LLVMStructGetTypeAtIndex(outer, field) : LLVMGetElementType(outer);
    }
    if (outer && LLVMGetTypeKind(outer) == LLVMStructTypeKind)
        return (struct ir_step){
            .constant = (int64_t)LLVMOffsetOfElement(LLVMGetModuleDataLayout(module), outer, field)};
    LLVMValueRef index = LLVMGetOperand(gep, operand);
    uint64_t scale = ir_size_of(module, type);
    if (LLVMIsAConstantInt(index))
        return (struct ir_step){.constant = (int64_t)((uint64_t)LLVMConstIntGetSExtValue(index) * scale)};
    return (struct ir_step){.index = index, .scale = (int64_t)scale};
}

void ir_before(LLVMBuilderRef builder, LLVMValueRef instruction)
{
    LLVMPositionBuilderBefore(builder, instruction);
    LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(instruction));
}

void ir_after(LLVMBuilderRef builder, LLVMValueRef instruction)
{
    ir_before(builder, LLVMIsAPHINode(instruction)
                           ? ir_first_after_phis(LLVMGetInstructionParent(instruction))
                           : LLVMGetNextInstruction(instruction));
}

LLVMBasicBlockRef ir_append_block(LLVMValueRef function, const char *name)
{
    return LLVMAppendBasicBlockInContext(ir_context(), function, name);
}

LLVMValueRef ir_call(LLVMBuilderRef builder, LLVMValueRef function, LLVMValueRef *arguments, unsigned count)
{
    return LLVMBuildCall2(builder, LLVMGlobalGetValueType(function), function, arguments, count, "");
}

LLVMValueRef ir_declare(LLVMModuleRef module, const char *name, LLVMTypeRef result, LLVMTypeRef *parameters,
                        unsigned count)
{
    return LLVMGetOrInsertFunction(module, name, strlen(name),
                                   LLVMFunctionType(result, parameters, count, false));
}

LLVMValueRef ir_intrinsic(LLVMBuilderRef builder, const char *name, LLVMTypeRef *overloads,
                          unsigned overload_count, LLVMValueRef *arguments, unsigned count)
{
    LLVMModuleRef module = LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)));
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    g_assert(id != 0);
    return ir_call(builder, LLVMGetIntrinsicDeclaration(module, id, overloads, overload_count), arguments,
                   count);
}

LLVMValueRef ir_offset(LLVMBuilderRef builder, LLVMValueRef pointer, LLVMValueRef bytes)
{
    if (LLVMIsAConstantInt(bytes) && LLVMIsNull(bytes))
        return pointer;
    return LLVMBuildGEP2(builder, ir_int(8), pointer, &bytes, 1, "");
}

LLVMValueRef ir_step_by(LLVMBuilderRef builder, LLVMValueRef pointer, LLVMValueRef index, int64_t scale)
{
    return LLVMBuildGEP2(builder, LLVMArrayType2(ir_int(8), (uint64_t)scale), pointer, &index, 1, "");
}

LLVMValueRef ir_repeat_byte(LLVMBuilderRef builder, LLVMValueRef byte, LLVMTypeRef word)
{
    return LLVMBuildMul(builder, LLVMBuildZExt(builder, byte, word, ""),
                        ir_constant(word, 0x0101010101010101), "");
}

LLVMValueRef ir_open_loop(LLVMBuilderRef builder, const char *name)
{
    LLVMBasicBlockRef before = LLVMGetInsertBlock(builder),
                      header = ir_append_block(LLVMGetBasicBlockParent(before), name);
    LLVMBuildBr(builder, header);
    LLVMPositionBuilderAtEnd(builder, header);
    LLVMValueRef counter = LLVMBuildPhi(builder, ir_int(32), "");
    ir_add_incoming(counter, ir_int32(0), before);
    return counter;
}

void ir_close_loop(LLVMBuilderRef builder, LLVMValueRef counter, unsigned step, LLVMValueRef bound)
{
    LLVMBasicBlockRef latch = LLVMGetInsertBlock(builder),
                      done = ir_append_block(LLVMGetBasicBlockParent(latch), "");
    LLVMValueRef next = LLVMBuildNUWAdd(builder, counter, ir_int32(step), "");
    ir_add_incoming(counter, next, latch);
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntULT, next, bound, ""),
                    LLVMGetInstructionParent(counter), done);
    LLVMPositionBuilderAtEnd(builder, done);
}

LLVMValueRef ir_load(LLVMBuilderRef builder, LLVMTypeRef type, LLVMValueRef address, unsigned alignment)
{
    LLVMValueRef load = LLVMBuildLoad2(builder, type, address, "");
    LLVMSetAlignment(load, alignment);
    return load;
}

LLVMValueRef ir_store(LLVMBuilderRef builder, LLVMValueRef value, LLVMValueRef address, unsigned alignment)
{
    LLVMValueRef store = LLVMBuildStore(builder, value, address);
    LLVMSetAlignment(store, alignment);
    return store;
}

LLVMValueRef ir_load_invariant(LLVMBuilderRef builder, LLVMTypeRef type, LLVMValueRef base, size_t offset)
{
    LLVMValueRef load =
        LLVMBuildLoad2(builder, type, ir_offset(builder, base, ir_int64((int64_t)offset)), "");
    ir_set_metadata(load, "invariant.load", ir_empty_node());
    return load;
}

LLVMValueRef ir_local(LLVMValueRef function, LLVMTypeRef type, const char *name)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(function);
    LLVMPositionBuilder(builder, entry, LLVMGetFirstInstruction(entry));
    return LLVMBuildAlloca(builder, type, name);
}

LLVMValueRef ir_splat(LLVMBuilderRef builder, LLVMValueRef scalar, unsigned lanes)
{
    LLVMValueRef none = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(scalar), lanes));
    LLVMValueRef first = LLVMBuildInsertElement(builder, none, scalar, ir_int32(0), "");
    return LLVMBuildShuffleVector(builder, first, none, LLVMConstNull(LLVMVectorType(ir_int(32), lanes)), "");
}

static LLVMValueRef shuffle_two(LLVMBuilderRef builder, LLVMValueRef low, LLVMValueRef high,
                                const unsigned *lanes, unsigned count)
{
    LLVMValueRef *indices = g_newa(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        indices[i] = ir_int32(lanes ? lanes[i] : i);
    return LLVMBuildShuffleVector(builder, low, high, LLVMConstVector(indices, count), "");
}

LLVMValueRef ir_shuffle(LLVMBuilderRef builder, LLVMValueRef vector, const unsigned *lanes, unsigned count)
{
    return shuffle_two(builder, vector, LLVMGetPoison(LLVMTypeOf(vector)), lanes, count);
}

LLVMValueRef ir_slice(LLVMBuilderRef builder, LLVMValueRef vector, unsigned first, unsigned step,
                      unsigned count)
{
    unsigned *lanes = g_newa(unsigned, count);
    for (unsigned i = 0; i < count; i++)
        lanes[i] = first + (i * step);
    return ir_shuffle(builder, vector, lanes, count);
}

LLVMValueRef ir_concatenate(LLVMBuilderRef builder, const LLVMValueRef *vectors, unsigned count)
{
    if (count == 1)
        return vectors[0];
    unsigned lanes = LLVMGetVectorSize(LLVMTypeOf(vectors[0])),
             low_count = 1U << (g_bit_storage(count - 1) - 1);
    LLVMValueRef low = ir_concatenate(builder, vectors, low_count);
    LLVMValueRef high = ir_concatenate(builder, vectors + low_count, count - low_count);
    if (count != 2 * low_count) {
        unsigned *padded = g_newa(unsigned, low_count *lanes);
        for (unsigned i = 0; i < low_count * lanes; i++)
            padded[i] = MIN(i, (count - low_count) * lanes);
        high = ir_shuffle(builder, high, padded, low_count * lanes);
    }
    return shuffle_two(builder, low, high, NULL, count * lanes);
}

void ir_add_incoming(LLVMValueRef phi, LLVMValueRef value, LLVMBasicBlockRef from)
{
    LLVMAddIncoming(phi, &value, &from, 1);
}

void ir_replace(LLVMValueRef instruction, LLVMValueRef value)
{
    LLVMReplaceAllUsesWith(instruction, value);
    LLVMInstructionEraseFromParent(instruction);
}

static unsigned metadata_kind(const char *name)
{
    return LLVMGetMDKindIDInContext(ir_context(), name, strlen(name));
}

void ir_move(LLVMBuilderRef builder, LLVMValueRef instruction)
{
    g_autofree char *name = g_strdup(ir_name(instruction));
    LLVMSetCurrentDebugLocation2(builder, NULL);
    LLVMInstructionRemoveFromParent(instruction);
    LLVMInsertIntoBuilderWithName(builder, instruction, name);
}

void ir_set_metadata(LLVMValueRef instruction, const char *kind, LLVMValueRef node)
{
    LLVMSetMetadata(instruction, metadata_kind(kind), node);
}

LLVMValueRef ir_metadata(LLVMValueRef instruction, const char *kind)
{
    return LLVMGetMetadata(instruction, metadata_kind(kind));
}

GPtrArray *ir_named_metadata(LLVMModuleRef module, const char *name)
{
    GPtrArray *nodes = g_ptr_array_new();
    g_ptr_array_set_size(nodes, (int)LLVMGetNamedMetadataNumOperands(module, name));
    LLVMGetNamedMetadataOperands(module, name, (LLVMValueRef *)nodes->pdata);
    return nodes;
}

LLVMValueRef ir_empty_node(void)
{
    return LLVMMetadataAsValue(ir_context(), LLVMMDNodeInContext2(ir_context(), NULL, 0));
}

LLVMValueRef ir_node_of(LLVMValueRef constant)
{
    LLVMMetadataRef operand = LLVMValueAsMetadata(constant);
    return LLVMMetadataAsValue(ir_context(), LLVMMDNodeInContext2(ir_context(), &operand, 1));
}

LLVMBasicBlockRef ir_split_before(LLVMValueRef instruction)
{
    /* The tail keeps the old block, so the phis of its successors stay right. */
    LLVMBasicBlockRef tail = LLVMGetInstructionParent(instruction);
    g_autofree char *name = g_strdup(LLVMGetBasicBlockName(tail));
    LLVMSetValueName2(LLVMBasicBlockAsValue(tail), "", 0);
    LLVMBasicBlockRef head = LLVMInsertBasicBlockInContext(ir_context(), tail, name);
    for (LLVMUseRef use; (use = LLVMGetFirstUse(LLVMBasicBlockAsValue(tail)));) {
        LLVMValueRef branch = LLVMGetUser(use);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++)
            if (LLVMGetSuccessor(branch, i) == tail)
                LLVMSetSuccessor(branch, i, head);
    }
    g_auto(LLVMBuilderRef) builder = ir_builder();
    LLVMPositionBuilderAtEnd(builder, head);
    for (LLVMValueRef moved; (moved = LLVMGetFirstInstruction(tail)) != instruction;) {
        g_autofree char *kept = g_strdup(ir_name(moved));
        LLVMInstructionRemoveFromParent(moved);
        LLVMInsertIntoBuilderWithName(builder, moved, kept);
    }
    LLVMBuildBr(builder, tail);
    return head;
}

LLVMBasicBlockRef ir_insert_if_then(LLVMBuilderRef builder, LLVMValueRef condition, LLVMValueRef instruction,
                                    const char *name)
{
    LLVMBasicBlockRef head = ir_split_before(instruction), tail = LLVMGetInstructionParent(instruction);
    LLVMBasicBlockRef then = LLVMInsertBasicBlockInContext(ir_context(), tail, name);
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(head));
    ir_before(builder, instruction);
    LLVMPositionBuilderAtEnd(builder, head);
    LLVMBuildCondBr(builder, condition, then, tail);
    LLVMPositionBuilderAtEnd(builder, then);
    return then;
}

struct global_replacement {
    LLVMBuilderRef builder;
    GHashTable *rebuilt;
    ir_global_maker *make;
    void *data;
};

static LLVMValueRef rebuild_from(LLVMBuilderRef builder, LLVMValueRef constant, LLVMValueRef *operands,
                                 unsigned count)
{
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (!LLVMIsAConstantExpr(constant)) {
        LLVMValueRef whole = LLVMGetPoison(type);
        for (unsigned i = 0; i < count; i++)
            whole = ir_is(constant, LLVMVectorTypeKind)
                        ? LLVMBuildInsertElement(builder, whole, operands[i], ir_int32(i), "")
                        : LLVMBuildInsertValue(builder, whole, operands[i], i, "");
        return whole;
    }
    LLVMOpcode opcode = LLVMGetConstOpcode(constant);
    if (opcode == LLVMGetElementPtr)
        return LLVMBuildGEP2(builder, LLVMGetGEPSourceElementType(constant), operands[0], operands + 1,
                             count - 1, "");
    return count == 1 ? LLVMBuildCast(builder, opcode, operands[0], type, "")
                      : LLVMBuildBinOp(builder, opcode, operands[0], operands[1], "");
}

static LLVMValueRef rebuild_constant(struct global_replacement *r, LLVMValueRef constant)
{
    if (!LLVMIsAConstant(constant) || LLVMIsAFunction(constant))
        return constant;
    LLVMValueRef result = g_hash_table_lookup(r->rebuilt, constant);
    if (result)
        return result;
    if (LLVMIsAGlobalValue(constant)) {
        result = r->make(r->builder, constant, r->data);
    } else if (LLVMGetNumOperands(constant) > 0) {
        unsigned count = (unsigned)LLVMGetNumOperands(constant);
        g_autofree LLVMValueRef *operands = g_new0(LLVMValueRef, count);
        bool changed = false;
        for (unsigned i = 0; i < count; i++) {
            operands[i] = rebuild_constant(r, LLVMGetOperand(constant, i));
            changed |= operands[i] != LLVMGetOperand(constant, i);
        }
        result = changed ? rebuild_from(r->builder, constant, operands, count) : NULL;
    }
    result = result ? result : constant;
    g_hash_table_insert(r->rebuilt, constant, result);
    return result;
}

void ir_replace_globals(LLVMValueRef function, ir_global_maker *make, void *data)
{
    LLVMValueRef first = ir_first_instruction(function);
    if (!first)
        return;
    g_auto(LLVMBuilderRef) builder = ir_builder();
    g_autoptr(GHashTable) rebuilt = g_hash_table_new(NULL, NULL);
    struct global_replacement r = {builder, rebuilt, make, data};
    LLVMPositionBuilderBefore(builder, first);
    EACH_INSTRUCTION_OF (instruction, function)
        EACH_OPERAND (i, instruction)
            LLVMSetOperand(instruction, i, rebuild_constant(&r, LLVMGetOperand(instruction, i)));
}

static unsigned attribute_kind(const char *name)
{
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

LLVMAttributeRef ir_attribute(const char *name, uint64_t value)
{
    if (g_str_has_prefix(name, "heddle-") || g_str_has_prefix(name, "nvvm."))
        return LLVMCreateStringAttribute(ir_context(), name, strlen(name), "", 0);
    g_assert(attribute_kind(name) != 0);
    return LLVMCreateEnumAttribute(ir_context(), attribute_kind(name), value);
}

LLVMAttributeRef ir_get_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name)
{
    return attribute_kind(name) ? LLVMGetEnumAttributeAtIndex(function, index, attribute_kind(name))
                                : LLVMGetStringAttributeAtIndex(function, index, name, strlen(name));
}

void ir_add_attribute(LLVMValueRef function_or_call, LLVMAttributeIndex index, const char *name,
                      uint64_t value)
{
    if (LLVMIsAFunction(function_or_call))
        LLVMAddAttributeAtIndex(function_or_call, index, ir_attribute(name, value));
    else
        LLVMAddCallSiteAttribute(function_or_call, index, ir_attribute(name, value));
}

void ir_remove_attribute(LLVMValueRef function_or_call, LLVMAttributeIndex index, const char *name)
{
    unsigned kind = attribute_kind(name);
    if (!LLVMIsAFunction(function_or_call))
        LLVMRemoveCallSiteEnumAttribute(function_or_call, index, kind);
    else if (kind)
        LLVMRemoveEnumAttributeAtIndex(function_or_call, index, kind);
    else
        LLVMRemoveStringAttributeAtIndex(function_or_call, index, name, strlen(name));
}

unsigned ir_argument_alignment(LLVMValueRef call, unsigned index)
{
    unsigned kind = LLVMGetEnumAttributeKind(ir_attribute("align", 1));
    LLVMAttributeRef attribute = LLVMGetCallSiteEnumAttribute(call, index + 1, kind);
    return attribute ? (unsigned)LLVMGetEnumAttributeValue(attribute) : 1;
}

void ir_make_pure(LLVMValueRef function)
{
    static const char *const attributes[] = {"memory", "nounwind", "willreturn"};
    for (size_t i = 0; i < G_N_ELEMENTS(attributes); i++)
        ir_add_attribute(function, LLVMAttributeFunctionIndex, attributes[i], 0);
}
