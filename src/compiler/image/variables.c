/* Fills the table of variables, with their initial bytes and relocations.
 *
 * The table holds every global that the host or a kernel may write, and the strings that a kernel may hand
 * to the host. Other read-only data stays in the compiled
 * kernel, unless a pointer ties it to something in the table: the address of one must then be known to the
 * other. */
#include "compiler/image/packing.h"

#include <inttypes.h>
#include <string.h>

enum { CUDA_CONSTANT_BYTES = 64 << 10 };

struct table {
    struct packing *packing;
    LLVMTargetDataRef layout;
    GPtrArray *globals;
    GHashTable *indices; /* a global to its index in `globals` */
};

/* The variable whose initial bytes are being worked out. */
struct contents {
    struct table *table;
    uint32_t index;
    guint8 *bytes;
};

static void add_with_neighbours(struct table *table, LLVMValueRef global);

static void add_targets(struct table *table, LLVMValueRef constant)
{
    if (LLVMIsAGlobalVariable(constant))
        add_with_neighbours(table, constant);
    else if (!LLVMIsAGlobalValue(constant))
        for (int i = 0; i < LLVMGetNumOperands(constant); i++)
            add_targets(table, LLVMGetOperand(constant, i));
}

static void add_holders(struct table *table, LLVMValueRef constant)
{
    for (LLVMUseRef use = LLVMGetFirstUse(constant); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAGlobalVariable(user))
            add_with_neighbours(table, user);
        else if (LLVMIsAConstant(user) && !LLVMIsAGlobalValue(user))
            add_holders(table, user);
    }
}

static void add_with_neighbours(struct table *table, LLVMValueRef global)
{
    if (LLVMIsDeclaration(global) || address_space_of(global) == NVVM_SHARED ||
        g_hash_table_contains(table->indices, global))
        return;
    g_hash_table_insert(table->indices, global, GUINT_TO_POINTER(table->globals->len));
    g_ptr_array_add(table->globals, global);
    add_targets(table, LLVMGetInitializer(global));
    add_holders(table, global);
}

static bool store(const struct contents *contents, LLVMValueRef constant, uint64_t offset);

static uint64_t element_offset(LLVMTargetDataRef layout, LLVMTypeRef aggregate, int64_t index)
{
    if (LLVMGetTypeKind(aggregate) == LLVMStructTypeKind)
        return LLVMOffsetOfElement(layout, aggregate, index);
    return index * LLVMABISizeOfType(layout, LLVMGetElementType(aggregate));
}

static uint64_t displacement(LLVMTargetDataRef layout, LLVMValueRef gep)
{
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
    uint64_t bytes = LLVMConstIntGetSExtValue(LLVMGetOperand(gep, 1)) * LLVMABISizeOfType(layout, type);
    for (int i = 2; i < LLVMGetNumOperands(gep); i++) {
        int64_t index = LLVMConstIntGetSExtValue(LLVMGetOperand(gep, i));
        bytes += element_offset(layout, type, index);
        type = LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMStructGetTypeAtIndex(type, index)
                                                           : LLVMGetElementType(type);
    }
    return bytes;
}

/* Stores `address` plus `addend`, looking through casts and offsets for what it is the address of. */
static bool store_address(const struct contents *contents, LLVMValueRef address, uint64_t addend,
                          uint64_t offset)
{
    const struct table *table = contents->table;
    gpointer target = NULL;
    if (LLVMIsAConstantExpr(address)) {
        LLVMOpcode opcode = LLVMGetConstOpcode(address);
        if (opcode == LLVMGetElementPtr)
            addend += displacement(table->layout, address);
        else if (opcode == LLVMAdd && LLVMIsAConstantInt(LLVMGetOperand(address, 1)))
            addend += LLVMConstIntGetSExtValue(LLVMGetOperand(address, 1));
        else if (opcode != LLVMAddrSpaceCast && opcode != LLVMPtrToInt && opcode != LLVMIntToPtr)
            return false;
        return store_address(contents, LLVMGetOperand(address, 0), addend, offset);
    }
    if (LLVMIsAFunction(address)) {
        addend += image_function_id(ir_name(address));
    } else if (LLVMIsAConstantInt(address)) {
        addend += LLVMConstIntGetZExtValue(address);
    } else if (g_hash_table_lookup_extended(table->indices, address, NULL, &target)) {
        struct image_relocation relocation = {contents->index, GPOINTER_TO_UINT(target), offset};
        g_byte_array_append(table->packing->sections[IMAGE_RELOCATIONS], (const guint8 *)&relocation,
                            sizeof relocation);
    } else if (!LLVMIsNull(address)) {
        return false;
    }
    memcpy(contents->bytes + offset, &addend, sizeof addend);
    return true;
}

