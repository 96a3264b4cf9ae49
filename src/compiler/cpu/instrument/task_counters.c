/* Counts for BANG C. It has no warps: what matters is what a core copies, and how long its vectors are.
 * Needs: nothing inlined yet, so that the program's calls of intrinsics still have their names. */
#include "compiler/cpu/instrument/counter.h"

#include "common/bang.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

/* The intrinsic that a function is, from its mangled name; or NULL. */
static char *intrinsic_name(LLVMValueRef function)
{
    static const char *const families[] = {"__bang_",    "__cn_vector_", "__memcpy",  "__gather",
                                           "__scatter",  "__nramset",    "__sramset", "__gdramset",
                                           "__ldramset", "__memset_nram"};
    char *name = NULL;
    size_t length = g_str_has_prefix(ir_name(function), "_Z") ? strtoul(ir_name(function) + 2, &name, 10) : 0;
    for (size_t i = 0; length > 0 && i < G_N_ELEMENTS(families); i++)
        if (g_str_has_prefix(name, families[i]))
            return g_strndup(name, length);
    return NULL;
}

static bool copies(const char *name)
{
    return g_regex_match_simple("^__(memcpy|gather|scatter|bang_move$)", name, G_REGEX_RAW, 0);
}

/* The headers give the sides of an operand these names. A convolution counts its input, and a product of
 * matrices its multiplications. */
static LLVMValueRef count_elements(LLVMBuilderRef builder, LLVMValueRef call)
{
    static const char *const sides[] = {"n", "m", "k", "c", "ci", "co", "h", "w", NULL};
    LLVMValueRef callee = ir_callee(call), elements = ir_int64(1);
    bool has_shape = strstr(ir_name(callee), "__bang_matmul"), convolves = strstr(ir_name(callee), "conv");
    for (unsigned i = 0; i < LLVMCountParams(callee); i++) {
        const char *name = ir_name(LLVMGetParam(callee, i));
        LLVMValueRef argument = LLVMGetOperand(call, i);
        bool is_other = (strcmp(name, "k") == 0 && !has_shape) || (strcmp(name, "co") == 0 && convolves);
        if (ir_is(argument, LLVMIntegerTypeKind) && g_strv_contains(sides, name) && !is_other)
            elements = LLVMBuildMul(builder, elements, LLVMBuildSExt(builder, argument, ir_int(64), ""), "");
    }
    return elements;
}

static LLVMValueRef is_compute_core(LLVMBuilderRef builder)
{
    LLVMValueRef is_alone =
        LLVMBuildICmp(builder, LLVMIntEQ, primitive_index(builder, PRIMITIVE_block_dim_x), ir_int32(1), "");
    return LLVMBuildOr(builder, is_alone,
                       LLVMBuildIsNotNull(builder, primitive_index(builder, PRIMITIVE_thread_x), ""), "");
}

static uint32_t add_named_site(struct counter *k, LLVMValueRef instruction, const char *name,
                               struct probe_site site)
{
    site.object = sites_intern(k->sites, name);
    return add_count_site(k, instruction, site);
}

static void count_intrinsic(struct counter *k, LLVMValueRef call, const char *name)
{
    if (!copies(name)) {
        report_at(k, add_named_site(k, call, name, (struct probe_site){.kind = COUNT_INTRINSIC}),
                  is_compute_core(k->builder), count_elements(k->builder, call));
        return;
    }
    report_at(k, add_count_site(k, call, (struct probe_site){.kind = COUNT_COPY}), NULL, NULL);
    for (unsigned direction = 0; direction < COUNT_DIRECTIONS; direction++)
        add_named_site(k, call, name, (struct probe_site){.kind = COUNT_DIRECTION, .space = direction});
}

static void count_piece(struct counter *k, LLVMValueRef call)
{
    LLVMValueRef value = LLVMBuildMul(k->builder, LLVMGetOperand(call, 2), ir_int64(COUNT_DIRECTIONS), "");
    value = LLVMBuildAdd(k->builder, value,
                         LLVMBuildZExt(k->builder, LLVMGetOperand(call, 3), ir_int(64), ""), "");
    report_at(k, add_count_site(k, NULL, (struct probe_site){.kind = COUNT_PIECE}), NULL, value);
}

/* An image keeps no line for a variable, so it takes that of its earliest use. */
static LLVMValueRef earliest_use(LLVMValueRef value, LLVMValueRef earliest)
{
    EACH_USE (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!LLVMIsAInstruction(user))
            earliest = earliest_use(user, earliest);
        else if (LLVMGetDebugLocLine(user) &&
                 (!earliest || LLVMGetDebugLocLine(user) < LLVMGetDebugLocLine(earliest)))
            earliest = user;
    }
    return earliest;
}

static void list_on_chip_variables(struct counter *k, enum bang_space space)
{
    g_autofree char *section = g_strconcat("heddle.", bang_section(space), NULL);
    EACH_GLOBAL (global, k->c->unit.module)
        if (ir_in_section(global, section))
            add_named_site(k, earliest_use(global, NULL), ir_name(global),
                           (struct probe_site){
                               .kind = COUNT_ON_CHIP,
                               .bytes = ir_variable_size(global),
                               .space = space,
                               .weight = bang_capacity(space, k->c->architecture) << 10,
                           });
}

void count_tasks(struct counter *k)
{
    for (enum bang_space space = 0; space < BANG_SPARE; space++)
        list_on_chip_variables(k, space);
    EACH_FUNCTION (function, k->c->unit.module)
        EACH_INSTRUCTION_OF (call, function) {
            /* The headers' own functions have no lines. */
            g_autofree char *name =
                ir_callee(call) && LLVMGetSubprogram(function) ? intrinsic_name(ir_callee(call)) : NULL;
            ir_before(k->builder, call);
            if (name)
                count_intrinsic(k, call, name);
            else if (ir_calls(call, "__heddle_note_copy"))
                count_piece(k, call);
        }
}
