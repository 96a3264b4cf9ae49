/* Optimises a kernel as a GPU's compiler would, so that what is left to count is what a card would run.
 *
 * That compiler knows less than ours does: nothing of the launch. And it knows more: the source's `restrict`,
 * and that shared, constant and global memory never overlap. The pass "qualifiers" notes those before
 * "isolate" drops them. That compiler's maths functions are its own, so ours stay calls until the counting is
 * in place. */
#include "compiler/cpu/instrument/counter.h"

#include <string.h>

enum { MAX_UNROLLED_COPY = 256 };

struct qualifiers {
    GHashTable *constants; /* the names of the __constant__ variables */
    GArray *restricted;    /* the numbers of the kernel's parameters, from 1 */
};

/* Needs: the module as clang left it. */
struct qualifiers *note_qualifiers(const struct compilation *c)
{
    struct qualifiers *qualifiers = g_new(struct qualifiers, 1);
    *qualifiers = (struct qualifiers){g_hash_table_new(g_str_hash, g_str_equal),
                                      g_array_new(false, false, sizeof(unsigned))};
    EACH_GLOBAL (global, c->unit.module)
        if (address_space_of(global) == NVVM_CONSTANT)
            g_hash_table_add(qualifiers->constants, g_strdup(ir_name(global)));
    for (unsigned i = 1; i <= LLVMCountParams(c->unit.kernel); i++)
        if (ir_get_attribute(c->unit.kernel, i, "noalias"))
            g_array_append_val(qualifiers->restricted, i);
    return qualifiers;
}

/* Such as the arguments of printf. */
static bool is_for_runtime(LLVMValueRef local)
{
    EACH_USE (use, local)
        if (primitive_kind(LLVMGetUser(use)) == KIND_SERVICE)
            return true;
    return false;
}

static unsigned space_of_object(const struct counter *k, LLVMValueRef object)
{
    if (LLVMIsAArgument(object) && LLVMGetParamParent(object) == k->c->unit.kernel)
        return is_struct_argument(object) ? IN_CONSTANT : IN_GLOBAL;
    if (LLVMIsAAllocaInst(object))
        return is_for_runtime(object) ? IN_NOTHING : IN_LOCAL;
    if (!LLVMIsAGlobalVariable(object))
        return LLVMIsAConstant(object) ? 0 : IN_GLOBAL | IN_SHARED;
    if (g_strv_contains((const char *[]){"heddle.barrier_count", "heddle.named_barriers", NULL},
                        ir_name(object)))
        return IN_NOTHING;
    if (ir_in_section(object, SHARED_SECTION))
        return IN_SHARED;
    return !LLVMIsDeclaration(object) || g_hash_table_contains(k->qualifiers->constants, ir_name(object))
               ? IN_CONSTANT
               : IN_GLOBAL;
}

unsigned spaces_of(const struct counter *k, LLVMValueRef pointer)
{
    g_autoptr(GPtrArray) objects = ir_base_objects(pointer, G_MAXUINT);
    unsigned spaces = 0;
    for (unsigned i = 0; i < objects->len; i++)
        spaces |= space_of_object(k, objects->pdata[i]);
    return spaces;
}

bool is_maths_function(LLVMValueRef function)
{
    return LLVMIsDeclaration(function) && g_str_has_prefix(ir_name(function), "__heddle_") &&
           !primitive_named(ir_name(function)) && LLVMCountParams(function) > 0 &&
           (ir_is(LLVMGetParam(function, 0), LLVMFloatTypeKind) ||
            ir_is(LLVMGetParam(function, 0), LLVMDoubleTypeKind));
}

static void mark_maths_pure(LLVMValueRef function)
{
    if (!is_maths_function(function) || ir_is(LLVMGetLastParam(function), LLVMPointerTypeKind))
        return;
    ir_make_pure(function);
    ir_remove_attribute(function, LLVMAttributeFunctionIndex, "convergent");
    EACH_USE (use, function)
        if (LLVMIsACallInst(LLVMGetUser(use)))
            ir_remove_attribute(LLVMGetUser(use), LLVMAttributeFunctionIndex, "convergent");
}

static LLVMMetadataRef name_node(const char *name)
{
    return LLVMMDStringInContext2(ir_context(), name, strlen(name));
}

