/* The kernel's side of common/abi.h: how the executors' code reads its launch and calls the runtime, and the
 * pass "export".
 *
 * That pass adds the one symbol that the runtime looks for, a `struct abi_kernel`, and makes the entry points
 * internal. For the fiber executor:
 *
 *     @heddle_kernel = constant { ptr null, ptr @heddle.run_thread, ptr @heddle.name, ... }
 *
 * Needs: the code complete, as it estimates the stack from it. */
#include "compiler/core/source.h"
#include "compiler/cpu/target/target.h"

#include <llvm-c/DebugInfo.h>
#include <stddef.h>
#include <string.h>

#define SERVICE(name) [PRIMITIVE_##name] = offsetof(struct abi_services, name) + 1
#define PROBE(name) [PRIMITIVE_probe_##name] = offsetof(struct abi_services, probes.name) + 1
#define COUNTER(name) [PRIMITIVE_count_##name] = offsetof(struct abi_services, counters.name) + 1
static const size_t service_offsets[PRIMITIVE_COUNT] = {
    SERVICE(print),
    SERVICE(allocate),
    SERVICE(release),
    SERVICE(clock),
    SERVICE(nanoseconds),
    SERVICE(elapsed),
    SERVICE(fail_assertion),
    SERVICE(fault),
    SERVICE(check_address),
    SERVICE(is_cooperative),
    SERVICE(grid_workspace),
    SERVICE(grid_arrive),
    SERVICE(grid_wait),
    SERVICE(launch),
    SERVICE(request),
    SERVICE(await_children),
    SERVICE(barrier),
    SERVICE(permute),
    SERVICE(ballot),
    SERVICE(converge),
    SERVICE(pause),
    SERVICE(yield),
    SERVICE(sync_cores),
    SERVICE(claim_copy),
    SERVICE(fail_task),
    PROBE(load),
    PROBE(store),
    PROBE(locate),
    PROBE(accessed),
    PROBE(bound),
    PROBE(copy),
    PROBE(fill),
    PROBE(use),
    PROBE(declare),
    PROBE(allocate),
    PROBE(release),
    PROBE(barrier),
    PROBE(meet),
    PROBE(fence),
    PROBE(detour),
    PROBE(declare_on_chip),
    PROBE(arrive),
    PROBE(depart),
    PROBE(begin_copy),
    PROBE(drain),
    COUNTER(warp),
    COUNTER(lane),
};

static LLVMValueRef load_field(LLVMBuilderRef builder, LLVMValueRef launch, size_t field, unsigned index)
{
    return ir_load_invariant(builder, ir_int(32), launch, field + (index * sizeof(uint32_t)));
}

static LLVMValueRef load_from_table(LLVMBuilderRef builder, LLVMValueRef launch, size_t table, size_t offset)
{
    return ir_load_invariant(builder, ir_pointer(), ir_load_invariant(builder, ir_pointer(), launch, table),
                             offset);
}

LLVMValueRef load_block_side(LLVMBuilderRef builder, LLVMValueRef launch, unsigned axis)
{
    return load_field(builder, launch, offsetof(struct abi_launch, block), axis);
}

static LLVMValueRef load_service(LLVMBuilderRef builder, LLVMValueRef launch, enum primitive primitive)
{
    g_assert(service_offsets[primitive] != 0);
    return load_from_table(builder, launch, offsetof(struct abi_launch, services),
                           service_offsets[primitive] - 1);
}

void call_service(LLVMBuilderRef builder, enum primitive primitive, LLVMValueRef launch,
                  LLVMValueRef *arguments, unsigned count)
{
    LLVMTypeRef *types = g_newa(LLVMTypeRef, count + 1);
    for (unsigned i = 0; i < count; i++)
        types[i] = LLVMTypeOf(arguments[i]);
    LLVMBuildCall2(builder, LLVMFunctionType(ir_void(), types, count, false),
                   load_service(builder, launch, primitive), arguments, count, "");
}

