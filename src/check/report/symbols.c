/* Finds the program's own lines in a stack of the host, from the line tables that the front end always adds,
 * and from Python's traceback. */
#include "check/report/report.h"
#include "report/names.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CALLERS = 3 };

static Dwfl_Module *open_module(const char *path)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_build_id_find_debuginfo};
    static GHashTable *modules;
    if (!modules)
        modules = g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_contains(modules, path)) {
        g_unsetenv("DEBUGINFOD_URLS"); /* a report never waits for the network */
        Dwfl *session = dwfl_begin(&callbacks);
        g_hash_table_insert(modules, g_strdup(path), dwfl_report_elf(session, path, path, -1, 0, true));
        dwfl_report_end(session, NULL, NULL);
    }
    return g_hash_table_lookup(modules, path);
}

/* Clang writes no index of addresses, so each unit is asked. */
static Dwarf_Die *find_unit(Dwfl_Module *module, Dwarf_Addr *address)
{
    Dwarf_Addr bias = 0;
    for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(module, unit, &bias));)
        if (dwarf_haspc(unit, *address - bias) > 0) {
            *address -= bias;
            return unit;
        }
    return NULL;
}

static unsigned number_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(entry, name, &attribute), &number);
    return number;
}

static void add_line(GPtrArray *places, Dwarf_Die *unit, const char *file, unsigned line, unsigned column,
                     const char *function)
{
    if (!file || !line || strstr(function, "__device_stub__"))
        return;
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    g_autofree char *path =
        g_canonicalize_filename(file, folder && g_path_is_absolute(folder) ? folder : "/");
    if (strstr(path, "/lib/heddle/") || g_str_has_prefix(path, "/usr/include/") ||
        strstr(path, "/include/c++/"))
        return;
    struct place *place = g_new(struct place, 1);
    *place = (struct place){
        .function = names_plain(function), .path = g_steal_pointer(&path), .line = line, .column = column};
    g_ptr_array_add(places, place);
}

/* Adds the line at the address, and then those of the inlined calls that lead to it. */
static void add_lines(GPtrArray *places, Dwfl_Module *module, Dwarf_Addr address)
{
    const char *symbol = dwfl_module_addrname(module, address);
    Dwarf_Die *unit = find_unit(module, &address);
    Dwarf_Line *row = unit ? dwarf_getsrc_die(unit, address) : NULL;
    if (!row)
        return;
    const char *file = dwarf_linesrc(row, NULL, NULL);
    int line = 0, column = 0;
    dwarf_lineno(row, &line);
    dwarf_linecol(row, &column);

    g_autofree Dwarf_Die *innermost = NULL, *scopes = NULL;
    int count = dwarf_getscopes(unit, address, &innermost) > 0 ? dwarf_getscopes_die(innermost, &scopes) : 0;
    Dwarf_Files *files = NULL;
    dwarf_getsrcfiles(unit, &files, NULL);
    for (int i = 0; i < count; i++) {
        if (dwarf_tag(&scopes[i]) != DW_TAG_inlined_subroutine)
            continue;
        const char *name = dwarf_diename(&scopes[i]);
        add_line(places, unit, file, line, column, name ? name : "");
        file = dwarf_filesrc(files, number_of(&scopes[i], DW_AT_call_file), NULL, NULL);
        line = number_of(&scopes[i], DW_AT_call_line);
        column = number_of(&scopes[i], DW_AT_call_column);
    }
    add_line(places, unit, file, line, column, symbol ? symbol : "");
}

static gboolean append_unescaped(const GMatchInfo *match, GString *result, void *unused G_GNUC_UNUSED)
{
    enum { FIRST_RAW_BYTE = 0xdc80, LAST_RAW_BYTE = 0xdcff }; /* how Python holds a path that is not UTF-8 */
    g_autofree char *escape = g_match_info_fetch(match, 0);
    gunichar c = g_ascii_strtoull(escape + 2, NULL, 16);
    if (c >= FIRST_RAW_BYTE && c <= LAST_RAW_BYTE)
        g_string_append_c(result, (char)c);
    else
        g_string_append_unichar(result, c);
    return false;
}

static char *fetch_unescaped(const GMatchInfo *match, int group)
{
    g_autoptr(GRegex) escapes =
        g_regex_new("\\\\(x[0-9a-f]{2}|u[0-9a-f]{4}|U[0-9a-f]{8})", G_REGEX_RAW, 0, NULL);
    g_autofree char *text = g_match_info_fetch(match, group);
    return g_regex_replace_eval(escapes, text, -1, 0, 0, append_unescaped, NULL, NULL);
}

static void add_python_lines(GPtrArray *places, const char *traceback)
{
    g_autoptr(GRegex) frame = g_regex_new("File \"(.*)\", line (\\d+) in (.*)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(frame, traceback, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *file = fetch_unescaped(match, 1), *line = g_match_info_fetch(match, 2);
        g_autofree char *function = fetch_unescaped(match, 3);
        struct place *place = g_new(struct place, 1);
        *place = (struct place){.function = g_utf8_make_valid(function, -1),
                                .path = g_canonicalize_filename(file, NULL),
                                .line = g_ascii_strtoull(line, NULL, 10)};
        g_ptr_array_add(places, place);
    }
}

/* Heddle's own libraries count as the system's, and so does Python with its packages. */
static bool is_systems(const char *path)
{
    return g_regex_match_simple("^(/usr)?/lib(64)?/|/libheddle(-libraries)?\\.so|/(lib)?python3|/libffi",
                                path, G_REGEX_RAW, 0);
}

struct place *symbols_locate(const struct journal *journal, const struct journal_place *stack)
{
    g_autoptr(GPtrArray) places = g_ptr_array_new();
    struct place *unknown = g_new0(struct place, 1);
    for (uint32_t i = 0; i < MIN(stack->frame_count, MAX_FRAMES); i++) {
        const struct journal_frame *frame = &stack->frames[i];
        g_autofree char *path = g_strndup(journal->objects[frame->object % MAX_OBJECTS], PATH_MAX);
        Dwfl_Module *module = is_systems(path) ? NULL : open_module(path);
        if (!module)
            continue;
        add_lines(places, module, frame->address);
        const char *symbol = dwfl_module_addrname(module, frame->address);
        if (!unknown->path)
            *unknown = (struct place){.function = names_plain(symbol ? symbol : ""), .path = g_strdup(path)};
    }
    g_autofree char *traceback = g_strndup(stack->traceback, sizeof stack->traceback);
    if (*traceback && places->len > MAX_CALLERS) /* so that Python's line is among those shown */
        g_ptr_array_set_size(places, MAX_CALLERS);
    add_python_lines(places, traceback);
    if (places->len == 0)
        return unknown;
    for (unsigned i = 0; i < MIN(places->len - 1, MAX_CALLERS); i++)
        ((struct place *)places->pdata[i])->caller = places->pdata[i + 1];
    return places->pdata[0];
}
