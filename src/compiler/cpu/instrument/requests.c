/* Finds the requests that a GPU would make for the accesses of one basic block, and reports each.
 *
 * A request moves 1, 2, 4, 8 or 16 bytes for each lane, at an address that the compiler knows to be a
 * multiple of that. So a float3 takes three, and the four fields of a float4 take one. Accesses that lie a
 * constant distance apart form a group, until something comes between them that they cannot move past. The
 * bytes that a group covers are then cut into the widest requests that its alignment allows. The code stays
 * as it is. */
#include "compiler/cpu/instrument/counter.h"

enum { WORD = 4 };

enum direction { LOADS, STORES, UPDATES };

struct member {
    LLVMValueRef instruction, pointer;
    int64_t offset; /* the constant of its address */
    unsigned bytes, alignment;
};

struct group {
    struct linear address;
    LLVMValueRef object; /* or null */
    unsigned spaces;
    enum direction direction;
    GArray *members;
};

static const struct member *first_touching(const struct group *group, int64_t offset, unsigned bytes)
{
    for (unsigned i = 0; i < group->members->len; i++) {
        const struct member *member = &g_array_index(group->members, struct member, i);
        if (member->offset < offset + bytes && offset < member->offset + member->bytes)
            return member;
    }
    return NULL;
}

static void report_in(struct counter *k, const struct member *member, enum count_kind kind, unsigned bytes,
                      LLVMValueRef flag, LLVMValueRef address)
{
    uint32_t site = add_count_site(k, member->instruction, (struct probe_site){.kind = kind, .bytes = bytes});
    report_at(k, site, flag, address);
}

static void report_request(struct counter *k, const struct group *group, int64_t offset, unsigned bytes)
{
    const struct member *member = first_touching(group, offset, bytes);
    if (group->spaces == IN_NOTHING)
        return;
    add_work(k, member->instruction, COUNT_INSTRUCTION, 1);
    if (!(group->spaces & (IN_GLOBAL | IN_SHARED))) {
        add_work(k, member->instruction, group->spaces & IN_LOCAL ? COUNT_LOCAL : COUNT_CONSTANT, 1);
        return;
    }
    LLVMBuilderRef builder = k->builder;
    ir_before(builder, member->instruction);
    LLVMValueRef address = LLVMBuildAdd(builder, LLVMBuildPtrToInt(builder, member->pointer, ir_int(64), ""),
                                        ir_int64(offset - member->offset), "");
    LLVMValueRef is_shared = NULL;
    if (group->spaces & IN_SHARED && group->spaces != IN_SHARED)
        is_shared = LLVMBuildIsNotNull(
            builder, primitive_call(builder, PRIMITIVE_is_shared, ir_int(32), VALUES(member->pointer)), "");
    if (group->spaces & IN_GLOBAL)
        report_in(k, member, COUNT_GLOBAL_LOAD + group->direction, bytes,
                  is_shared ? LLVMBuildNot(builder, is_shared, "") : NULL, address);
    if (group->spaces & IN_SHARED)
        report_in(k, member, COUNT_SHARED_LOAD + group->direction, bytes, is_shared, address);
}

/* Three words of an aligned four are loaded with the fourth. */
static void cut_window(struct counter *k, const struct group *group, int64_t offset, unsigned bytes)
{
    unsigned covered = 0;
    for (unsigned i = 0; i < bytes; i++)
        covered += first_touching(group, offset + i, 1) != NULL;
    if (covered == bytes ||
        (group->direction == LOADS && bytes == WIDEST_REQUEST && covered == WIDEST_REQUEST - WORD)) {
        report_request(k, group, offset, bytes);
    } else if (covered > 0) {
        cut_window(k, group, offset, bytes / 2);
        cut_window(k, group, offset + (bytes / 2), bytes / 2);
    }
}

static void close_group(struct counter *k, GPtrArray *open, unsigned index)
{
    g_autofree struct group *group = g_ptr_array_steal_index(open, index);
    g_autoptr(GArray) members = group->members;
    const struct member *first = (const struct member *)members->data, *end = first + members->len;
    const struct member *anchor = first;
    for (const struct member *member = first; member < end; member++)
        anchor = member->alignment > anchor->alignment ? member : anchor;
    unsigned window = MIN(anchor->alignment, WIDEST_REQUEST);
    for (const struct member *member = first; member < end; member++)
        for (int64_t at = anchor->offset + ((member->offset - anchor->offset) & -(int64_t)window);
             at < member->offset + member->bytes; at += window)
            if (first_touching(group, at, window) == member)
                cut_window(k, group, at, window);
}

static void close_groups(struct counter *k, GPtrArray *open)
{
    while (open->len > 0)
        close_group(k, open, 0);
}

