/* heddle-compile agree: refuses a kernel whose parameters the host lays out otherwise than the device.
 *
 * The two passes see different source wherever it tests __CUDA_ARCH__. A member that only one side has, or a
 * variable that a lambda uses only there, leaves the kernel's name the same, and the kernel would read
 * garbage. A struct that merely has more members at its end on the host is sound, and programs do that. */
#include "compiler/core/ir.h"
#include "compiler/image/commands.h"
#include "compiler/image/packing.h"

#include <stdio.h>
#include <string.h>

struct sides {
    struct packing device;
    LLVMModuleRef host;
};

enum difference { DIFFERENCE_NONE, DIFFERENCE_OF_CAPTURES, DIFFERENCE_OF_LAYOUT };

static LLVMTypeRef by_value_type(LLVMValueRef function, unsigned index)
{
    LLVMAttributeRef attribute = ir_get_attribute(function, index + 1, "byval");
    return attribute ? LLVMGetTypeAttributeValue(attribute) : NULL;
}

/* What the stub passes the address of: a copy of its own, or its caller's. NULL if that cannot be told. */
static LLVMTypeRef stored_type(LLVMValueRef stub, LLVMValueRef address)
{
    if (LLVMIsAAllocaInst(address))
        return LLVMGetAllocatedType(address);
    for (unsigned i = 0; i < LLVMCountParams(stub); i++) {
        if (LLVMGetParam(stub, i) != address)
            continue;
        if (by_value_type(stub, i))
            return by_value_type(stub, i);
        EACH_USE (use, stub) {
            LLVMValueRef call = LLVMGetUser(use);
            if ((LLVMIsACallInst(call) || LLVMIsAInvokeInst(call)) && LLVMGetCalledValue(call) == stub &&
                LLVMIsAAllocaInst(LLVMGetOperand(call, i)))
                return LLVMGetAllocatedType(LLVMGetOperand(call, i));
        }
    }
    return NULL;
}

/* A stub fills an array with the addresses of its arguments. */
static LLVMTypeRef host_type(LLVMValueRef stub, unsigned index)
{
    EACH_INSTRUCTION_OF (store, stub) {
        LLVMValueRef slot = LLVMIsAStoreInst(store) ? LLVMIsAGetElementPtrInst(ir_address(store)) : NULL;
        if (slot && LLVMGetGEPSourceElementType(slot) == ir_pointer() &&
            LLVMGetOperand(slot, 1) == ir_int32(index))
            return stored_type(stub, LLVMGetOperand(store, 0));
    }
    return NULL;
}

static bool is_struct(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMStructTypeKind;
}

static bool is_closure(LLVMTypeRef type)
{
    const char *name = is_struct(type) ? LLVMGetStructName(type) : NULL;
    return name && g_regex_match_simple("^class\\.anon(\\.\\d+)*$", name, G_REGEX_RAW, 0);
}

/* Clang spells padding as bytes. */
static bool may_be_padding(LLVMTypeRef type)
{
    return (LLVMGetTypeKind(type) == LLVMArrayTypeKind ? LLVMGetElementType(type) : type) == ir_int(8);
}

static unsigned count_members(LLVMTypeRef type)
{
    unsigned count = LLVMCountStructElementTypes(type);
    bool is_padded =
        LLVMIsPackedStruct(type) && count > 1 && may_be_padding(LLVMStructGetTypeAtIndex(type, count - 1));
    return count - is_padded;
}

/* `is_last` says that nothing follows on the device, so that the host may have more. */
static enum difference compare(const struct sides *sides, LLVMTypeRef host, LLVMTypeRef device, bool is_last)
{
    uint64_t host_size = ir_size_of(sides->host, host),
             device_size = ir_size_of(sides->device.unit.module, device);
    enum difference own = is_closure(device) ? DIFFERENCE_OF_CAPTURES : DIFFERENCE_OF_LAYOUT;
    if (!is_struct(host) || !is_struct(device))
        return host_size == device_size || (is_last && may_be_padding(device)) ? DIFFERENCE_NONE : own;