LLVMValueRef lower_launch_primitive(LLVMBuilderRef builder, LLVMValueRef call, LLVMValueRef launch,
                                    LLVMValueRef *arguments)
{
    enum primitive primitive = primitive_of(call);
    if (primitive >= PRIMITIVE_block_dim_x && primitive <= PRIMITIVE_block_dim_z)
        return load_block_side(builder, launch, primitive - PRIMITIVE_block_dim_x);
    if (primitive >= PRIMITIVE_grid_dim_x && primitive <= PRIMITIVE_grid_dim_z)
        return load_field(builder, launch, offsetof(struct abi_launch, grid),
                          primitive - PRIMITIVE_grid_dim_x);
    if (primitive == PRIMITIVE_dynamic_shared_bytes)
        return load_field(builder, launch, offsetof(struct abi_launch, dynamic_shared_bytes), 0);
    if (primitive == PRIMITIVE_variable)
        return load_from_table(builder, launch, offsetof(struct abi_launch, variables),
                               LLVMConstIntGetZExtValue(LLVMGetOperand(call, 0)) * sizeof(void *));
    if (is_tile_routine(call))
        return ir_call(builder, ir_callee(call), arguments, LLVMGetNumArgOperands(call));
    if (!service_offsets[primitive])
        return NULL;
    return LLVMBuildCall2(builder, LLVMGetCalledFunctionType(call), load_service(builder, launch, primitive),
                          arguments, LLVMGetNumArgOperands(call), "");
}

void unpack_arguments(struct compilation *c, LLVMBuilderRef builder, LLVMValueRef launch,
                      LLVMValueRef *arguments, unsigned count)
{
    LLVMValueRef kernel = c->unit.kernel;
    LLVMValueRef packed =
        ir_load_invariant(builder, ir_pointer(), launch, offsetof(struct abi_launch, arguments));
    for (unsigned i = 0; i < count; i++) {
        uint32_t offset = g_array_index(c->parameter_offsets, uint32_t, i);
        arguments[i] = is_struct_argument(LLVMGetParam(kernel, i))
                           ? ir_offset(builder, packed, ir_int64(offset))
                           : ir_load_invariant(builder, LLVMTypeOf(LLVMGetParam(kernel, i)), packed, offset);
    }
}

LLVMValueRef redeclare_function(LLVMValueRef function, LLVMTypeRef *extra, unsigned extra_count)
{
    unsigned count = LLVMCountParams(function);
    LLVMTypeRef type = LLVMGlobalGetValueType(function);
    g_autofree LLVMTypeRef *parameters = g_new(LLVMTypeRef, count + extra_count);
    LLVMGetParamTypes(type, parameters);
    for (unsigned i = 0; i < extra_count; i++)
        parameters[count + i] = extra[i];
    g_autofree char *name = g_strdup(ir_name(function));
    LLVMSetValueName2(function, "", 0);
    LLVMValueRef redeclared = ir_declare(LLVMGetGlobalParent(function), name, LLVMGetReturnType(type),
                                         parameters, count + extra_count);
    LLVMSetLinkage(redeclared, LLVMInternalLinkage);
    ir_add_attribute(redeclared, LLVMAttributeFunctionIndex, "nounwind", 0);
    LLVMAddTargetDependentFunctionAttr(redeclared, "probe-stack",
                                       "inline-asm"); /* never leap over a stack's guard */
    if (ir_get_attribute(function, LLVMAttributeFunctionIndex, "optnone")) {
        ir_add_attribute(redeclared, LLVMAttributeFunctionIndex, "noinline", 0);
        ir_add_attribute(redeclared, LLVMAttributeFunctionIndex, "optnone", 0);
    }
    LLVMSetSubprogram(redeclared, LLVMGetSubprogram(function));
    LLVMSetSubprogram(function, NULL);

    static const char *const kept[] = {STRUCT_ARGUMENT, "dereferenceable", "readonly", "noalias"};
    for (unsigned i = 0; i < count; i++) {
        LLVMSetValueName2(LLVMGetParam(redeclared, i), ir_name(LLVMGetParam(function, i)),
                          strlen(ir_name(LLVMGetParam(function, i))));
        for (size_t k = 0; k < G_N_ELEMENTS(kept); k++)
            if (ir_get_attribute(function, i + 1, kept[k]))
                LLVMAddAttributeAtIndex(redeclared, i + 1, ir_get_attribute(function, i + 1, kept[k]));
    }
    return redeclared;
}

