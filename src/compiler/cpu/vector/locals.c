/* Gives each thread of a gang its own copy of the local arrays that are still in memory, and leaves no
 * alloca.
 *
 * Where every access to an array has the same size, the copies are interleaved element by element, as a GPU
 * does it: threads that use the same index then make one contiguous access. Otherwise they lie one after
 * another. In a gang of 16:
 *
 *     int words[10];   &words[i]   becomes   gang_memory() + 4 * gang_lane() + 64 * i
 *     int mixed[10];   &mixed[i]   becomes   gang_memory() + 640 + 40 * gang_lane() + 4 * i
 *
 * where `mixed` is also read as bytes. Needs: the layout, and allocas of constant size. */
#include "compiler/cpu/vector/vectoriser.h"

enum { MAX_LOCAL_BYTES = 1 << 30 };

struct array {
    LLVMModuleRef module;
    LLVMValueRef alloca;
    GPtrArray *steps; /* every getelementptr into it */
    GHashTable *seen;
    uint64_t element;
};

static bool access_fits(struct array *a, LLVMValueRef access, LLVMValueRef pointer)
{
    uint64_t size = ir_size_of(a->module, ir_accessed_type(access));
    bool same = a->element == 0 || a->element == size;
    a->element = size;
    return same && LLVMGetAlignment(access) >= size &&
           (LLVMIsALoadInst(access) || LLVMGetOperand(access, 0) != pointer);
}

static bool can_interleave(struct array *a, LLVMValueRef pointer)
{
    if (!g_hash_table_add(a->seen, pointer))
        return true;
    if (LLVMIsAGetElementPtrInst(pointer))
        g_ptr_array_add(a->steps, pointer);
    EACH_USE (use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        bool fits = LLVMIsAICmpInst(user) != NULL;
        if (LLVMIsALoadInst(user) || LLVMIsAStoreInst(user))
            fits = access_fits(a, user, pointer);
        else if (LLVMIsAGetElementPtrInst(user) || LLVMIsAPHINode(user) || LLVMIsASelectInst(user))
            fits = ir_base_object(user) == a->alloca && can_interleave(a, user);
        if (!fits)
            return false;
    }
    return true;
}

static void stretch(LLVMModuleRef module, LLVMBuilderRef builder, LLVMValueRef gep, unsigned factor)
{
    ir_before(builder, gep);
    LLVMValueRef pointer = LLVMGetOperand(gep, 0);
    for (unsigned i = 1; i < (unsigned)LLVMGetNumOperands(gep); i++) {
        struct ir_step step = ir_gep_step(module, gep, i);
        pointer = step.index ? ir_step_by(builder, pointer, step.index, step.scale * factor)
                             : ir_offset(builder, pointer, ir_int64(step.constant * factor));
    }
    ir_replace(gep, pointer);
}

static void place(struct vectoriser *v, LLVMBuilderRef builder, LLVMValueRef alloca)
{
    LLVMModuleRef module = v->c->unit.module;
    uint64_t size = LLVMConstIntGetZExtValue(LLVMGetOperand(alloca, 0)) *
                    ir_size_of(module, LLVMGetAllocatedType(alloca));
    uint64_t stride = size = ir_round_up(size, LLVMGetAlignment(alloca));
    g_autoptr(GPtrArray) steps = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    struct array a = {module, alloca, steps, seen, 0};
    if (can_interleave(&a, alloca) && a.element) {
        stride = a.element;
        for (unsigned i = 0; i < steps->len; i++)
            stretch(module, builder, steps->pdata[i], v->layout.size);
    }

    v->local_bytes = ir_round_up(v->local_bytes, LLVMGetAlignment(alloca));
    ir_before(builder, alloca);
    LLVMValueRef memory = primitive_call(builder, PRIMITIVE_gang_memory, ir_pointer(), NULL, 0);
    LLVMValueRef lane = primitive_index(builder, PRIMITIVE_gang_lane);
    memory = ir_offset(builder, memory, ir_int64((int64_t)v->local_bytes));
    ir_replace(alloca, ir_step_by(builder, memory, lane, (int64_t)stride));
    v->local_bytes += ir_round_up(size * v->layout.size, CACHE_LINE);
}

bool is_alloca(LLVMValueRef instruction)
{
    return LLVMIsAAllocaInst(instruction);
}

void place_locals(struct vectoriser *v)
{
    g_autoptr(GPtrArray) allocas = g_ptr_array_new();
    EACH_INSTRUCTION_OF (instruction, v->c->unit.kernel)
        if (is_alloca(instruction))
            g_ptr_array_add(allocas, instruction);
    g_auto(LLVMBuilderRef) builder = ir_builder();
    for (unsigned i = 0; i < allocas->len; i++)
        place(v, builder, allocas->pdata[i]);
    unit_forbid(&v->c->unit, is_alloca, "alloca");
    if (v->local_bytes > MAX_LOCAL_BYTES)
        compilation_decline(v->c, NULL, "its local arrays are too large");
}
