#include "compiler/nvvm_reader/reader.h"

#include "compiler/core/floats.h"
#include "compiler/passes/passes.h"

#include <string.h>

enum { HOPPER = 90 }; /* the newest card that PTX is made for; later ones take that */

static bool is_undefined(LLVMValueRef function)
{
    const char *name = ir_name(function);
    return LLVMIsDeclaration(function) && LLVMGetFirstUse(function) && !g_str_has_prefix(name, "llvm.") &&
           !g_str_has_prefix(name, "__heddle_");
}

void nvvm_link_library(struct unit *unit)
{
    g_autoptr(GPtrArray) wanted = g_ptr_array_new_with_free_func(g_free);
    EACH_FUNCTION (function, unit->module)
        if (is_undefined(function))
            g_ptr_array_add(wanted, g_strdup(ir_name(function)));
    if (wanted->len > 0)
        link_library(unit, NVVM_LIBRARY);
    for (unsigned i = 0; i < wanted->len; i++) {
        LLVMValueRef function = LLVMGetNamedFunction(unit->module, wanted->pdata[i]);
        if (!LLVMIsDeclaration(function))
            LLVMSetLinkage(function, LLVMInternalLinkage);
    }
}

static int reflect(const char *question, const struct nvvm_options *options)
{
    const struct {
        const char *question;
        int answer;
    } answers[] = {{"__CUDA_ARCH", 10 * options->architecture},
                   {"__CUDA_FTZ", options->flushes},
                   {"__CUDA_PREC_DIV", options->divides_exactly},
                   {"__CUDA_PREC_SQRT", options->roots_exactly}};
    for (size_t i = 0; i < G_N_ELEMENTS(answers); i++)
        if (g_str_equal(question, answers[i].question))
            return answers[i].answer;
    return 0;
}

/* A library asks about the options by a string, and what it then does not do need not be supported. */
static void answer_reflections(struct unit *unit, const struct nvvm_options *options, const char *name)
{
    LLVMValueRef function = LLVMGetNamedFunction(unit->module, name);
    if (!function)
        return;
    EACH_USE (use, function) {
        LLVMValueRef call = LLVMGetUser(use), text = is_callee(use) ? LLVMGetOperand(call, 0) : NULL;
        while (text && (ir_operator(text) == LLVMAddrSpaceCast || ir_operator(text) == LLVMGetElementPtr ||
                        ir_operator(text) == LLVMBitCast))
            text = LLVMGetOperand(text, 0);
        text = LLVMIsAGlobalVariable(text) ? LLVMGetInitializer(text) : NULL;
        if (!LLVMIsAConstantDataArray(text) || !LLVMIsConstantString(text)) {
            unit_fail(unit, "error: %s takes only a constant string", name);
            return;
        }
        size_t length = 0;
        const char *bytes = LLVMGetAsString(text, &length);
        g_autofree char *question = g_strndup(bytes, length);
        ir_replace(call, ir_constant(LLVMTypeOf(call), reflect(question, options)));
    }
    unit_optimise(unit, "function(sccp,simplifycfg),globaldce");
}

static void set(LLVMValueRef function, const char *key, const char *value)
{
    LLVMAddTargetDependentFunctionAttr(function, key, value);
}

static void set_number(LLVMValueRef function, const char *key, int number)
{
    g_autofree char *value = g_strdup_printf("%d", number);
    set(function, key, value);
}

static void allow_fusing(LLVMValueRef function)
{
    EACH_INSTRUCTION_OF (instruction, function) {
        LLVMOpcode opcode = ir_opcode(instruction);
        if (opcode == LLVMFAdd || opcode == LLVMFSub || opcode == LLVMFMul)
            LLVMSetFastMathFlags(instruction, LLVMGetFastMathFlags(instruction) | LLVMFastMathAllowContract);
    }
}

