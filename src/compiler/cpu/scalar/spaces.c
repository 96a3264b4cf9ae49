/* Lowers the tests of a pointer's address space: __isGlobal, __isLocal, __isConstant, __isGridConstant and
 * PTX's isspacep. All spaces are the host's memory here. The passes "constants" and "grid-constants" first
 * note which objects the source declared so, while that can be seen.
 *
 * "fold-space-tests": a pointer that can be traced to one object is in that object's space.
 *
 *     __isConstant(table)       =>     1
 *     __isConstant(unknown)     =>     (size_t)(unknown - table) < sizeof table
 *
 * "lower-space-tests" leaves no test. It compares any other pointer with the bounds of all that it could
 * point into, and takes it for global if it is in none of them:
 *
 *   - the block's shared memory, which variables.c knows;
 *   - each __constant__ variable of the image, as another kernel or the host may have taken its address;
 *   - the thread's copy of each __grid_constant__ parameter;
 *   - each of its other variables whose address escapes. That holds wherever an executor puts them.
 *
 * Where calls remain, or variables are too many to list, the kernel runs on fibers, and local memory is the
 * stack from the running function's frame up to the kernel's. The kernel leaves its callees a record of those
 * bounds. */
#include "compiler/cpu/scalar/scalar.h"

#define GRID_CONSTANT "heddle.grid_constant"
#define RECORDS "heddle.frames"

enum { RED_ZONE = 128 }; /* a function that calls nothing may keep so many bytes below the stack pointer */

enum space { SPACE_UNKNOWN, SPACE_GLOBAL, SPACE_SHARED, SPACE_LOCAL, SPACE_CONSTANT, SPACE_GRID_CONSTANT };

struct finder {
    struct compilation *c;
    LLVMBuilderRef builder;
    GPtrArray *grid_constants, *locals; /* the kernel's allocas that a pointer may lead to */
    bool uses_stack;
};

/* Needs: the globals as the image has them. */
void note_constants(struct compilation *c)
{
    c->constants = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH_GLOBAL (global, c->unit.module)
        if (is_declared_constant(global))
            g_hash_table_insert(c->constants, g_strdup(ir_name(global)),
                                ir_int64((int64_t)ir_variable_size(global)));
}

/* Needs: the kernel isolated and not optimised, so that all it does with a parameter is to make its copy. */
void note_grid_constants(struct compilation *c)
{
    LLVMValueRef kernel = c->unit.kernel;
    for (unsigned i = 0; i < LLVMCountParams(kernel); i++) {
        LLVMValueRef user = LLVMGetParam(kernel, i);
        if (!ir_get_attribute(kernel, i + 1, "nvvm.grid_constant"))
            continue;
        while (LLVMGetFirstUse(user))
            user = LLVMGetUser(LLVMGetFirstUse(user));
        LLVMValueRef copy = LLVMIsAMemIntrinsic(user) ? LLVMGetOperand(user, 0) : ir_address(user);
        if (copy && LLVMIsAAllocaInst(copy))
            ir_set_metadata(copy, GRID_CONSTANT, ir_empty_node());
    }
}

static bool is_kernel_parameter(const struct compilation *c, LLVMValueRef value)
{
    return LLVMIsAArgument(value) && LLVMGetParamParent(value) == c->unit.kernel;
}

/* As for nvcc, a kernel's parameter points to global memory. */
static enum space trace(const struct compilation *c, LLVMValueRef pointer)
{
    LLVMValueRef base = ir_base_object(pointer);
    if (!base)
        return SPACE_UNKNOWN;
    if (LLVMIsAAllocaInst(base))
        return ir_metadata(base, GRID_CONSTANT) ? SPACE_GRID_CONSTANT : SPACE_LOCAL;
    if (!LLVMIsAGlobalVariable(base))
        return is_kernel_parameter(c, base) ? SPACE_GLOBAL : SPACE_UNKNOWN;
    if (ir_in_section(base, SHARED_SECTION))
        return SPACE_SHARED;
    return g_hash_table_contains(c->constants, ir_name(base)) ? SPACE_CONSTANT : SPACE_GLOBAL;
}

/* The host cannot name shared memory, so what it wrote into a struct parameter does not either. */
bool may_be_shared_or_not(const struct compilation *c, LLVMValueRef pointer)
{
    LLVMValueRef base = ir_base_object(pointer);
    if (trace(c, pointer) != SPACE_UNKNOWN ||
        (base && (reads_argument(base) || primitive_of(base) == PRIMITIVE_shared_address)))
        return false;
    EACH_GLOBAL (global, c->unit.module)
        if (ir_in_section(global, SHARED_SECTION))
            return true;
    return false;
}

static enum space space_tested_by(LLVMValueRef call)
{
    switch (primitive_of(call)) {
    case PRIMITIVE_is_global: return SPACE_GLOBAL;
    case PRIMITIVE_is_local: return SPACE_LOCAL;
    case PRIMITIVE_is_constant: return SPACE_CONSTANT;
    case PRIMITIVE_is_grid_constant: return SPACE_GRID_CONSTANT;
    default: return SPACE_UNKNOWN;
    }
}

