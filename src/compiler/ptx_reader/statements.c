/* Declarations, labels, guards, and the choice of an emitter for each instruction. */
#include "compiler/ptx_reader/statements.h"

#include "common/abi.h"
#include "compiler/ptx_reader/module.h"

#include <string.h>

enum expectation { EXPECT_NOTHING, EXPECT_TYPE, EXPECT_INTEGER, EXPECT_REAL };

static const struct row {
    const char *opcode;
    enum expectation expects;
    emit_function *emit; /* NULL with an operation, or for a GPU's own instruction */
    int variant;
    real_function *operation;
    unsigned operands;
    bool is_partial;
} rows[] = {
#define PLAIN(name, emitter, which) {#name, EXPECT_NOTHING, emitter, which, NULL, 0, false},
#define TYPED(name, emitter, which) {#name, EXPECT_TYPE, emitter, which, NULL, 0, false},
#define INTEGER(name, emitter, which) {#name, EXPECT_INTEGER, emitter, which, NULL, 0, false},
#define REAL(name, operation, operands, which) {#name, EXPECT_REAL, NULL, which, operation, operands, false},
#define PARTIAL(name, emitter, which) {#name, EXPECT_NOTHING, emitter, which, NULL, 0, true},
#define LIBRARY(name) PLAIN(name, emit_library, 0)
#define GPU_ONLY(name) PLAIN(name, NULL, 0)
#include "compiler/ptx_reader/instructions.def"
};

GPtrArray *statement_registers(struct lexer *l, unsigned most_in_range)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    do {
        const char *name = lexer_register(l);
        if (!name) {
            lexer_expected(l, "a name");
        } else if (lexer_skip(l, "<")) { /* r<3> is r0, r1 and r2 */
            uint64_t count = lexer_digits(l, 0, 10);
            for (unsigned i = 0; i < MIN(count, most_in_range); i++)
                g_ptr_array_add(names, g_strdup_printf("%s%u", name, i));
            lexer_expect(l, ">");
        } else {
            g_ptr_array_add(names, g_strdup(name));
        }
    } while (lexer_skip(l, ","));
    return names;
}

bool statement_is_local(const struct syntax *syntax, const struct statement *statement)
{
    return g_array_index(syntax->scopes, struct scope, statement->scope).is_closed;
}

bool routine_define(struct routine *routine, unsigned scope, const char *name, struct symbol symbol)
{
    return g_hash_table_insert(routine->names, g_strdup_printf("%u %s", scope, name),
                               g_memdup2(&symbol, sizeof symbol));
}

static void declare_asm_registers(struct emitter *e)
{
    struct routine *routine = e->routine;
    const struct statement *statement = e->statement;
    LLVMTypeRef type = type_as_integer(take_type(e));
    if (statement->modifier_count > 1)
        emitter_fail(e, "registers of vectors are not supported");
    struct lexer l = emitter_lexer(e, statement->operands);
    g_autoptr(GPtrArray) names = statement_registers(&l, MAX_ASM_REGISTERS);
    for (unsigned i = 0; i < names->len && statement_is_local(&routine->syntax, statement); i++)
        routine_define(
            routine, statement->scope, names->pdata[i],
            (struct symbol){SYMBOL_REGISTER, .value = routine_add_register(e->builder, routine, type)});
}

static void declare(struct emitter *e)
{
    struct routine *routine = e->routine;
    const struct statement *statement = e->statement;
    if (statement->label) {
        LLVMValueRef block = LLVMBasicBlockAsValue(ir_append_block(routine->function, statement->label));
        routine_define(routine, statement->scope, statement->label,
                       (struct symbol){SYMBOL_LABEL, .value = block});
    } else if (routine->parent) {
        declare_in_body(e);
    } else if (strcmp(statement->opcode, ".reg") == 0) {
        declare_asm_registers(e);
    }
}

LLVMValueRef routine_add_register(LLVMBuilderRef builder, struct routine *routine, LLVMTypeRef type)
{
    LLVMValueRef slot = ir_local(routine->function, type, "");
    LLVMBuildStore(builder, LLVMConstNull(type), slot);
    return slot;
}

static void fall_through_to(struct emitter *e, LLVMBasicBlockRef block)
{
    LLVMBuildBr(e->builder, block);
    LLVMPositionBuilderAtEnd(e->builder, block);
}

void emit_branch(struct emitter *e)
{
    take(e, "uni");
    const struct symbol *label = look_up(e, use_operand(e, 0)->terms->name);
    if (!label || label->kind != SYMBOL_LABEL) {
        emitter_fail(e, "the label must be in the same %s",
                     e->routine->parent ? "function" : "asm statement");
        return;
    }
    LLVMBuildBr(e->builder, LLVMValueAsBasicBlock(label->value));
    LLVMPositionBuilderAtEnd(e->builder, ir_append_block(e->routine->function, ""));
}

static void add_cases(struct emitter *e, LLVMValueRef choice, const char *targets)
{
    struct lexer l = emitter_lexer(e, targets);
    g_autoptr(GPtrArray) names = statement_registers(&l, MAX_ASM_REGISTERS);
    for (unsigned i = 0; i < names->len; i++) {
        const struct symbol *label = look_up(e, names->pdata[i]);
        if (label && label->kind == SYMBOL_LABEL)
            LLVMAddCase(choice, ir_int32(i), LLVMValueAsBasicBlock(label->value));
        else
            lexer_fail(&l, targets, "the label %s is not in this function", (char *)names->pdata[i]);
    }
    lexer_expect(&l, ";");
    emitter_check_lexer(e, &l);
}