/* LLVM's C interface reads at most 64 bits of a constant, but it folds casts and extractions. */
static void store_number(const struct contents *contents, LLVMValueRef number, uint64_t offset)
{
    LLVMContextRef context = LLVMGetValueContext(number);
    uint64_t bits = LLVMSizeOfTypeInBits(contents->table->layout, LLVMTypeOf(number));
    LLVMTypeRef integer = LLVMIntTypeInContext(context, bits);
    LLVMBuilderRef folder = LLVMCreateBuilderInContext(context);
    number = LLVMConstBitCast(number, integer);
    for (uint64_t low = 0; low < bits; low += 8) {
        LLVMValueRef shifted = LLVMBuildLShr(folder, number, LLVMConstInt(integer, low, false), "");
        LLVMValueRef byte = LLVMBuildIntCast2(folder, shifted, LLVMInt8TypeInContext(context), false, "");
        contents->bytes[offset + low / 8] = LLVMConstIntGetZExtValue(byte);
    }
    LLVMDisposeBuilder(folder);
}

static bool store(const struct contents *contents, LLVMValueRef constant, uint64_t offset)
{
    LLVMTargetDataRef layout = contents->table->layout;
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (LLVMIsNull(constant) || LLVMIsUndef(constant))
        return true;
    if (LLVMIsAConstantDataSequential(constant)) {
        size_t size = 0;
        const char *data = LLVMGetRawDataValues(constant, &size);
        memcpy(contents->bytes + offset, data, size);
        return true;
    }
    if (LLVMIsAConstantInt(constant) || LLVMIsAConstantFP(constant)) {
        store_number(contents, constant, offset);
        return true;
    }
    if (LLVMIsAConstantExpr(constant) || LLVMIsAGlobalValue(constant))
        return LLVMABISizeOfType(layout, type) == sizeof(uint64_t) &&
               store_address(contents, constant, 0, offset);
    for (int i = 0; i < LLVMGetNumOperands(constant); i++)
        if (!store(contents, LLVMGetOperand(constant, i), offset + element_offset(layout, type, i)))
            return false;
    return true;
}

static uint64_t add_data(struct table *table, uint32_t index, uint64_t size)
{
    LLVMValueRef global = table->globals->pdata[index];
    LLVMValueRef initial = LLVMGetInitializer(global);
    if (LLVMIsNull(initial) || LLVMIsUndef(initial))
        return IMAGE_ZERO_FILLED;

    g_autofree guint8 *bytes = g_malloc0(size);
    if (!store(&(struct contents){table, index, bytes}, initial, 0)) {
        g_autofree char *name = source_name(global);
        packing_error(table->packing, NULL, "the initial value of '%s' is not known before a launch", name);
    }
    GByteArray *data = table->packing->sections[IMAGE_DATA];
    g_byte_array_append(data, bytes, size);
    return data->len - size;
}

static void add_record(struct table *table, uint32_t index)
{
    struct packing *packing = table->packing;
    LLVMValueRef global = table->globals->pdata[index];
    if (!*ir_name(global))
        LLVMSetValueName2(global, "unnamed", strlen("unnamed")); /* LLVM makes it unique */
    LLVMSetLinkage(global, LLVMExternalLinkage);
    LLVMSetUnnamedAddress(global, LLVMNoUnnamedAddr);

    struct image_variable variable = {
        .name = packing_add_string(packing, ir_name(global)),
        .space = address_space_of(global) == NVVM_CONSTANT ? IMAGE_CONSTANT : IMAGE_GLOBAL,
        .alignment_log2 = g_bit_storage(LLVMPreferredAlignmentOfGlobal(table->layout, global)) - 1,
        .size = LLVMABISizeOfType(table->layout, LLVMGlobalGetValueType(global)),
    };
    if (g_hash_table_contains(packing->managed, ir_name(global)))
        variable.space = IMAGE_MANAGED;
    variable.data = add_data(table, index, variable.size);
    g_byte_array_append(packing->sections[IMAGE_VARIABLES], (const guint8 *)&variable, sizeof variable);
}

/* A card has one bank for all of a module's __constant__ variables. */
static void check_constants(struct packing *packing)
{
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(packing->unit.module);
    uint64_t bytes = 0;
    for (LLVMValueRef g = LLVMGetFirstGlobal(packing->unit.module); g; g = LLVMGetNextGlobal(g))
        if (is_declared_constant(g))
            bytes += LLVMABISizeOfType(layout, LLVMGlobalGetValueType(g));
    if (packing->header.dialect == IMAGE_CUDA && bytes > CUDA_CONSTANT_BYTES)
        packing_error(packing, NULL,
                      "the __constant__ variables take %" PRIu64 " bytes, and the limit is %d; "
                      "make the largest __device__",
                      bytes, CUDA_CONSTANT_BYTES);
}

void packing_variables(struct packing *packing)
{
    check_constants(packing);
    g_autoptr(GPtrArray) globals = g_ptr_array_new();
    g_autoptr(GHashTable) indices = g_hash_table_new(NULL, NULL);
    struct table table = {packing, LLVMGetModuleDataLayout(packing->unit.module), globals, indices};
    for (LLVMValueRef g = LLVMGetFirstGlobal(packing->unit.module); g; g = LLVMGetNextGlobal(g))
        if (!LLVMIsGlobalConstant(g) || LLVMIsExternallyInitialized(g) ||
            (packing->header.dialect != IMAGE_BANG && packing_is_escaping_literal(g)))
            add_with_neighbours(&table, g);
    for (uint32_t i = 0; i < globals->len; i++)
        add_record(&table, i);
}
