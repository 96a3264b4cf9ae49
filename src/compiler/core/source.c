#include "compiler/core/source.h"

#include "common/python_names.h"
#include "compiler/core/ir.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

/* Instructions. A kernel of Thrust's has none of the user's, and a search to its end would be quadratic. */
enum { LOOK_AHEAD = 32 };

char *source_path(const char *folder, unsigned folder_length, const char *file, unsigned file_length)
{
    static char *current;
    if (!current)
        current = g_get_current_dir();
    g_autofree char *name = g_strndup(file_length ? file : "", file_length);
    g_autofree char *start = g_strndup(folder, folder_length);
    if (folder_length == 0 || g_path_is_absolute(name) || strcmp(start, current) == 0 ||
        strcmp(start, ".") == 0)
        return g_steal_pointer(&name);
    return g_build_filename(start, name, NULL);
}

static char *file_of(LLVMMetadataRef location)
{
    LLVMMetadataRef source = LLVMDIScopeGetFile(LLVMDILocationGetScope(location));
    unsigned folder_length = 0, file_length = 0;
    const char *folder = LLVMDIFileGetDirectory(source, &folder_length),
               *file = LLVMDIFileGetFilename(source, &file_length);
    return source_path(folder, folder_length, file, file_length);
}

/* Code from the SDK's headers is charged to the line that called it, and what the optimiser has merged from
 * several lines to the line of what follows. */
static LLVMMetadataRef find_location(LLVMValueRef instruction)
{
    LLVMMetadataRef in_header = NULL;
    for (int i = 0; instruction && i < LOOK_AHEAD; i++, instruction = ir_next_instruction(instruction))
        for (LLVMMetadataRef at = LLVMInstructionGetDebugLoc(instruction); at;
             at = LLVMDILocationGetInlinedAt(at)) {
            if (LLVMDILocationGetLine(at) == 0)
                continue;
            g_autofree char *file = file_of(at);
            if (!strstr(file, "lib/heddle/"))
                return at;
            if (!in_header)
                in_header = at;
        }
    return in_header;
}

char *source_place(LLVMValueRef instruction)
{
    LLVMMetadataRef at = find_location(instruction);
    if (!at)
        return g_strdup("an unknown line");
    g_autofree char *file = file_of(at);
    return g_strdup_printf("%s:%u", file, LLVMDILocationGetLine(at));
}

char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

char *source_name(LLVMValueRef value)
{
    const char *name = ir_name(value);
    char *demangled = python_name(name);
    if (!demangled && g_str_has_prefix(name, "_Z"))
        demangled = __cxa_demangle(name, NULL, NULL, NULL);
    return demangled ? demangled : g_strdup(name);
}
