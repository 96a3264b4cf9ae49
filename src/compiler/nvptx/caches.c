/* ptxas's -dlcm=cg and -dlcm=cv send plain loads past the multiprocessor's own cache, and programs rely on
 * that to see other blocks' stores. LLVM has no way to say so, so the text is edited. In a device link, one
 * file's flag counts for all. */
#include "compiler/nvptx/passes.h"

char *nvptx_bypass_caches(LLVMModuleRef module, char *text)
{
    const char *mode = NULL;
    EACH_FUNCTION (function, module)
        mode = mode ? mode : nvptx_setting(function, "heddle-load-cache");
    if (!mode)
        return text;
    g_autoptr(GRegex) load =
        g_regex_new("^\\tld(\\.global)?(?=(\\.v\\d)?\\.[bsuf]\\d)", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autofree char *before = text, *replacement = g_strconcat("\\0.", mode, NULL);
    return g_regex_replace(load, before, -1, 0, replacement, 0, NULL);
}
