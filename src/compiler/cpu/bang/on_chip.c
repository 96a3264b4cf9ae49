/* The pass "place-on-chip" gives BANG C's on-chip variables their addresses in scratch memory:
 *
 *     cluster:  SRAM, then the memory of each of its five cores
 *     core:     NRAM, WRAM, LDRAM, the intrinsics' spare room
 *
 *     __nram__ char small[16], large[256];     =>     large at shared(), and small at shared() + 256
 *
 * Each memory is followed by as much again as the architecture has. Published programs write far past small
 * arrays, which on a card lands in the unused rest; so too the largest variables come first. A page that
 * nothing touches costs nothing.
 *
 * Needs: optimised code, in which "tasks" has made the variables declarations. */
#include "common/bang.h"
#include "compiler/cpu/bang/bang.h"

#include <string.h>

#define PREFIX "heddle."

enum { ALIGNMENT = 128, STAGGER = 5 * ALIGNMENT /* keeps cores apart in the cache's sets */ };

struct layout {
    struct compilation *c;
    GHashTable *offsets;
    uint64_t sram_bytes, core_bytes;
    bool cores_coexist; /* or else each task takes over the memory of the one before */
};

static enum bang_space space_of(LLVMValueRef global, const char *prefix)
{
    const char *section = LLVMGetSection(global);
    enum bang_space space = section && g_str_has_prefix(section, prefix) ? 0 : BANG_SPACES;
    while (space < BANG_SPACES && strcmp(section + strlen(prefix), bang_section(space)) != 0)
        space++;
    return space;
}

/* Each core sets the variable as it starts. */
static void initialise(struct compilation *c, LLVMValueRef variable, LLVMValueRef value)
{
    if (!value || LLVMIsUndef(value))
        return;
    LLVMValueRef original = LLVMAddGlobal(c->unit.module, LLVMTypeOf(value), "");
    LLVMSetInitializer(original, value);
    LLVMSetGlobalConstant(original, true);
    g_auto(LLVMBuilderRef) builder = ir_builder();
    LLVMPositionBuilderBefore(builder, ir_first_instruction(c->unit.kernel));
    LLVMBuildMemCpy(builder, variable, 1, original, 1,
                    ir_int64((int64_t)ir_size_of(c->unit.module, LLVMTypeOf(value))));
}

/* Makes them declarations, as isolate_kernel does with shared memory. */
void declare_on_chip_variables(struct compilation *c)
{
    EACH_GLOBAL (global, c->unit.module) {
        if (space_of(global, "") == BANG_SPACES)
            continue;
        g_autofree char *name = g_strdup(ir_name(global));
        g_autofree char *section = g_strconcat(PREFIX, LLVMGetSection(global), NULL);
        LLVMSetValueName2(global, "", 0);
        LLVMValueRef variable = LLVMAddGlobal(c->unit.module, LLVMGlobalGetValueType(global), name);
        LLVMSetAlignment(variable, LLVMGetAlignment(global));
        LLVMSetSection(variable, section);
        LLVMReplaceAllUsesWith(global, LLVMConstPointerCast(variable, LLVMTypeOf(global)));
        initialise(c, variable, LLVMGetInitializer(global));
        LLVMDeleteGlobal(global);
    }
}

static int larger_first(const void *a, const void *b)
{
    uint64_t first = ir_variable_size(*(const LLVMValueRef *)a),
             second = ir_variable_size(*(const LLVMValueRef *)b);
    return (first < second) - (first > second);
}

/* Places the variables of one memory from `start`, and returns where the next memory may begin. */
static uint64_t lay_out(struct layout *layout, enum bang_space space, uint64_t start)
{
    g_autoptr(GPtrArray) variables = g_ptr_array_new();
    EACH_GLOBAL (global, layout->c->unit.module)
        if (space_of(global, PREFIX) == space)
            g_ptr_array_add(variables, global);
    g_ptr_array_sort(variables, larger_first);
    uint64_t end = start, lanes = space == BANG_WRAM ? __BANG_WRAM_LANES : 1;
    for (unsigned i = 0; i < variables->len; i++) {
        end = ir_round_up(end, MAX(ALIGNMENT / 2, LLVMGetAlignment(variables->pdata[i])));
        g_hash_table_insert(layout->offsets, variables->pdata[i], ir_int64((int64_t)end));
        end += ir_round_up(ir_variable_size(variables->pdata[i]), lanes) / lanes;
    }
    uint64_t capacity = (uint64_t)bang_capacity(space, layout->c->architecture) << 10;
    return variables->len ? ir_round_up(end + capacity, ALIGNMENT) + STAGGER : start;
}

static uint64_t cluster_bytes(const struct layout *layout)
{
    return layout->sram_bytes + (__BANG_CLUSTER_CORES * layout->core_bytes);
}

static LLVMValueRef step(LLVMBuilderRef builder, LLVMValueRef base, enum primitive index, uint64_t bytes)
{
    LLVMValueRef count = LLVMBuildZExt(builder, primitive_index(builder, index), ir_int(64), "");
    return ir_step_by(builder, base, count, (int64_t)bytes);
}

static LLVMValueRef make_address(LLVMBuilderRef builder, LLVMValueRef global, void *data)
{
    const struct layout *layout = data;
    LLVMValueRef offset = g_hash_table_lookup(layout->offsets, global);
    if (!offset)
        return NULL;
    LLVMValueRef base = primitive_call(builder, PRIMITIVE_shared, ir_pointer(), NULL, 0);
    if (layout->cores_coexist)
        base = step(builder, base, PRIMITIVE_thread_y, cluster_bytes(layout));
    if (layout->cores_coexist && space_of(global, PREFIX) != BANG_SRAM)
        base = step(builder, base, PRIMITIVE_thread_x, layout->core_bytes);
    return ir_offset(builder, base, offset);
}

static bool cores_may_wait(const struct compilation *c)
{
    EACH_FUNCTION (function, c->unit.module)
        EACH_INSTRUCTION_OF (instruction, function)
            if (primitive_of(instruction) == PRIMITIVE_sync_cores || ir_is_volatile(instruction) ||
                (ir_is_atomic(instruction) && LLVMGetFirstUse(instruction)))
                return true;
    return false;
}

void place_on_chip_variables(struct compilation *c)
{
    g_autoptr(GHashTable) offsets = g_hash_table_new(NULL, NULL);
    struct layout layout = {.c = c, .offsets = offsets};
    uint64_t end = layout.sram_bytes = lay_out(&layout, BANG_SRAM, 0);
    for (enum bang_space space = 0; space < BANG_SPACES; space++)
        end = space == BANG_SRAM ? end : lay_out(&layout, space, end);
    layout.core_bytes = end - layout.sram_bytes;
    layout.cores_coexist = layout.sram_bytes || cores_may_wait(c);

    uint64_t clusters = c->facts.block[1] ? c->facts.block[1] : __BANG_CLUSTERS;
    c->shared_bytes = layout.cores_coexist ? clusters * cluster_bytes(&layout) : end;
    c->result.flags |= layout.sram_bytes ? ABI_MEMORY_CORE | ABI_SHARES_SRAM : 0;
    EACH_FUNCTION (function, c->unit.module) {
        ir_replace_globals(function, make_address, &layout);
        EACH_INSTRUCTION_OF (call, function)
            if (primitive_of(call) == PRIMITIVE_cluster_bytes)
                ir_replace(call, ir_int64((int64_t)cluster_bytes(&layout)));
    }
}
