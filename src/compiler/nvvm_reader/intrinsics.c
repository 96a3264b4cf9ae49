/* The pass "intrinsics" leaves none of NVVM's, nor any other that LLVM does not know and would call as a
 * function. Those that most kernels use become primitives, and the rest the PTX of intrinsics.def.
 *
 *     llvm.nvvm.read.ptx.sreg.tid.x()     =>     __heddle_thread_x()
 *     llvm.nvvm.add.rz.f(%a, %b)          =>     asm "add.rz.f32 $0, $1, $2;"
 *     llvm.sin.f32(%x), frem %x, %y       =>     __heddle_sinf(%x), __heddle_fmodf(%x, %y) */
#include "compiler/core/source.h"
#include "compiler/nvvm_reader/reader.h"
#include "compiler/passes/passes.h"

#include <string.h>

#define PREFIX "llvm.nvvm."

enum { WARP_SIZE = 32 };

static const struct {
    const char *pattern, *text;
} rows[] = {
#define INTRINSIC(pattern, text) {"^" pattern "(?:\\.p\\d\\w*)*$", text},
#include "compiler/nvvm_reader/intrinsics.def"
#undef INTRINSIC
};

static LLVMValueRef read_register(LLVMBuilderRef builder, const char *name)
{
    static const struct {
        const char *name;
        enum primitive x;
    } indices[] = {{"tid.", PRIMITIVE_thread_x},
                   {"ctaid.", PRIMITIVE_block_x},
                   {"ntid.", PRIMITIVE_block_dim_x},
                   {"nctaid.", PRIMITIVE_grid_dim_x}};
    for (size_t i = 0; i < G_N_ELEMENTS(indices); i++) {
        const char *axis = g_str_has_prefix(name, indices[i].name) ? name + strlen(indices[i].name) : "";
        if (strlen(axis) == 1 && strchr("xyz", *axis))
            return primitive_index(builder, indices[i].x + (*axis - 'x'));
    }
    if (g_str_equal(name, "laneid"))
        return primitive_index(builder, PRIMITIVE_lane);
    return g_str_equal(name, "warpsize") ? ir_int32(WARP_SIZE) : NULL;
}

static LLVMValueRef count_at_barrier(LLVMBuilderRef builder, LLVMValueRef predicate)
{
    return primitive_call(builder, PRIMITIVE_barrier_count, ir_int(32),
                          VALUES(LLVMBuildZExt(builder, predicate, ir_int(32), "")));
}

/* Barrier 0 of all threads is __syncthreads. */
static LLVMValueRef synchronise(LLVMBuilderRef builder, LLVMValueRef call, const char *name)
{
    if (!g_str_has_suffix(name, ".all") || LLVMGetOperand(call, 0) != ir_int32(0))
        return NULL;
    if (g_str_has_prefix(name, "sync."))
        return primitive_call(builder, PRIMITIVE_barrier, ir_void(), NULL, 0);
    LLVMValueRef predicate = LLVMGetOperand(call, 1);
    if (g_str_has_prefix(name, "red.and."))
        return LLVMBuildIsNull(builder, count_at_barrier(builder, LLVMBuildNot(builder, predicate, "")), "");
    LLVMValueRef count = count_at_barrier(builder, predicate);
    return g_str_has_prefix(name, "red.or.") ? LLVMBuildIsNotNull(builder, count, "") : count;
}

static const char *after(const char *name, const char *prefix)
{
    return g_str_has_prefix(name, prefix) ? name + strlen(prefix) : NULL;
}

static LLVMValueRef as_primitive(LLVMBuilderRef builder, LLVMValueRef call, const char *name)
{
    if (!LLVMGetIntrinsicID(ir_callee(call)))
        return NULL;
    if (after(name, "read.ptx.sreg."))
        return read_register(builder, after(name, "read.ptx.sreg."));
    return after(name, "barrier.cta.") ? synchronise(builder, call, after(name, "barrier.cta.")) : NULL;
}

static char *name_with_mode(LLVMValueRef call, const char *name)
{
    bool is_second = g_str_equal(name, "shfl.sync.i32") || g_str_equal(name, "vote.sync");
    LLVMValueRef mode = (is_second || g_str_equal(name, "membar")) && LLVMGetNumArgOperands(call) > is_second
                            ? LLVMIsAConstantInt(LLVMGetOperand(call, is_second))
                            : NULL;
    return mode ? g_strdup_printf("%s/%llu", name, LLVMConstIntGetZExtValue(mode)) : g_strdup(name);
}

