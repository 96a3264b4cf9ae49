#include "cli/heddle/source.h"

#include "cli/cli.h"
#include "common/home.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* A suffix cannot always choose: MUSA is also written in .cu files, and every dialect in .cpp files. */
static const struct dialect {
    const char *suffix;
    const char *headers; /* a regular expression */
    const char *compiler;
    const char *language; /* for -x, when the suffix is another */
} dialects[] = {
    {".mu", "musa\\w*", "musa/bin/mcc", "musa"},
    {".mlu", "cnrt|bang|mlu", "neuware/bin/cncc", NULL},
    {".cu", NULL, "cuda/bin/nvcc", "cu"},
};

bool source_is_named_by(const char *word)
{
    return word[0] != '-' && g_regex_match_simple("\\.(cu|mu|mlu|c|cc|cpp|cxx)$", word, G_REGEX_RAW, 0);
}

static bool includes(const char *text, const char *headers)
{
    g_autofree char *pattern =
        g_strdup_printf("^(\\xEF\\xBB\\xBF)?\\h*#\\h*include\\h*[<\"](%s)\\.h[>\"]", headers);
    return g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

static const struct dialect *choose_dialect(const char *source)
{
    g_autofree char *text = NULL;
    g_autoptr(GError) error = NULL;
    if (!g_file_get_contents(source, &text, NULL, &error))
        cli_fail(EXIT_FAILURE, "%s", error->message);
    const struct dialect *cuda = &dialects[G_N_ELEMENTS(dialects) - 1];
    for (const struct dialect *dialect = dialects; dialect < cuda; dialect++)
        if (g_str_has_suffix(source, dialect->suffix))
            return dialect;
    for (const struct dialect *dialect = dialects; dialect < cuda; dialect++)
        if (includes(text, dialect->headers))
            return dialect;
    return cuda;
}

/* `words` holds the user's options, then from `sources` to `end` the files. */
static char **compiler_command(char **words, char **sources, char **end, const char *optimisation,
                               const char *output)
{
    const struct dialect *dialect = choose_dialect(*sources);
    g_autofree char *compiler = cli_home(dialect->compiler);
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, compiler, optimisation, NULL);
    if (dialect->language && !g_str_has_suffix(*sources, dialect->suffix))
        g_strv_builder_add_many(command, "-x", dialect->language, NULL);
    /* The options follow the files, where the linker wants libraries. */
    for (char **word = sources; word < end; word++)
        g_strv_builder_add(command, *word);
    for (char **word = words; word < sources; word++)
        g_strv_builder_add(command, *word);
    g_strv_builder_add_many(command, "-o", output, NULL);
    return g_strv_builder_end(command);
}

static void survive(int signal_number)
{
    (void)signal_number;
}

/* Returns whether the compiler succeeded. Control-C stops only the compiler, so that we can clean up. */
static bool compile(char **command)
{
    struct sigaction before;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = survive}, &before);
    int status = 0;
    g_autoptr(GError) error = NULL;
    bool started =
        g_spawn_sync(NULL, command, NULL, G_SPAWN_DEFAULT, NULL, NULL, NULL, NULL, &status, &error);
    sigaction(SIGINT, &before, NULL);
    if (!started)
        cli_warn("%s", error->message);
    return started && status == 0;
}

/* It is built in the cache, because /tmp may forbid execution. */
static char *build(char **words, char **sources, char **end, const char *optimisation)
{
    g_autofree char *folder = home_cache_folder("run");
    if (!folder)
        cli_fail(EXIT_FAILURE,
                 "cannot use the cache: %s; set HEDDLE_CACHE to a folder that only you can write",
                 g_strerror(errno));
    g_autofree char *unique = g_uuid_string_random();
    char *path = g_build_filename(folder, unique, NULL);
    g_auto(GStrv) command = compiler_command(words, sources, end, optimisation, path);
    if (!compile(command)) {
        unlink(path);
        exit(EXIT_FAILURE);
    }
    if (access(path, F_OK) != 0)
        cli_fail(EXIT_FAILURE, "with these options the compiler makes no program");
    return path;
}

struct built source_build(char **words, const char *optimisation)
{
    char **sources = words;
    while (*sources && !source_is_named_by(*sources))
        sources++;
    if (!*sources)
        cli_fail(EXIT_USAGE, "name a source file (.cu, .mu, .mlu, .cpp or .py); see %s --help",
                 g_get_prgname());
    char **end = sources;
    while (*end && source_is_named_by(*end))
        end++;
    char *path = build(words, sources, end, optimisation);

    /* The program's name is its source's, less the suffix: some programs look for data beside themselves. */
    char *name = g_strndup(*sources, strrchr(*sources, '.') - *sources);
    char **command = *end && g_str_equal(*end, "--") ? end : end - 1;
    *command = name;
    return (struct built){path, command};
}