static bool is_restricted(const struct counter *k, LLVMValueRef object)
{
    LLVMValueRef kernel = k->c->unit.kernel;
    for (unsigned i = 0; i < LLVMCountParams(kernel); i++)
        if (object == LLVMGetParam(kernel, i))
            return ir_get_attribute(kernel, i + 1, "noalias");
    return false;
}

static bool conflicts(const struct counter *k, const struct group *old, const struct group *new,
                      const struct member *member)
{
    if ((old->direction == LOADS && new->direction == LOADS) || !(old->spaces & new->spaces))
        return false;
    if (linear_same_terms(&old->address, &new->address))
        return first_touching(old, member->offset, member->bytes);
    if (!old->object || !new->object || old->object == new->object)
        return true;
    return old->spaces == IN_GLOBAL && !is_restricted(k, old->object) && !is_restricted(k, new->object);
}

/* LLVM shortens (x & ~3) + 3 to x | 3, which hides that it lies next to the other three. */
static void restore_sum(struct linear *address, struct ir_step *term)
{
    LLVMValueRef ones =
        ir_opcode(term->index) == LLVMOr ? LLVMIsAConstantInt(LLVMGetOperand(term->index, 1)) : NULL;
    uint64_t low = ones ? LLVMConstIntGetZExtValue(ones) : 0;
    if (low == 0 || low & (low + 1))
        return;
    EACH_USE (use, LLVMGetOperand(term->index, 0)) {
        LLVMValueRef user = LLVMGetUser(use);
        LLVMValueRef mask = ir_opcode(user) == LLVMAnd ? LLVMIsAConstantInt(LLVMGetOperand(user, 1)) : NULL;
        if (mask && (LLVMConstIntGetZExtValue(mask) & ((2 * low) + 1)) == low + 1) {
            term->index = user;
            address->constant += (int64_t)low * term->scale;
            return;
        }
    }
}

static void add_member(struct counter *k, GPtrArray *open, enum direction direction, struct member member)
{
    struct group new = {linear_address(k->c, member.pointer, INTO_ALL), ir_base_object(member.pointer),
                        spaces_of(k, member.pointer), direction, NULL};
    for (unsigned i = 0; i < new.address.count; i++)
        restore_sum(&new.address, &new.address.terms[i]);
    member.offset = new.address.constant;
    struct group *group = NULL;
    for (unsigned i = open->len; i-- > 0;) {
        struct group *old = open->pdata[i];
        if (conflicts(k, old, &new, &member))
            close_group(k, open, i);
        else if (old->direction == direction && linear_same_terms(&old->address, &new.address))
            group = old;
    }
    if (!group) {
        new.members = g_array_new(false, false, sizeof member);
        g_ptr_array_add(open, group = g_memdup2(&new, sizeof new));
    }
    g_array_append_val(group->members, member);
}

static void add_access(struct counter *k, GPtrArray *open, LLVMValueRef access)
{
    bool is_alone = ir_is_atomic(access) || ir_is_volatile(access);
    unsigned bytes =
        LLVMStoreSizeOfType(LLVMGetModuleDataLayout(k->c->unit.module), ir_accessed_type(access));
    if (is_alone)
        close_groups(k, open);
    add_member(k, open,
               LLVMIsALoadInst(access)    ? LOADS
               : LLVMIsAStoreInst(access) ? STORES
                                          : UPDATES,
               (struct member){access, ir_address(access), 0, bytes, LLVMGetAlignment(access)});
    if (is_alone)
        close_groups(k, open);
}

static void add_copy(struct counter *k, GPtrArray *open, LLVMValueRef call)
{
    LLVMValueRef length = LLVMIsAConstantInt(LLVMGetOperand(call, 2));
    for (unsigned side = ir_calls(call, "llvm.memset") ? 1 : 2; length && side-- > 0;)
        add_member(k, open, side ? LOADS : STORES,
                   (struct member){call, LLVMGetOperand(call, side), 0, LLVMConstIntGetZExtValue(length),
                                   ir_argument_alignment(call, side)});
}

static bool orders_memory(LLVMValueRef instruction)
{
    return LLVMIsAFenceInst(instruction) || primitive_kind(instruction) > KIND_INDEX ||
           ir_calls_definition(instruction);
}

void count_requests(struct counter *k, const GPtrArray *instructions)
{
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    for (unsigned i = 0; i < instructions->len; i++) {
        LLVMValueRef instruction = instructions->pdata[i];
        if (ir_address(instruction))
            add_access(k, open, instruction);
        else if (LLVMIsAMemIntrinsic(instruction))
            add_copy(k, open, instruction);
        else if (orders_memory(instruction))
            close_groups(k, open);
    }
    close_groups(k, open);
}