static char *find_text(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(GRegex) pattern = g_regex_new(rows[i].pattern, G_REGEX_RAW, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        if (g_regex_match(pattern, name, 0, &match))
            return g_match_info_expand_references(match, rows[i].text, NULL);
    }
    return NULL;
}

/* An asm statement as it is put together. */
struct statement {
    LLVMModuleRef module;
    GString *constraints, *operands;
    unsigned count;
};

/* Returns the type of the register that holds it: 16-bit reals and vectors are only bits. */
static LLVMTypeRef add_operand(struct statement *s, LLVMTypeRef type, const char *prefix, bool is_immediate)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    unsigned bits =
        LLVMTypeIsSized(type) ? LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(s->module), type) : 0;
    bool is_real = kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind;
    const char *letter = bits == 1    ? "b"
                         : bits == 16 ? "h"
                                      : (const char *[]){"r", "l", "f", "d"}[2 * is_real + (bits == 64)];
    g_string_append_printf(s->constraints, "%s%s%s", s->count ? "," : "", prefix,
                           is_immediate ? "n" : letter);
    g_string_append_printf(s->operands, "%s$%u", s->count ? ", " : "", s->count);
    s->count++;
    return is_real || kind == LLVMPointerTypeKind || !bits ? type : ir_int(bits);
}

static LLVMTypeRef add_results(struct statement *s, LLVMTypeRef type)
{
    if (LLVMGetTypeKind(type) != LLVMStructTypeKind)
        return type == ir_void() ? type : add_operand(s, type, "=", false);
    unsigned count = LLVMCountStructElementTypes(type);
    g_autofree LLVMTypeRef *parts = g_new(LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++)
        parts[i] = add_operand(s, LLVMStructGetTypeAtIndex(type, i), "=", false);
    return LLVMStructTypeInContext(ir_context(), parts, count, false);
}

static LLVMValueRef add_argument(struct statement *s, LLVMBuilderRef builder, LLVMValueRef call,
                                 unsigned index, const char *text)
{
    LLVMValueRef value = LLVMGetOperand(call, index);
    if (ir_is(value, LLVMPointerTypeKind)) {
        bool is_shared = strstr(text, ".shared") && !after(text, "isspacep") &&
                         (address_space_of(value) == NVVM_SHARED || after(text, "ldmatrix"));
        value = LLVMBuildPointerCast(builder, value, ir_pointer(), "");
        if (is_shared)
            value = primitive_call(builder, PRIMITIVE_shared_offset, ir_int(32), VALUES(value));
    }
    bool is_immediate = ir_get_attribute(ir_callee(call), index + 1, "immarg");
    return LLVMBuildBitCast(builder, value, add_operand(s, LLVMTypeOf(value), "", is_immediate), "");
}

static bool is_pure(LLVMValueRef intrinsic)
{
    LLVMAttributeRef memory = ir_get_attribute(intrinsic, LLVMAttributeFunctionIndex, "memory");
    return LLVMGetIntrinsicID(intrinsic) && memory && LLVMGetEnumAttributeValue(memory) == 0 &&
           !ir_get_attribute(intrinsic, LLVMAttributeFunctionIndex, "convergent");
}

static LLVMValueRef as_assembly(LLVMBuilderRef builder, LLVMValueRef call, const char *text)
{
    g_autoptr(GString) constraints = g_string_new(""), operands = g_string_new(""), ptx = g_string_new(text);
    struct statement s = {LLVMGetGlobalParent(ir_callee(call)), constraints, operands, 0};
    LLVMTypeRef result = add_results(&s, LLVMTypeOf(call));
    unsigned count = LLVMGetNumArgOperands(call);
    g_autofree LLVMValueRef *arguments = g_new(LLVMValueRef, count);
    g_autofree LLVMTypeRef *types = g_new(LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++) {
        arguments[i] = add_argument(&s, builder, call, i, text);
        types[i] = LLVMTypeOf(arguments[i]);
    }
    bool has_effects = !is_pure(ir_callee(call));
    if (has_effects)
        g_string_append(constraints, s.count ? ",~{memory}" : "~{memory}");
    g_string_replace(ptx, "@", operands->str, 0);
    g_string_append(ptx, *text == '{' ? "" : ";");
    LLVMTypeRef type = LLVMFunctionType(result, types, count, false);
    LLVMValueRef assembly = LLVMGetInlineAsm(type, ptx->str, ptx->len, constraints->str, constraints->len,
                                             has_effects, false, LLVMInlineAsmDialectATT, false);
    LLVMValueRef value = LLVMBuildCall2(builder, type, assembly, arguments, count, "");
    ir_add_attribute(value, LLVMAttributeFunctionIndex, has_effects ? "convergent" : "memory", 0);
    ir_add_attribute(value, LLVMAttributeFunctionIndex, "nounwind", 0);
    return reinterpret(builder, value, LLVMTypeOf(call));
}

