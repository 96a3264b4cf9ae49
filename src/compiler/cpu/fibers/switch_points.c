/* The pass "switch-points" marks where a fiber lets others run, so that a warp keeps step wherever that can
 * be seen: at atomics, volatile accesses, printf, __activemask and the profiler's counts.
 *
 *     store volatile i32 %x, ptr %out     =>     call i32 @__heddle_converge(i32 0)
 *                                                store volatile i32 %x, ptr %out
 *
 * Each point has a number, which the runtime calls its site. They go in reverse postorder, with a loop's
 * exits after its body. The runtime resumes the lanes at the least number first, so lanes that have taken
 * different branches meet again where those join. A yield becomes a pause, which lets the others go first.
 *
 * A kernel with no point, barrier or warp operation needs no fibers, and runs as a plain loop.
 *
 * Needs: "classify". */
#include "compiler/cpu/fibers/fibers.h"

/* `running` is null for a core of BANG C, which is on its own. */
static void count_by_lane(LLVMBuilderRef builder, LLVMValueRef call, LLVMValueRef running)
{
    ir_before(builder, call);
    LLVMValueRef lane = running ? primitive_index(builder, PRIMITIVE_lane) : ir_int32(0);
    primitive_call(builder, PRIMITIVE_count_lane, ir_void(),
                   VALUES(LLVMGetOperand(call, 0), running ? running : ir_int32(1), lane,
                          LLVMBuildZExt(builder, LLVMGetOperand(call, 1), ir_int(32), ""),
                          LLVMGetOperand(call, 2)));
    LLVMInstructionEraseFromParent(call);
}

static bool others_can_observe(LLVMValueRef instruction)
{
    enum primitive primitive = primitive_of(instruction);
    return ir_is_atomic(instruction) || ir_is_volatile(instruction) || primitive == PRIMITIVE_print ||
           primitive == PRIMITIVE_active_mask || primitive == PRIMITIVE_count;
}

/* The blocks that loops exit to. Ordered late, their points hold lanes back until the loop is done. */
static GHashTable *find_loop_exits(LLVMValueRef function)
{
    g_autoptr(Cfg) cfg = cfg_new(function, NULL);
    GHashTable *exits = g_hash_table_new(NULL, NULL);
    for (unsigned n = 0; n < cfg->blocks->len; n++) {
        const struct cfg_block *block = cfg_at(cfg, n);
        for (unsigned i = 0; block->loop && i < block->successors->len; i++) {
            const struct cfg_block *target = block->successors->pdata[i];
            if (!cfg_in_loop(target, block->loop))
                g_hash_table_add(exits, target->llvm);
        }
    }
    return exits;
}

static bool closes_loop_in(const struct cfg_block *block, GHashTable *loops)
{
    for (unsigned i = 0; i < block->successors->len; i++) {
        struct cfg_block *target = block->successors->pdata[i];
        if (target->number <= block->number && g_hash_table_contains(loops, target))
            return true;
    }
    return false;
}

static LLVMValueRef converge(LLVMBuilderRef builder, LLVMValueRef before, unsigned *points)
{
    ir_before(builder, before);
    return primitive_call(builder, PRIMITIVE_converge, ir_int(32), VALUES(ir_int32((*points)++)));
}

static void add_points(LLVMValueRef function, unsigned *points)
{
    g_autoptr(GHashTable) exits = find_loop_exits(function);
    g_autoptr(GHashTable) loops_with_points = g_hash_table_new(NULL, NULL);
    g_autoptr(Cfg) cfg = cfg_new(function, exits);
    g_auto(LLVMBuilderRef) builder = ir_builder();
    for (unsigned n = 0; n < cfg->blocks->len; n++) {
        const struct cfg_block *block = cfg_at(cfg, n);
        EACH_INSTRUCTION (instruction, block->llvm) {
            if (primitive_of(instruction) == PRIMITIVE_yield) {
                ir_before(builder, instruction);
                ir_replace(instruction, primitive_call(builder, PRIMITIVE_pause, ir_void(), NULL, 0));
                continue;
            }
            if (!others_can_observe(instruction))
                continue;
            LLVMValueRef mask = converge(builder, instruction, points);
            if (primitive_of(instruction) == PRIMITIVE_active_mask)
                ir_replace(instruction, mask);
            else if (primitive_of(instruction) == PRIMITIVE_count)
                count_by_lane(builder, instruction, mask);
            for (struct cfg_block *loop = block->loop; loop; loop = loop->outer)
                g_hash_table_add(loops_with_points, loop);
        }
        /* Without a point at the end of an iteration, a lane that skipped the last one would run an iteration
         * ahead. */
        if (closes_loop_in(block, loops_with_points))
            converge(builder, LLVMGetBasicBlockTerminator(block->llvm), points);
    }
}

void add_switch_points(struct compilation *c)
{
    unsigned points = 0;
    EACH_FUNCTION (function, c->unit.module)
        if (!LLVMIsDeclaration(function))
            add_points(function, &points);
    c->result.executor =
        points > 0 || c->traits.barriers || c->traits.warp_operations ? ABI_FIBERS : ABI_LOOP;
}

/* Cores keep no step with each other, so one stops only at a barrier, or where it spins on memory. */
void add_task_switch_points(struct compilation *c)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    EACH_FUNCTION (function, c->unit.module)
        EACH_INSTRUCTION_OF (call, function) {
            ir_before(builder, call);
            if (primitive_of(call) == PRIMITIVE_yield)
                ir_replace(call,
                           primitive_call(builder, PRIMITIVE_sync_cores, ir_void(), VALUES(ir_int32(0))));
            else if (primitive_of(call) == PRIMITIVE_count)
                count_by_lane(builder, call, NULL);
        }
    c->result.executor = c->traits.barriers ? ABI_FIBERS : ABI_LOOP;
}
