#include "driver/plain_names.h"

#include "driver/process.h"

#include <stdlib.h>
#include <string.h>

#define STUB "__device_stub__"

/* In a mangled name, the length of the identifier comes before it. */
static char *plain_name(const char *symbol)
{
    const char *stub = strstr(symbol, STUB), *number = stub;
    while (number > symbol && g_ascii_isdigit(number[-1]))
        number--;
    if (number == stub)
        return g_strdup(stub + strlen(STUB));
    return g_strdup_printf("%.*s%zu%s", (int)(number - symbol), symbol,
                           strtoul(number, NULL, 10) - strlen(STUB), stub + strlen(STUB));
}

bool plain_names_give(const struct job *job, const char *object)
{
    g_autoptr(Words) list = words_new(), rename = words_new();
    g_autofree char *path = g_canonicalize_filename(object, NULL);
    words_add(list, "nm", "--defined-only", "--extern-only", "--just-symbols", path);
    g_autofree char *answer = process_answer(list);
    g_auto(GStrv) symbols = g_strsplit(answer, "\n", -1);
    words_add(rename, "objcopy", path);
    for (char **symbol = symbols; *symbol; symbol++)
        if (strstr(*symbol, STUB)) {
            g_autofree char *name = plain_name(*symbol);
            words_format(rename, "--redefine-sym=%s=%s", *symbol, name);
        }
    return process_run(job, rename);
}