/* Also runs before the optimiser, as libcu++ asks before each atomic operation, and the branch that it then
 * does not take should cost nothing. On a GPU the parameters lie within global memory. */
void fold_space_tests(struct compilation *c)
{
    bool folded = false;
    EACH_FUNCTION (function, c->unit.module)
        EACH_INSTRUCTION_OF (call, function) {
            enum space tested = space_tested_by(call),
                       space = tested ? trace(c, LLVMGetOperand(call, 0)) : tested;
            folded |= space != SPACE_UNKNOWN;
            if (space)
                ir_replace(call, ir_int32(space == tested ||
                                          (space == SPACE_GRID_CONSTANT && tested == SPACE_GLOBAL)));
        }
    if (folded)
        unit_optimise(&c->unit, "function(instsimplify,simplifycfg)");
}

static bool escapes(LLVMValueRef pointer)
{
    EACH_USE (use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        bool stays = LLVMIsALoadInst(user) || LLVMIsAMemIntrinsic(user) || ir_calls(user, "llvm.lifetime.") ||
                     (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != pointer) ||
                     (LLVMIsAGetElementPtrInst(user) && !escapes(user));
        if (!stays)
            return true;
    }
    return false;
}

static void find_locals(struct finder *f)
{
    const struct compilation *c = f->c;
    LLVMValueRef kernel = c->unit.kernel;
    f->uses_stack = c->is_debugged;
    EACH_FUNCTION (function, c->unit.module)
        f->uses_stack |= function != kernel && !LLVMIsDeclaration(function);
    EACH_INSTRUCTION_OF (local, kernel) {
        if (!LLVMIsAAllocaInst(local) || !escapes(local))
            continue;
        f->uses_stack |= LLVMGetInstructionParent(local) != LLVMGetEntryBasicBlock(kernel) ||
                         !LLVMIsAConstantInt(LLVMGetOperand(local, 0));
        g_ptr_array_add(ir_metadata(local, GRID_CONSTANT) ? f->grid_constants : f->locals, local);
    }
    /* They go first, so that every test can see them. */
    for (unsigned i = 0; i < f->locals->len && !f->uses_stack; i++)
        if (f->locals->pdata[i] != ir_first_instruction(kernel)) {
            LLVMInstructionRemoveFromParent(f->locals->pdata[i]);
            LLVMPositionBuilderBefore(f->builder, ir_first_instruction(kernel));
            LLVMInsertIntoBuilder(f->builder, f->locals->pdata[i]);
        }
}

/* Where the thread keeps the address of its record. No other memory can be found from any function. */
static LLVMValueRef record_holder(const struct finder *f)
{
    LLVMValueRef number = primitive_thread_number(f->builder);
    return ir_step_by(f->builder, LLVMGetNamedGlobal(f->c->unit.module, RECORDS), number, sizeof(void *));
}

static LLVMValueRef record_field(const struct finder *f, LLVMValueRef record, unsigned index)
{
    return ir_offset(f->builder, record, ir_int64(index * (int64_t)sizeof(void *)));
}

/* The top of the kernel's frame, and then the address of each grid constant. */
static void leave_record(const struct finder *f)
{
    struct compilation *c = f->c;
    LLVMSetSection(LLVMAddGlobal(c->unit.module, LLVMArrayType2(ir_pointer(), ABI_MAX_THREADS), RECORDS),
                   SHARED_SECTION);
    LLVMValueRef record =
        ir_local(c->unit.kernel, LLVMArrayType2(ir_pointer(), 1 + f->grid_constants->len), "");
    LLVMValueRef start = ir_first_after_allocas(c->unit.kernel);
    ir_before(f->builder, start);
    LLVMBuildStore(f->builder, record, record_holder(f));
    LLVMBuildStore(f->builder,
                   ir_intrinsic(f->builder, "llvm.frameaddress", TYPES(ir_pointer()), VALUES(ir_int32(0))),
                   record);
    for (unsigned i = 0; i < f->grid_constants->len; i++) {
        LLVMValueRef copy = f->grid_constants->pdata[i];
        LLVMInstructionRemoveFromParent(copy);
        LLVMPositionBuilderBefore(f->builder, record);
        LLVMInsertIntoBuilder(f->builder, copy);
        ir_before(f->builder, start);
        LLVMBuildStore(f->builder, copy, record_field(f, record, 1 + i));
    }
}

static LLVMValueRef read_record(const struct finder *f, unsigned index)
{
    LLVMValueRef record = LLVMBuildLoad2(f->builder, ir_pointer(), record_holder(f), "");
    return LLVMBuildLoad2(f->builder, ir_pointer(), record_field(f, record, index), "");
}

static LLVMValueRef size_of_local(const struct finder *f, LLVMValueRef local)
{
    g_assert(LLVMIsAConstantInt(LLVMGetOperand(local, 0))); /* or else find_locals() chose the stack */
    return ir_int64((int64_t)(LLVMConstIntGetZExtValue(LLVMGetOperand(local, 0)) *
                              ir_size_of(f->c->unit.module, LLVMGetAllocatedType(local))));
}