static LLVMValueRef lower_own(GHashTable *texts, LLVMBuilderRef builder, LLVMValueRef call, const char *name)
{
    LLVMValueRef value = as_primitive(builder, call, name);
    if (value)
        return value;
    if (after(name, "ldu.global.") && LLVMGetIntrinsicID(ir_callee(call)))
        return ir_load(builder, LLVMTypeOf(call), LLVMGetOperand(call, 0), 1);
    g_autofree char *key = name_with_mode(call, name);
    if (!g_hash_table_contains(texts, key))
        g_hash_table_insert(texts, g_strdup(key), find_text(key));
    const char *text = g_hash_table_lookup(texts, key);
    return text ? as_assembly(builder, call, text) : NULL;
}

/* The function of the device library that does what a card has no instruction for, or NULL. */
static const char *library_function(LLVMValueRef instruction)
{
    static const char *const names[] = {"sin",   "cos",  "tan",  "asin",  "acos", "atan",
                                        "atan2", "sinh", "cosh", "tanh",  "exp",  "exp2",
                                        "exp10", "log",  "log2", "log10", "pow"};
    if (ir_opcode(instruction) == LLVMFRem)
        return "fmod";
    const char *name = ir_calls(instruction, "llvm.") ? after(ir_name(ir_callee(instruction)), "llvm.") : "";
    for (size_t i = 0; *name && i < G_N_ELEMENTS(names); i++)
        if (after(name, names[i]) && name[strlen(names[i])] == '.')
            return names[i];
    return NULL;
}

static LLVMValueRef call_library(struct unit *unit, LLVMBuilderRef builder, LLVMValueRef instruction)
{
    LLVMTypeRef type = LLVMTypeOf(instruction);
    if (!ir_is(instruction, LLVMFloatTypeKind) && !ir_is(instruction, LLVMDoubleTypeKind))
        return NULL;
    g_autofree char *name = g_strconcat("__heddle_", library_function(instruction),
                                        ir_is(instruction, LLVMFloatTypeKind) ? "f" : "", NULL);
    unsigned count = LLVMIsACallInst(instruction) ? LLVMGetNumArgOperands(instruction) : 2;
    return ir_call(builder, ir_declare(unit->module, name, type, (LLVMTypeRef[]){type, type}, count),
                   (LLVMValueRef[]){LLVMGetOperand(instruction, 0), LLVMGetOperand(instruction, 1)}, count);
}

/* NVVM's atomic intrinsics are relaxed. LLVM's parser gives their replacements the strongest order. */
static void relax(LLVMValueRef update)
{
    LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(update);
    if (LLVMGetOrdering(update) == LLVMAtomicOrderingSequentiallyConsistent &&
        (operation == LLVMAtomicRMWBinOpFAdd || operation == LLVMAtomicRMWBinOpUIncWrap ||
         operation == LLVMAtomicRMWBinOpUDecWrap))
        LLVMSetOrdering(update, LLVMAtomicOrderingMonotonic);
}

static void lower(struct unit *unit, GHashTable *texts, LLVMBuilderRef builder, LLVMValueRef instruction)
{
    const char *name = ir_calls(instruction, "llvm.") ? ir_name(ir_callee(instruction)) : NULL;
    LLVMValueRef value = NULL;
    ir_before(builder, instruction);
    if (library_function(instruction))
        value = call_library(unit, builder, instruction);
    else if (name && after(name, PREFIX))
        value = lower_own(texts, builder, instruction, after(name, PREFIX));
    else if (!name || LLVMGetIntrinsicID(ir_callee(instruction)))
        return;
    if (value) {
        ir_replace(instruction, value);
        return;
    }
    g_autofree char *caller = source_name(LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction)));
    unit_fail(unit, "error: %s is not supported as it is used in %s", name ? name : "frem", caller);
}

void nvvm_lower_intrinsics(struct unit *unit)
{
    g_autoptr(GHashTable) texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_auto(LLVMBuilderRef) builder = ir_builder();
    EACH_FUNCTION (function, unit->module)
        EACH_INSTRUCTION_OF (instruction, function)
            if (LLVMIsAAtomicRMWInst(instruction))
                relax(instruction);
            else
                lower(unit, texts, builder, instruction);
    EACH_FUNCTION (function, unit->module)
        if (after(ir_name(function), PREFIX) && !LLVMGetFirstUse(function))
            LLVMDeleteFunction(function);
}
