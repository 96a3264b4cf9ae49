/* A module's line table. An instruction is where the last .loc of its function says, or with none, where it
 * stands in the PTX. A .loc of inlined code names the place of the call, which an earlier one has. */
#include "compiler/ptx_reader/module.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

struct lines {
    LLVMDIBuilderRef builder;
    LLVMMetadataRef own_file;
    GHashTable *files;   /* by the number that .file gives */
    GHashTable *names;   /* of inlined functions, by their labels */
    GHashTable *places;  /* of the current function: the last location at each "file line column" */
    GHashTable *inlined; /* the scope of each function that is inlined in it, by its label */
    bool has_loc;        /* the current function has one */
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
    *lines = (struct lines){.builder = LLVMCreateDIBuilder(module),
                            .files = g_hash_table_new(NULL, NULL),
                            .names = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
                            .places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                            .inlined = g_hash_table_new(g_str_hash, g_str_equal)};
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
    g_hash_table_unref(lines->names);
    g_hash_table_unref(lines->places);
    g_hash_table_unref(lines->inlined);
    g_free(lines);
}

void lines_add_file(struct lines *lines, uint64_t number, const char *path)
{
    g_hash_table_insert(lines->files, GSIZE_TO_POINTER(number), describe_file(lines, path));
}

void lines_add_name(struct lines *lines, const char *label, const char *name)
{
    g_hash_table_insert(lines->names, (char *)label, g_strdup(name));
}

static LLVMMetadataRef go_to(LLVMBuilderRef builder, struct position position, LLVMMetadataRef scope,
                             LLVMMetadataRef caller)
{
    LLVMMetadataRef location =
        LLVMDIBuilderCreateDebugLocation(ir_context(), position.line, position.column, scope, caller);
    LLVMSetCurrentDebugLocation2(builder, location);
    return location;
}

static LLVMMetadataRef describe_function(const struct lines *lines, const char *name, LLVMMetadataRef file,
                                         unsigned line)
{
    LLVMMetadataRef type = LLVMDIBuilderCreateSubroutineType(lines->builder, file, NULL, 0, LLVMDIFlagZero);
    return LLVMDIBuilderCreateFunction(lines->builder, file, name, strlen(name), "", 0, file, line, type,
                                       false, true, line, LLVMDIFlagZero, true);
}

struct place {
    LLVMMetadataRef file;
    struct position position;
};

static struct place parse_place(const struct lines *lines, struct lexer *l)
{
    const char *at = l->at;
    struct place place = {.file = g_hash_table_lookup(lines->files, GSIZE_TO_POINTER(lexer_integer(l)))};
    place.position.line = lexer_integer(l);
    place.position.column = lexer_integer(l);
    if (!place.file)
        lexer_fail(l, at, "no .file has this number");
    return place;
}

/* Where a function starts: at its first .loc, or with none, at its heading. */
static struct place first_place(const struct routine *routine, const char *heading)
{
    const struct lines *lines = routine->parent->lines;
    const GArray *statements = routine->syntax.statements;
    for (unsigned i = 0; i < statements->len; i++) {
        const struct statement *statement = &g_array_index(statements, struct statement, i);
        if (g_strcmp0(statement->opcode, ".loc") != 0)
            continue;
        struct lexer l = {.text = routine->syntax.text, .at = statement->operands};
        struct place place = parse_place(lines, &l);
        if (!l.failed_at)
            return place;
        break;
    }
    return (struct place){lines->own_file, text_position(routine->syntax.text, heading)};
}

void lines_begin(struct routine *routine, LLVMBuilderRef builder, const char *at)
{
    struct lines *lines = routine->parent->lines;
    struct place place = first_place(routine, at);
    LLVMMetadataRef scope =
        describe_function(lines, ir_name(routine->function), place.file, place.position.line);
    LLVMSetSubprogram(routine->function, scope);
    lines->has_loc = place.file != lines->own_file;
    g_hash_table_remove_all(lines->places);
    g_hash_table_remove_all(lines->inlined);
    go_to(builder, place.position, scope, NULL);
}

static char *key_of(struct place place)
{
    return g_strdup_printf("%p %u %u", (void *)place.file, place.position.line, place.position.column);
}

static LLVMMetadataRef go_to_place(struct emitter *e, struct place place, LLVMMetadataRef function,
                                   LLVMMetadataRef caller)
{
    const struct lines *lines = e->routine->parent->lines;
    LLVMMetadataRef scope = LLVMDIBuilderCreateLexicalBlockFile(lines->builder, function, place.file, 0);
    LLVMMetadataRef location = go_to(e->builder, place.position, scope, caller);
    g_hash_table_insert(lines->places, key_of(place), location);
    return location;
}

static unsigned depth_of(LLVMMetadataRef location)
{
    unsigned depth = 0;
    for (; location; location = LLVMDILocationGetInlinedAt(location))
        depth++;
    return depth;
}

static LLVMMetadataRef find_caller(struct emitter *e, struct place place)
{
    g_autofree char *key = key_of(place);
    LLVMMetadataRef known = g_hash_table_lookup(e->routine->parent->lines->places, key);
    return known && depth_of(known) < MAX_NESTING
               ? known
               : go_to_place(e, place, LLVMGetSubprogram(e->routine->function), NULL);
}

static LLVMMetadataRef find_inlined(const struct routine *routine, const char *label, struct place place)
{
    const struct lines *lines = routine->parent->lines;
    const char *name = g_hash_table_lookup(lines->names, label);
    if (!g_hash_table_contains(lines->inlined, label))
        g_hash_table_insert(lines->inlined, (char *)label,
                            describe_function(lines, name ? name : ir_name(routine->function), place.file,
                                              place.position.line));
    return g_hash_table_lookup(lines->inlined, label);
}

/* .loc 1 20 5, function_name $L__info_string0, inlined_at 1 8 3 */
static void follow_loc(struct emitter *e, struct lines *lines)
{
    struct lexer l = emitter_lexer(e, e->statement->operands);
    struct place place = parse_place(lines, &l), call = {0};
    const char *label = "";
    while (lexer_skip(&l, ",")) {
        if (lexer_keyword(&l, "inlined_at"))
            call = parse_place(lines, &l);
        else if (lexer_keyword(&l, "function_name"))
            label = lexer_peek(&l) == '.' ? lexer_modifier(&l) : lexer_identifier(&l);
        if (lexer_skip(&l, "+"))
            lexer_integer(&l);
    }
    emitter_check_lexer(e, &l);
    if (l.failed_at)
        return;
    if (call.file && label)
        go_to_place(e, place, find_inlined(e->routine, label, place), find_caller(e, call));
    else
        go_to_place(e, place, LLVMGetSubprogram(e->routine->function), NULL);
}

void lines_follow(struct emitter *e)
{
    struct routine *routine = e->routine;
    if (g_strcmp0(e->statement->opcode, ".loc") == 0)
        follow_loc(e, routine->parent->lines);
    else if (!routine->parent->lines->has_loc)
        go_to(e->builder, text_position(routine->syntax.text, e->statement->start),
              LLVMGetSubprogram(routine->function), NULL);
}