    unsigned count = count_members(device);
    if (count > count_members(host) || (is_closure(device) && count != count_members(host)))
        return own;
    for (unsigned i = 0; i < count; i++) {
        LLVMTypeRef ours = LLVMStructGetTypeAtIndex(host, i), theirs = LLVMStructGetTypeAtIndex(device, i);
        enum difference inner = compare(sides, ours, theirs, is_last && i == count - 1);
        if (inner)
            return is_struct(theirs) ? inner : own;
        if (LLVMOffsetOfElement(LLVMGetModuleDataLayout(sides->host), host, i) !=
            LLVMOffsetOfElement(LLVMGetModuleDataLayout(sides->device.unit.module), device, i))
            return own;
    }
    return host_size == device_size || (is_last && host_size > device_size) ? DIFFERENCE_NONE : own;
}

static void check_parameter(struct sides *sides, LLVMValueRef stub, LLVMValueRef kernel, unsigned index)
{
    LLVMTypeRef host = host_type(stub, index), device = by_value_type(kernel, index);
    enum difference difference = host && device ? compare(sides, host, device, true) : DIFFERENCE_NONE;
    uint64_t host_size = difference ? ir_size_of(sides->host, host) : 0;
    uint64_t device_size = difference ? ir_size_of(sides->device.unit.module, device) : 0;
    g_autofree char *name = source_name(kernel);
    if (difference == DIFFERENCE_OF_CAPTURES)
        packing_error(
            &sides->device, kernel,
            "a lambda in parameter %u of kernel '%s' captures different variables on the host and on the "
            "device; name them in its capture list, or use them outside any test of the architecture",
            index + 1, name);
    else if (host_size != device_size)
        packing_error(&sides->device, kernel,
                      "parameter %u of kernel '%s' has %" G_GUINT64_FORMAT
                      " bytes on the host and %" G_GUINT64_FORMAT
                      " on the device; give its type the same members on both sides, and no long double",
                      index + 1, name, host_size, device_size);
}

/* The host registers each stub with the name of its kernel. */
static void check_kernels(struct sides *sides)
{
    LLVMValueRef registration = LLVMGetNamedFunction(sides->host, "__cudaRegisterFunction");
    if (!registration)
        return;
    EACH_USE (use, registration) {
        LLVMValueRef call = LLVMGetUser(use), stub = LLVMIsAFunction(LLVMGetOperand(call, 1));
        const char *name = LLVMGetAsString(LLVMGetInitializer(LLVMGetOperand(call, 2)), &(size_t){0});
        LLVMValueRef kernel = LLVMGetNamedFunction(sides->device.unit.module, name);
        for (unsigned i = 0; stub && kernel && i < LLVMCountParams(kernel); i++)
            check_parameter(sides, stub, kernel, i);
    }
}

static LLVMModuleRef read_module(const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, &error);
    if (file)
        return packing_parse(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), path);
    fprintf(stderr, "heddle-compile: error: %s\n", error->message);
    return NULL;
}

static bool takes_structs(LLVMModuleRef device)
{
    EACH_FUNCTION (kernel, device)
        for (unsigned i = 0; defines_kernel(kernel) && i < LLVMCountParams(kernel); i++)
            if (by_value_type(kernel, i))
                return true;
    return false;
}

/* Without the host's bitcode, it succeeds only if no host could disagree. */
int command_agree(int argc, char **argv)
{
    if (argc < 2 || argc > 3 || argv[1][0] == '-') {
        fputs("usage: heddle-compile agree DEVICE-BITCODE [HOST-BITCODE]\n", stderr);
        return 2;
    }
    struct sides sides = {.device.unit.module = read_module(argv[1])};
    if (!sides.device.unit.module || !argv[2])
        return !sides.device.unit.module || takes_structs(sides.device.unit.module);
    sides.host = read_module(argv[2]);
    if (sides.host)
        check_kernels(&sides);
    return !sides.host || sides.device.unit.error != NULL;
}
