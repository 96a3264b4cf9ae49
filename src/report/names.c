#include "report/names.h"

#include "common/python_names.h"

#include <stdbool.h>
#include <string.h>

/* libstdc++ has it, but declares it only for C++. */
char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

/* Where the last bracket at the top level opens. */
static char *find_parameters(char *name)
{
    int depth = 0;
    for (char *at = name + strlen(name); at-- > name;) {
        depth += (*at == ')') - (*at == '(');
        if (depth == 0)
            return at;
    }
    return name;
}

char *names_plain(const char *name)
{
    char *in_python = python_name(name);
    if (in_python)
        return in_python;
    const char *suffix = strstr(name, "__intern__"); /* clang's, for what is static in relocatable code */
    g_autofree char *symbol = g_strndup(name, suffix ? (size_t)(suffix - name) : strlen(name));
    g_autofree char *full = g_str_has_prefix(name, "_Z") ? __cxa_demangle(symbol, NULL, NULL, NULL) : NULL;
    if (!full)
        return g_strdup(name);
    if (g_str_has_suffix(full, ")")) {
        *find_parameters(full) = '\0';
        return g_strdup(g_str_has_prefix(full, "void ") ? full + strlen("void ") : full);
    }
    const char *within = g_strrstr(full, ")::");
    return g_strdup(within ? within + strlen(")::") : full);
}

char *names_short_path(const char *path)
{
    g_autofree char *here = g_get_current_dir();
    path = path ? path : "";
    bool is_within = g_str_has_prefix(path, here) && path[strlen(here)] == '/';
    return g_strdup(is_within ? path + strlen(here) + 1 : path);
}

GRegex *names_glob(const char *pattern)
{
    g_autofree char *valid = g_utf8_make_valid(pattern, -1), *escaped = g_regex_escape_string(valid, -1);
    g_autoptr(GString) expression = g_string_new(escaped);
    g_string_replace(expression, "\\*", ".*", 0);
    g_string_append(g_string_prepend(expression, "^"), "$");
    return g_regex_new(expression->str, G_REGEX_RAW, 0, NULL);
}
