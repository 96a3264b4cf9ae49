#include "frontend/plain_names.h"

#include "frontend/mangling.h"
#include "frontend/process.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <stdlib.h>
#include <string.h>

#define STUB "__device_stub__"

enum { NAME, VALUE, CLASS, TYPE, SIZE, LINE, SECTION, COLUMNS }; /* of nm's System V format */
enum { FIRST_NEWER_CARD = 300 };

/* Each is the columns of one of the object's external symbols. */
static GPtrArray *list_symbols(const char *object)
{
    g_autoptr(Words) command = words_new();
    words_add(command, "nm", "--extern-only", "--format=sysv", object);
    g_autofree char *answer = process_answer(command);
    g_auto(GStrv) lines = g_strsplit(answer, "\n", -1);
    GPtrArray *symbols = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) columns = g_strsplit(*line, "|", COLUMNS);
        if (g_strv_length(columns) == COLUMNS && *g_strchomp(columns[NAME]))
            g_ptr_array_add(symbols, g_steal_pointer(&columns));
    }
    return symbols;
}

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

/* A kernel called sqrt must not take the place of the C library's function. */
static char *c_name(const char *plain)
{
    g_autofree char *name = mangling_identifier(plain);
    void *library = name ? dlopen(LIBM_SO, RTLD_LAZY) : NULL;
    return library && !dlsym(library, name) ? g_steal_pointer(&name) : NULL;
}

static char *with_unsigned_halves(const char *plain)
{
    return mangling_replace_type(plain, "Dh", "t");
}

static char *with_signed_halves(const char *plain)
{
    return mangling_replace_type(plain, "Dh", "s");
}

static char *as_defined(const char *plain)
{
    return g_strdup(plain);
}

/* Where two kernels could have one name, it goes to the one with the earlier spelling. */
static char *(*const spellings[])(const char *) = {as_defined, with_unsigned_halves, with_signed_halves,
                                                   c_name};

static bool add_names(const struct job *job, const char *object, bool despite_launches)
{
    g_autofree char *path = g_canonicalize_filename(object, NULL);
    g_autoptr(GPtrArray) symbols = list_symbols(path);
    g_autoptr(Words) taken = words_new(), command = words_new();
    for (unsigned i = 0; i < symbols->len; i++)
        words_add(taken, ((char **)symbols->pdata[i])[NAME]);
    if (!despite_launches && g_strv_contains(words_list(taken), "__cnrtPushCallConfiguration"))
        return true;

    words_add(command, "objcopy", path);
    for (size_t spelling = 0; spelling < G_N_ELEMENTS(spellings); spelling++)
        for (unsigned i = 0; i < symbols->len; i++) {
            char **symbol = symbols->pdata[i];
            bool is_kernel = strstr(symbol[NAME], STUB) && *symbol[SECTION] == '.';
            g_autofree char *plain = is_kernel ? plain_name(symbol[NAME]) : NULL;
            g_autofree char *name = plain ? spellings[spelling](plain) : NULL;
            if (!name || g_strv_contains(words_list(taken), name))
                continue;
            words_add(taken, name);
            words_format(command, "--add-symbol=%s=%s:0x%s,weak,function", name, symbol[SECTION],
                         symbol[VALUE]);
        }
    return taken->len == symbols->len || process_run(job, command);
}

bool plain_names_give(const struct job *job, const char *object)
{
    return add_names(job, object, true);
}

bool plain_names_offer(const struct job *job, const char *object)
{
    bool is_newer = job->architectures->len > 0 && job_architecture(job) >= FIRST_NEWER_CARD;
    if (!job_is(job, IMAGE_BANG) || job->goal != GOAL_OBJECT || job->plain_names || job->dry_run || is_newer)
        return true;
    return add_names(job, object, false);
}