/* To LLVM's type-based alias analysis, each space is a type. */
static LLVMValueRef tag_of(const char *space)
{
    LLVMMetadataRef zero = LLVMValueAsMetadata(ir_int64(0));
    LLVMMetadataRef root = LLVMMDNodeInContext2(ir_context(), IR_LIST(LLVMMetadataRef, name_node("spaces")));
    LLVMMetadataRef type =
        LLVMMDNodeInContext2(ir_context(), IR_LIST(LLVMMetadataRef, name_node(space), root, zero));
    return LLVMMetadataAsValue(
        ir_context(), LLVMMDNodeInContext2(ir_context(), IR_LIST(LLVMMetadataRef, type, type, zero)));
}

static void separate_spaces(const struct counter *k)
{
    EACH_INSTRUCTION_OF (access, k->c->unit.kernel) {
        unsigned spaces = ir_address(access) ? spaces_of(k, ir_address(access)) : 0;
        const char *name = spaces == IN_GLOBAL     ? "global"
                           : spaces == IN_SHARED   ? "shared"
                           : spaces == IN_CONSTANT ? "constant"
                                                   : NULL;
        if (name)
            ir_set_metadata(access, "tbaa", tag_of(name));
    }
}

/* As in nvptx/optimise.c, `restrict` stays only where it moves no load across a barrier that matters. */
static void restore_restrict(const struct counter *k)
{
    LLVMValueRef kernel = k->c->unit.kernel;
    unit_optimise(&k->c->unit, "cgscc(function-attrs)");
    bool never_synchronises = ir_get_attribute(kernel, LLVMAttributeFunctionIndex, "nosync");
    for (unsigned n = 0; n < k->qualifiers->restricted->len; n++) {
        unsigned i = g_array_index(k->qualifiers->restricted, unsigned, n);
        if (never_synchronises || ir_get_attribute(kernel, i, "readonly"))
            ir_add_attribute(kernel, i, "noalias", 0);
    }
}

/* As a load and a store, the copy of a float4 can be forwarded and hoisted. */
static void expand_vector_copies(struct compilation *c)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    LLVMTypeRef type = LLVMVectorType(ir_int(32), WIDEST_REQUEST / sizeof(float));
    EACH_INSTRUCTION_OF (call, c->unit.kernel)
        if (ir_calls(call, "llvm.memcpy") && LLVMGetOperand(call, 2) == ir_int64(WIDEST_REQUEST) &&
            LLVMIsNull(LLVMGetOperand(call, 3))) {
            ir_before(builder, call);
            ir_store(builder, ir_load(builder, type, LLVMGetOperand(call, 1), ir_argument_alignment(call, 1)),
                     LLVMGetOperand(call, 0), ir_argument_alignment(call, 0));
            LLVMInstructionEraseFromParent(call);
        }
}

static void expand_long_copies(struct compilation *c)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    EACH_FUNCTION (function, c->unit.module)
        EACH_INSTRUCTION_OF (call, function) {
            if (!ir_calls(call, "llvm.memset") && !ir_calls(call, "llvm.memcpy"))
                continue;
            LLVMValueRef length = LLVMIsAConstantInt(LLVMGetOperand(call, 2));
            if (!length || LLVMConstIntGetZExtValue(length) > MAX_UNROLLED_COPY)
                expand_copy_as_loop(builder, call);
        }
}

void imitate_gpu_compiler(const struct counter *k)
{
    struct compilation *c = k->c;
    struct unit *unit = &c->unit;
    expand_builtins(unit);
    inline_calls(unit);
    lower_ptx_registers(unit);
    contract_multiply_adds(unit, c->machine.fuses);
    EACH_FUNCTION (function, unit->module)
        mark_maths_pure(function);
    /* ptxas lays out shared memory itself, so it knows more of its alignment than the source says. */
    EACH_GLOBAL (global, unit->module)
        if (ir_in_section(global, SHARED_SECTION))
            LLVMSetAlignment(global, MAX(WIDEST_REQUEST, LLVMGetAlignment(global)));
    separate_spaces(k);
    restore_restrict(k);
    IR_SET_OPTIONS("--unroll-threshold=2000");
    simplify_and_unroll(c);
    expand_vector_copies(c);
    separate_spaces(k);
    unit_optimise(unit,
                  "function(gvn<no-pre>,sccp,correlated-propagation,instcombine<no-verify-fixpoint>,"
                  "dse,loop-mssa(licm),adce,simplifycfg<hoist-common-insts;sink-common-insts>,"
                  "simplifycfg,instcombine<no-verify-fixpoint>,infer-alignment,lower-switch),globaldce");
    expand_long_copies(c);
}
