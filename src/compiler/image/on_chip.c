/* Holds each BANG C kernel to its architecture's NRAM, WRAM and SRAM. A kernel needs the variables at file
 * scope that it can reach, and those of the functions on its most demanding chain of calls: functions that
 * are never active together may use the same memory. */
#include "common/bang.h"
#include "compiler/image/packing.h"

#include <inttypes.h>

struct demand {
    enum bang_space space;
    GHashTable *seen;   /* constants */
    GHashTable *depths; /* a function to the bytes of its own variables and its callees' */
    uint64_t file_scope_bytes;
};

/* The variables of one function, and the most that any of its callees needs. */
struct frame {
    uint64_t own, deepest;
};

static uint64_t depth_of(struct demand *demand, LLVMValueRef function);

static void visit(struct demand *demand, struct frame *frame, LLVMValueRef value)
{
    if (LLVMIsAFunction(value)) {
        uint64_t depth = depth_of(demand, value);
        frame->deepest = MAX(frame->deepest, depth);
    } else if (!LLVMIsAConstant(value) || !g_hash_table_add(demand->seen, value)) {
        return;
    } else if (!LLVMIsAGlobalValue(value)) {
        for (int i = 0; i < LLVMGetNumOperands(value); i++)
            visit(demand, frame, LLVMGetOperand(value, i));
    } else if (g_strcmp0(LLVMGetSection(value), bang_section(demand->space)) == 0) {
        bool is_local = g_str_has_prefix(ir_name(value), "_ZZ");
        *(is_local ? &frame->own : &demand->file_scope_bytes) += LLVMABISizeOfType(
            LLVMGetModuleDataLayout(LLVMGetGlobalParent(value)), LLVMGlobalGetValueType(value));
    }
}

static uint64_t depth_of(struct demand *demand, LLVMValueRef function)
{
    uint64_t *depth = g_hash_table_lookup(demand->depths, function);
    if (depth)
        return *depth;
    g_hash_table_insert(demand->depths, function, depth = g_new0(uint64_t, 1));
    struct frame frame = {0};
    for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(function); b; b = LLVMGetNextBasicBlock(b))
        for (LLVMValueRef i = LLVMGetFirstInstruction(b); i; i = LLVMGetNextInstruction(i))
            for (int n = 0; n < LLVMGetNumOperands(i); n++)
                visit(demand, &frame, LLVMGetOperand(i, n));
    return *depth = frame.own + frame.deepest;
}

static void check_space(struct packing *packing, LLVMValueRef kernel, enum bang_space space)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) depths = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct demand demand = {space, seen, depths, 0};
    uint64_t bytes = depth_of(&demand, kernel);
    bytes += demand.file_scope_bytes;
    int kib = bang_capacity(space, packing->header.architecture);
    if (bytes <= (uint64_t)kib << 10)
        return;
    g_autofree char *name = source_name(kernel);
    packing_error(packing, kernel,
                  "kernel '%s' uses %" PRIu64
                  " bytes of %cRAM, and mtp_%u has %d (%d KiB); use smaller arrays",
                  name, bytes, "NWS"[space], packing->header.architecture, kib << 10, kib);
}

void packing_on_chip(struct packing *packing)
{
    for (LLVMValueRef f = LLVMGetFirstFunction(packing->unit.module); f; f = LLVMGetNextFunction(f))
        if (packing->header.dialect == IMAGE_BANG && defines_kernel(f))
            for (enum bang_space space = BANG_NRAM; space <= BANG_SRAM; space++)
                check_space(packing, f, space);
}