/* Options become the attributes that Heddle's nvcc gives each function, and so outlast a link. */
static void apply_options(LLVMValueRef function, const struct nvvm_options *options)
{
    const LLVMAttributeIndex whole = LLVMAttributeFunctionIndex;
    g_autofree char *card =
        g_strdup_printf("%d%s", MIN(options->architecture, HOPPER),
                        options->architecture == HOPPER && options->is_specific ? "a" : "");
    set(function, "heddle-architecture", card);
    if (options->max_registers && !ir_get_attribute(function, whole, "nvvm.maxnreg"))
        set_number(function, "nvvm.maxnreg", options->max_registers);
    if (options->flushes)
        set(function, FLUSHING_ATTRIBUTE, "preserve-sign,preserve-sign");
    if (!options->divides_exactly)
        set(function, FULL_RANGE_DIVISION, "");
    if (!options->roots_exactly)
        set(function, APPROXIMATE_ROOT, "");
    if (options->fuses && options->optimises)
        allow_fusing(function);
    if (!options->optimises && !ir_get_attribute(function, whole, "alwaysinline")) {
        ir_remove_attribute(function, whole, "minsize");
        ir_remove_attribute(function, whole, "optsize");
        ir_add_attribute(function, whole, "optnone", 0);
        ir_add_attribute(function, whole, "noinline", 0);
    }
}

/* To NVVM any function may hold a barrier, and none is the C library's. */
static void describe_functions(struct unit *unit, const struct nvvm_options *options)
{
    EACH_FUNCTION (function, unit->module) {
        if (!LLVMIsDeclaration(function))
            apply_options(function, options);
        if (LLVMIsDeclaration(function) ? is_undefined(function)
                                        : !g_str_has_prefix(ir_name(function), "__nv_")) {
            ir_add_attribute(function, LLVMAttributeFunctionIndex, "convergent", 0);
            ir_add_attribute(function, LLVMAttributeFunctionIndex, "nounwind", 0);
            ir_add_attribute(function, LLVMAttributeFunctionIndex, "nobuiltin", 0);
        }
    }
}

static void read_annotation(struct unit *unit, LLVMValueRef annotation)
{
    LLVMValueRef variable = LLVMGetNumOperands(annotation) ? LLVMGetOperand(annotation, 0) : NULL;
    for (int i = 1; LLVMIsAGlobalVariable(variable) && i < LLVMGetNumOperands(annotation); i += 2) {
        const char *key = LLVMGetMDString(LLVMGetOperand(annotation, i), &(unsigned){0});
        if (g_strcmp0(key, "managed") == 0)
            add_note(variable, MANAGED_NOTE);
        else if (key && g_strv_contains((const char *[]){"texture", "surface", "sampler", NULL}, key))
            unit_fail(unit, "error: the %s variable %s is not supported", key, ir_name(variable));
    }
}

/* The host may ask for any variable that is exported, and write it. */
static void describe_variables(struct unit *unit)
{
    g_autoptr(GPtrArray) annotations = ir_named_metadata(unit->module, "nvvm.annotations");
    for (unsigned i = 0; i < annotations->len; i++)
        read_annotation(unit, annotations->pdata[i]);
    EACH_GLOBAL (global, unit->module) {
        LLVMLinkage linkage = LLVMGetLinkage(global);
        if (address_space_of(global) == NVVM_CONSTANT)
            add_note(global, CONSTANT_NOTE);
        if (address_space_of(global) == NVVM_SHARED && !LLVMIsDeclaration(global))
            LLVMSetInitializer(global, LLVMGetUndef(LLVMGlobalGetValueType(global)));
        else if (!LLVMIsDeclaration(global) && !LLVMIsGlobalConstant(global) &&
                 (linkage == LLVMExternalLinkage || linkage == LLVMWeakAnyLinkage ||
                  (linkage == LLVMCommonLinkage && LLVMGetFirstUse(global))))
            LLVMSetExternallyInitialized(global, true);
    }
}

static void reflect_options(struct unit *unit, const struct nvvm_options *options)
{
    answer_reflections(unit, options, "__nvvm_reflect");
    answer_reflections(unit, options, "llvm.nvvm.reflect");
}

void nvvm_read(struct unit *unit, struct bundle modules, const struct nvvm_options *options)
{
    PASS(unit, "modules", nvvm_link_modules(unit, modules));
    PASS(unit, "reflections", reflect_options(unit, options));
    PASS(unit, "intrinsics", nvvm_lower_intrinsics(unit));
    PASS(unit, "library", nvvm_link_library(unit));
    PASS(unit, "calls", adapt_calls(unit));
    PASS(unit, "functions", describe_functions(unit, options));
    PASS(unit, "variables", describe_variables(unit));
    /* A front end's temporaries are no memory, for the checker and the profiler to watch. */
    PASS(unit, "temporaries", unit_optimise(unit, "function(unreachableblockelim,sroa<preserve-cfg>)"));
    if (!unit->error)
        LLVMAddNamedMetadataOperand(unit->module, FROM_NVVM_NOTE, ir_empty_node());
}