/* An estimate on the safe side: the local arrays, and room to spill a value for every instruction. */
static uint64_t stack_bytes(struct compilation *c)
{
    uint64_t bytes = 0,
             spill = c->result.executor == ABI_VECTOR ? c->machine.lanes * sizeof(float) : sizeof(double);
    EACH_FUNCTION (function, c->unit.module)
        EACH_INSTRUCTION_OF (instruction, function) {
            LLVMValueRef count =
                LLVMIsAAllocaInst(instruction) ? LLVMIsAConstantInt(LLVMGetOperand(instruction, 0)) : NULL;
            bytes += count ? LLVMConstIntGetZExtValue(count) *
                                 ir_size_of(c->unit.module, LLVMGetAllocatedType(instruction))
                           : spill;
        }
    return bytes;
}

static LLVMValueRef entry_point(struct compilation *c, const char *name)
{
    LLVMValueRef function = LLVMGetNamedFunction(c->unit.module, name);
    if (!function)
        return LLVMConstNull(ir_pointer());
    LLVMSetLinkage(function, LLVMInternalLinkage);
    return function;
}

static LLVMValueRef add_constant(struct compilation *c, const char *name, LLVMValueRef value,
                                 LLVMLinkage linkage)
{
    LLVMValueRef global = LLVMAddGlobal(c->unit.module, LLVMTypeOf(value), name);
    LLVMSetInitializer(global, value);
    LLVMSetGlobalConstant(global, true);
    LLVMSetLinkage(global, linkage);
    return global;
}

static LLVMValueRef constant_text(const char *text)
{
    return LLVMConstStringInContext2(ir_context(), text, strlen(text), false);
}

static LLVMValueRef report_text(const struct compilation *c, const char *name)
{
    const uint16_t *block = c->facts.block;
    g_autofree char *blocks = block[0] ? g_strdup_printf("blocks of %ux%ux%u", block[0], block[1], block[2])
                                       : g_strdup("any block");
    g_autofree char *text = g_strchomp(g_strdup_printf("%s, for %s: %s", name, blocks, c->report->str));
    return constant_text(text);
}

static LLVMValueRef list_pointers(const struct compilation *c)
{
    unsigned count = 0;
    g_autofree void **offsets = g_hash_table_get_keys_as_array(c->pointer_offsets, &count);
    offsets[count] = ir_int32(ABI_END_OF_POINTERS); /* in place of GLib's null */
    return LLVMConstArray2(ir_int(32), (LLVMValueRef *)offsets, count + 1);
}

void export_kernel(struct compilation *c)
{
    const struct abi_kernel *k = &c->result;
    LLVMValueRef sites = LLVMGetNamedGlobal(c->unit.module, SITES_SYMBOL);
    g_autofree char *name = source_name(c->unit.kernel);
    LLVMValueRef fields[] = {
        entry_point(c, "heddle.run_blocks"),
        entry_point(c, "heddle.run_thread"),
        add_constant(c, "heddle.name", constant_text(name), LLVMPrivateLinkage),
        add_constant(c, "heddle.report", report_text(c, name), LLVMPrivateLinkage),
        add_constant(c, "heddle.pointers", list_pointers(c), LLVMPrivateLinkage),
        sites ? sites : LLVMConstNull(ir_pointer()),
        ir_int64((int64_t)k->lines),
        ir_int64((int64_t)k->strides),
        ir_int64((int64_t)k->scratch_bytes),
        ir_int64((int64_t)stack_bytes(c)),
        ir_int32(k->shared_offset),
        ir_int32((int64_t)c->shared_bytes),
        ir_int32(k->shared_slack),
        ir_int32(k->batch),
        ir_int32(k->run_length),
        ir_int32(k->executor),
        ir_int64((int64_t)k->flags),
    };
    LLVMValueRef kernel = LLVMConstStructInContext(ir_context(), fields, G_N_ELEMENTS(fields), false);
    g_assert(ir_size_of(c->unit.module, LLVMTypeOf(kernel)) == sizeof *k);
    add_constant(c, ABI_KERNEL_SYMBOL, kernel, LLVMExternalLinkage);
    machine_adopt(&c->machine, c->unit.module);
}
