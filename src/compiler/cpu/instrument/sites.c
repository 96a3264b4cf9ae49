/* The table of sites, which says where in the source each probe or count is. A call passes only its site's
 * number.
 *
 * The pass "sites" adds the table to the module as the constant heddle.sites, for "export" to point to:
 *
 *     the number of sites, a `struct probe_site` for each, and the strings that those refer to */
#include "compiler/cpu/instrument/prober.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

struct sites *sites_new(struct unit *unit)
{
    struct sites *sites = g_new(struct sites, 1);
    *sites =
        (struct sites){unit, g_array_new(false, false, sizeof(struct probe_site)), g_string_new_len("", 1),
                       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return sites;
}

uint32_t sites_intern(struct sites *sites, const char *text)
{
    uint32_t offset = GPOINTER_TO_UINT(g_hash_table_lookup(sites->offsets, text));
    if (offset || !*text)
        return offset;
    offset = sites->strings->len;
    g_string_append_len(sites->strings, text, (gssize)strlen(text) + 1);
    g_hash_table_insert(sites->offsets, g_strdup(text), GUINT_TO_POINTER(offset));
    return offset;
}

static char *path_of(LLVMMetadataRef scope)
{
    LLVMMetadataRef file = LLVMDIScopeGetFile(scope);
    unsigned length = 0;
    const char *text = LLVMDIFileGetFilename(file, &length);
    g_autofree char *name = g_strndup(length ? text : "", length);
    text = LLVMDIFileGetDirectory(file, &length);
    g_autofree char *folder = g_strndup(length ? text : "", length);
    if (strcmp(folder, ".") == 0) /* NVRTC records no folder */
        return g_steal_pointer(&name);
    return g_canonicalize_filename(name, g_path_is_absolute(folder) ? folder : "/");
}

static bool is_users(const char *path)
{
    return !strstr(path, "/lib/heddle/") && !strstr(path, "/include/c++/");
}

/* A scope's first two operands are its file and its parent, and a function's third is its name. */
static const char *function_of(LLVMMetadataRef scope)
{
    for (;;) {
        LLVMValueRef node = LLVMMetadataAsValue(ir_context(), scope);
        unsigned length = 0;
        if (LLVMGetMetadataKind(scope) == LLVMDISubprogramMetadataKind)
            return LLVMGetOperand(node, 2) ? LLVMGetMDString(LLVMGetOperand(node, 2), &length) : "";
        scope = LLVMValueAsMetadata(LLVMGetOperand(node, 1));
    }
}

/* Code from the SDK's headers is charged to the line that called it. */
static void place(struct sites *sites, struct probe_site *site, LLVMValueRef instruction)
{
    for (LLVMMetadataRef at = LLVMInstructionGetDebugLoc(instruction); at;
         at = LLVMDILocationGetInlinedAt(at)) {
        g_autofree char *path = path_of(LLVMDILocationGetScope(at));
        if (!LLVMDILocationGetLine(at))
            continue;
        site->file = sites_intern(sites, path);
        site->function = sites_intern(sites, function_of(LLVMDILocationGetScope(at)));
        site->line = LLVMDILocationGetLine(at);
        site->column = LLVMDILocationGetColumn(at);
        if (is_users(path))
            return;
    }
}

uint32_t sites_add(struct sites *sites, LLVMValueRef instruction, LLVMValueRef object, struct probe_site site)
{
    if (instruction)
        place(sites, &site, instruction);
    if (object) {
        /* LLVM adds suffixes such as ".i" to the names of what it inlines or splits. */
        g_autofree char *name = g_strndup(ir_name(object), strcspn(ir_name(object), "."));
        site.object = sites_intern(sites, name);
    }
    if (sites->records->len == PROBE_MAX_SITES)
        unit_fail(sites->unit, "it has more than %d accesses, which is too many to watch", PROBE_MAX_SITES);
    g_array_append_val(sites->records, site);
    return sites->records->len - 1;
}

uint32_t sites_add_function(struct sites *sites, LLVMValueRef function, struct probe_site site)
{
    LLVMMetadataRef scope = LLVMGetSubprogram(function);
    g_autofree char *path = scope ? path_of(scope) : NULL;
    site.file = path ? sites_intern(sites, path) : 0;
    site.line = scope ? LLVMDISubprogramGetLine(scope) : 0;
    site.object = sites_intern(sites, ir_name(function));
    return sites_add(sites, NULL, NULL, site);
}

void export_sites(struct compilation *c, const struct sites *sites)
{
    const GArray *records = sites->records;
    g_autoptr(GString) bytes = g_string_new_len((const char *)&(uint32_t){records->len}, sizeof(uint32_t));
    g_string_append_len(bytes, records->data, (gssize)(records->len * sizeof(struct probe_site)));
    g_string_append_len(bytes, sites->strings->str, (gssize)sites->strings->len);
    LLVMValueRef text = LLVMConstStringInContext2(ir_context(), bytes->str, bytes->len, true);
    LLVMValueRef table = LLVMAddGlobal(c->unit.module, LLVMTypeOf(text), SITES_SYMBOL);
    LLVMSetInitializer(table, text);
    LLVMSetGlobalConstant(table, true);
    LLVMSetLinkage(table, LLVMPrivateLinkage);
    LLVMSetAlignment(table, sizeof(uint32_t));
}
