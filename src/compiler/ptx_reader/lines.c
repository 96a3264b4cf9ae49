/* A module's line table. An instruction is where the last .loc of its function says, or with none, where it
 * stands in the PTX. */
#include "compiler/ptx_reader/module.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

struct lines {
    LLVMDIBuilderRef builder;
    LLVMMetadataRef own_file;
    GHashTable *files; /* by the number that .file gives */
    bool has_loc;      /* in the current function, so far */
};

static LLVMMetadataRef describe_file(const struct lines *lines, const char *path)
{
    g_autofree char *folder = g_get_current_dir();
    return LLVMDIBuilderCreateFile(lines->builder, path, strlen(path), folder, strlen(folder));
}

struct lines *lines_new(LLVMModuleRef module, const char *path)
{
    static const char version[] = "Debug Info Version";
    LLVMAddModuleFlag(module, LLVMModuleFlagBehaviorWarning, version, strlen(version),
                      LLVMValueAsMetadata(ir_int32(LLVMDebugMetadataVersion())));
    struct lines *lines = g_new(struct lines, 1);
    *lines = (struct lines){.builder = LLVMCreateDIBuilder(module), .files = g_hash_table_new(NULL, NULL)};
    lines->own_file = describe_file(lines, path);
    LLVMDIBuilderCreateCompileUnit(lines->builder, LLVMDWARFSourceLanguageC, lines->own_file, "", 0, true, "",
                                   0, 0, "", 0, LLVMDWARFEmissionLineTablesOnly, 0, false, false, "", 0, "",
                                   0);
    return lines;
}

void lines_finish(struct lines *lines)
{
    LLVMDIBuilderFinalize(lines->builder);
    LLVMDisposeDIBuilder(lines->builder);
    g_hash_table_unref(lines->files);
    g_free(lines);
}

void lines_add_file(struct lines *lines, uint64_t number, const char *path)
{
    g_hash_table_insert(lines->files, GSIZE_TO_POINTER(number), describe_file(lines, path));
}

static void go_to(LLVMBuilderRef builder, struct position position, LLVMMetadataRef scope)
{
    LLVMSetCurrentDebugLocation2(
        builder, LLVMDIBuilderCreateDebugLocation(ir_context(), position.line, position.column, scope, NULL));
}

void lines_begin(struct routine *routine, LLVMBuilderRef builder, const char *at)
{
    struct lines *lines = routine->parent->lines;
    struct position position = text_position(routine->syntax.text, at);
    const char *name = ir_name(routine->function);
    LLVMMetadataRef type =
        LLVMDIBuilderCreateSubroutineType(lines->builder, lines->own_file, NULL, 0, LLVMDIFlagZero);
    LLVMMetadataRef scope = LLVMDIBuilderCreateFunction(lines->builder, lines->own_file, name, strlen(name),
                                                        "", 0, lines->own_file, position.line, type, false,
                                                        true, position.line, LLVMDIFlagZero, true);
    LLVMSetSubprogram(routine->function, scope);
    lines->has_loc = false;
    go_to(builder, position, scope);
}

/* What may follow the column says where the code was inlined, and is not used. */
static void follow_loc(struct emitter *e, struct lines *lines)
{
    struct lexer l = emitter_lexer(e, e->statement->operands);
    LLVMMetadataRef file = g_hash_table_lookup(lines->files, GSIZE_TO_POINTER(lexer_integer(&l)));
    struct position position = {.line = lexer_integer(&l)};
    position.column = lexer_integer(&l);
    if (!file)
        lexer_fail(&l, e->statement->operands, "no .file has this number");
    emitter_check_lexer(e, &l);
    lines->has_loc = true;
    if (file)
        go_to(e->builder, position,
              LLVMDIBuilderCreateLexicalBlockFile(lines->builder, LLVMGetSubprogram(e->routine->function),
                                                  file, 0));
}

void lines_follow(struct emitter *e)
{
    struct routine *routine = e->routine;
    if (g_strcmp0(e->statement->opcode, ".loc") == 0)
        follow_loc(e, routine->parent->lines);
    else if (!routine->parent->lines->has_loc)
        go_to(e->builder, text_position(routine->syntax.text, e->statement->start),
              LLVMGetSubprogram(routine->function));
}
