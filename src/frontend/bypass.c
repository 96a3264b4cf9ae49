#include "frontend/bypass.h"

#include "frontend/process.h"

#include <errno.h>
#include <unistd.h>

static bool mentions_musa(char **argv)
{
    for (char **word = argv + 1; *word; word++)
        if (g_regex_match_simple("\\.mu$|^(-x)?musa$|^-mtgpu|^--musa-|^-fmusa-|^-lmusart$|(^|=)mp_\\d\\d$",
                                 *word, G_REGEX_RAW, 0))
            return true;
    return false;
}

void bypass_unless_ours(char **argv)
{
    const char *name = g_get_prgname();
    bool is_plain = g_str_equal(name, "heddle-clang++");
    if (!is_plain && (!g_str_has_prefix(name, "clang") || mentions_musa(argv)))
        return;
    g_autoptr(Words) command = words_new();
    g_autofree char *hidden = is_plain ? NULL : process_find(name);
    if (hidden)
        words_add(command, hidden);
    else
        words_add(command, process_clang(), g_str_has_suffix(name, "++") ? "--driver-mode=g++" : NULL);
    words_add_list(command, (const char *const *)argv + 1);
    execv(words_list(command)[0], (char **)words_list(command));
    fail("cannot run %s: %s", words_list(command)[0], g_strerror(errno));
}