static LLVMValueRef or_within(const struct finder *f, LLVMValueRef found, LLVMValueRef pointer,
                              LLVMValueRef start, LLVMValueRef size)
{
    LLVMValueRef offset = LLVMBuildSub(f->builder, LLVMBuildPtrToInt(f->builder, pointer, ir_int(64), ""),
                                       LLVMBuildPtrToInt(f->builder, start, ir_int(64), ""), "");
    return LLVMBuildOr(f->builder, LLVMBuildICmp(f->builder, LLVMIntULT, offset, size, ""), found, "");
}

static LLVMValueRef in_grid_constant(const struct finder *f, LLVMValueRef pointer)
{
    LLVMValueRef found = ir_bool(false);
    for (unsigned i = 0; i < f->grid_constants->len; i++) {
        LLVMValueRef copy = f->grid_constants->pdata[i];
        found = or_within(f, found, pointer, f->uses_stack ? read_record(f, 1 + i) : copy,
                          size_of_local(f, copy));
    }
    return found;
}

static LLVMValueRef in_local(const struct finder *f, LLVMValueRef pointer)
{
    LLVMValueRef found = ir_bool(false);
    if (!f->uses_stack) {
        for (unsigned i = 0; i < f->locals->len; i++)
            found = or_within(f, found, pointer, f->locals->pdata[i], size_of_local(f, f->locals->pdata[i]));
        return found;
    }
    LLVMValueRef bottom = ir_intrinsic(f->builder, "llvm.stacksave", TYPES(ir_pointer()), NULL, 0);
    bottom = ir_offset(f->builder, bottom, ir_int64(-RED_ZONE));
    found = or_within(f, found, pointer, bottom,
                      LLVMBuildPtrDiff2(f->builder, ir_int(8), read_record(f, 0), bottom, ""));
    return LLVMBuildAnd(f->builder, found, LLVMBuildNot(f->builder, in_grid_constant(f, pointer), ""), "");
}

/* A constant that the runtime does not allocate lies in the compiled kernel, if that uses it. */
static LLVMValueRef in_constant(const struct finder *f, LLVMValueRef pointer)
{
    const struct compilation *c = f->c;
    LLVMValueRef found = ir_bool(false);
    for (unsigned i = 0; i < c->variables->len; i++) {
        LLVMValueRef size = g_hash_table_lookup(c->constants, c->variables->pdata[i]);
        if (size)
            found = or_within(
                f, found, pointer,
                primitive_call(f->builder, PRIMITIVE_variable, ir_pointer(), VALUES(ir_int32(i))), size);
    }
    EACH_GLOBAL (global, c->unit.module) {
        LLVMValueRef size = g_hash_table_lookup(c->constants, ir_name(global));
        if (size && !LLVMIsDeclaration(global))
            found = or_within(f, found, pointer, global, size);
    }
    return found;
}

static LLVMValueRef in_global(const struct finder *f, LLVMValueRef pointer)
{
    LLVMValueRef elsewhere = LLVMBuildIsNotNull(
        f->builder, primitive_call(f->builder, PRIMITIVE_is_shared, ir_int(32), VALUES(pointer)), "");
    elsewhere = LLVMBuildOr(f->builder, elsewhere, in_local(f, pointer), "");
    return LLVMBuildNot(f->builder, LLVMBuildOr(f->builder, elsewhere, in_constant(f, pointer), ""), "");
}

static LLVMValueRef in_space(const struct finder *f, LLVMValueRef pointer, enum space space)
{
    switch (space) {
    case SPACE_LOCAL: return in_local(f, pointer);
    case SPACE_CONSTANT: return in_constant(f, pointer);
    case SPACE_GRID_CONSTANT: return in_grid_constant(f, pointer);
    default: return in_global(f, pointer);
    }
}

static bool is_space_test(LLVMValueRef instruction)
{
    return space_tested_by(instruction) != SPACE_UNKNOWN;
}

void lower_space_tests(struct compilation *c)
{
    unit_forbid(&c->unit, is_space_test, "test of an address space");
    fold_space_tests(c);
    g_autoptr(GPtrArray) tests = g_ptr_array_new(), grid_constants = g_ptr_array_new(),
                         locals = g_ptr_array_new();
    EACH_FUNCTION (function, c->unit.module)
        EACH_INSTRUCTION_OF (call, function)
            if (is_space_test(call))
                g_ptr_array_add(tests, call);
    if (tests->len == 0)
        return;
    g_auto(LLVMBuilderRef) builder = ir_builder();
    struct finder f = {c, builder, grid_constants, locals, false};
    find_locals(&f);
    if (f.uses_stack)
        leave_record(&f);
    for (unsigned i = 0; i < tests->len; i++) {
        LLVMValueRef call = tests->pdata[i];
        ir_before(builder, call);
        ir_replace(call, LLVMBuildZExt(builder, in_space(&f, LLVMGetOperand(call, 0), space_tested_by(call)),
                                       ir_int(32), ""));
    }
    unit_optimise(&c->unit, "function(instsimplify,simplifycfg)");
}