/* brx.idx index, list; An index beyond the list is a fault. */
void emit_indexed_branch(struct emitter *e)
{
    take_all_of(e, "idx uni");
    LLVMValueRef index = get_as(e, 0, WORD);
    const struct symbol *list = look_up(e, use_operand(e, 1)->terms->name);
    if (!list || !list->targets) {
        emitter_fail(e, "brx needs the label of a .branchtargets");
        return;
    }
    LLVMBasicBlockRef beyond = ir_append_block(e->routine->function, "beyond");
    add_cases(e, LLVMBuildSwitch(e->builder, index, beyond, 0), list->targets);
    LLVMPositionBuilderAtEnd(e->builder, beyond);
    primitive_call(e->builder, PRIMITIVE_fault, ir_void(), VALUES(ir_int32(ABI_FAULT_BAD_CALL)));
    LLVMBuildBr(e->builder, e->routine->epilogue);
    LLVMPositionBuilderAtEnd(e->builder, ir_append_block(e->routine->function, ""));
}

void emit_exit(struct emitter *e)
{
    primitive_call(e->builder, PRIMITIVE_exit, ir_void(), NULL, 0);
}

static const struct row *find_row(struct emitter *e)
{
    bool is_known = false;
    for (const struct row *row = rows; row < rows + G_N_ELEMENTS(rows); row++) {
        if (strcmp(row->opcode, e->statement->opcode) != 0)
            continue;
        if (!is_known && row->expects != EXPECT_NOTHING)
            e->type = take_type(e);
        is_known = true;
        if (row->expects != (type_is_real(e->type) ? EXPECT_INTEGER : EXPECT_REAL))
            return row;
    }
    emitter_fail(e, is_known ? "%s does not take this type" : "the instruction %s is unknown",
                 e->statement->opcode);
    return NULL;
}

static void check_leftovers(struct emitter *e)
{
    for (unsigned i = 0; i < e->statement->modifier_count; i++)
        if (!(e->taken >> i & 1))
            emitter_fail(e, "the modifier .%s is not supported here", e->statement->modifiers[i]);
    if (~e->used & ((1U << e->operand_count) - 1))
        emitter_fail(e, "there are too many operands");
}

static void emit_row(struct emitter *e, const struct row *row)
{
    if (row && !row->emit && !row->operation) {
        e->routine->suits_gpu = true;
        emitter_fail(e, "only a GPU has %s", row->opcode);
    }
    struct lexer l = emitter_lexer(e, e->statement->operands);
    unsigned count = syntax_operands(&l, e->operands);
    if (row && row->emit != emit_copy && row->emit != emit_hint && row->emit != emit_call)
        emitter_check_lexer(e, &l);
    if (!row || e->routine->problem)
        return;
    e->operand_count = l.failed_at ? 0 : count;
    e->variant = row->variant;
    spell_out_vectors(e);
    if (row->emit)
        row->emit(e);
    else
        emit_real(e, row->operation, row->operands);
    check_leftovers(e);
}

static void emit_instruction(struct emitter *e)
{
    const struct row *row = find_row(e);
    emit_row(e, row);
    e->routine->suits_gpu |= row && row->is_partial && e->routine->problem;
}

static void emit_label(struct emitter *e)
{
    const struct symbol *label = look_up(e, e->statement->label);
    LLVMBasicBlockRef block =
        label && label->kind == SYMBOL_LABEL ? LLVMValueAsBasicBlock(label->value) : NULL;
    if (block && !LLVMGetFirstInstruction(block) && block != LLVMGetInsertBlock(e->builder))
        fall_through_to(e, block);
    else
        emitter_fail(e, "the name is defined twice");
}

static bool is_directive(const struct emitter *e)
{
    const char *opcode = e->statement->opcode;
    return e->routine->parent ? *opcode == '.'
                              : strcmp(opcode, ".reg") == 0 || strcmp(opcode, ".pragma") == 0;
}

static void emit_statement(struct emitter *e)
{
    const struct statement *statement = e->statement;
    if (e->routine->parent)
        lines_follow(e);
    if (statement->label) {
        emit_label(e);
    } else if (statement->guard.name) {
        LLVMBasicBlockRef guarded = ir_append_block(e->routine->function, "guarded"),
                          after = ir_append_block(e->routine->function, "");
        LLVMBuildCondBr(e->builder, get_term(e, &statement->guard, PREDICATE), guarded, after);
        LLVMPositionBuilderAtEnd(e->builder, guarded);
        emit_instruction(e);
        fall_through_to(e, after);
    } else if (!is_directive(e)) {
        emit_instruction(e);
    }
}

void routine_emit(struct routine *routine, LLVMBuilderRef builder)
{
    static void (*const passes[])(struct emitter *) = {declare, emit_statement};
    const GArray *statements = routine->syntax.statements;
    for (size_t pass = 0; pass < G_N_ELEMENTS(passes); pass++)
        for (unsigned i = 0; i < statements->len && !routine->problem; i++)
            passes[pass](&(struct emitter){.routine = routine,
                                           .builder = builder,
                                           .statement = &g_array_index(statements, struct statement, i),
                                           .type = WORD});
}
