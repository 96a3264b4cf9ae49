#include "frontend/extensions.h"

#include "frontend/dependencies.h"
#include "frontend/preamble.h"
#include "frontend/process.h"

#include <stdio.h>
#include <string.h>

#define PYTORCH "^(torch|torch_musa|ATen|c10)/"
#define OTHER_LIBRARY                                                                                \
    "^(pybind11|thrust|cub|cuda|cooperative_groups)/|^[a-z_]+$|^((cuda|musa|cublas|curand|std)\\w*|" \
    "Python|mma|cooperative_groups|device_launch_parameters|vector_types|math|assert|float|limits|string)\\.h$"

enum { MAX_DEPTH = 4 };

struct search {
    GString *text;
    size_t length; /* up to PyTorch's last */
    const char *path;
    unsigned depth;
};

static void scan_file(struct search *search, const char *path);

/* The run goes on into one of the user's own headers, and ends there. */
static bool take_header(const char *line, size_t length, void *data)
{
    struct search *search = data;
    const char *mark = strpbrk(line, "<\"");
    g_autofree char *name = g_strndup(mark + 1, line + length - mark - 2);
    g_autofree char *folder = g_path_get_dirname(search->path),
                    *beside = g_build_filename(folder, name, NULL);
    if (*mark == '"' && g_file_test(beside, G_FILE_TEST_EXISTS)) {
        scan_file(search, beside);
        return false;
    }
    if (!g_regex_match_simple(PYTORCH "|" OTHER_LIBRARY, name, G_REGEX_RAW, 0))
        return false;
    g_string_append_printf(search->text, "#include <%s>\n", name);
    if (g_regex_match_simple(PYTORCH, name, G_REGEX_RAW, 0))
        search->length = search->text->len;
    return true;
}

static void scan_file(struct search *search, const char *path)
{
    g_autofree char *text = NULL;
    search->path = path;
    if (search->depth++ < MAX_DEPTH && g_file_get_contents(path, &text, NULL, NULL))
        preamble_scan(text, take_header, search);
}

char *extensions_preamble(const char *source)
{
    struct search search = {.text = g_string_new(NULL)};
    scan_file(&search, source);
    return g_string_free(g_string_truncate(search.text, search.length), false);
}

/* Sorts a command line into the job, and returns its source. Anything but the plain compilation of one file
 * of C++ gives NULL. With OpenMP, clang's code would need another runtime than PyTorch's. */
static const char *read_command(struct job *job, char **argv)
{
    const char *source = NULL;
    for (char **word = argv + 1; *word; word++) {
        if (g_strv_contains(LIST("-I", "-isystem"), *word) && word[1])
            words_add(job->includes, word[0], word[1]), word++;
        else if (g_strv_contains(LIST("-o", "-MF"), *word) && word[1])
            *(word[0][1] == 'o' ? &job->output : &job->dependency_file) = word[1], word++;
        else if (g_strv_contains(LIST("-MD", "-MMD"), *word))
            job->dependency_mode = *word;
        else if (g_str_equal(*word, "-c"))
            job->goal = GOAL_OBJECT;
        else if (g_regex_match_simple("^-I.", *word, G_REGEX_RAW, 0))
            words_add(job->includes, "-I", *word + 2);
        else if (g_regex_match_simple("^-[DU].", *word, G_REGEX_RAW, 0))
            words_add(job->macros, *word);
        else if (g_regex_match_simple("^-([OgWmw]|std=|pthread|f(?!openmp|lto|sanitize|profile))", *word,
                                      G_REGEX_RAW, 0))
            words_add(job->host_flags, *word);
        else if (!source && g_regex_match_simple("^[^-].*\\.c(pp|c|xx)$", *word, G_REGEX_RAW, 0))
            source = *word;
        else
            return NULL;
    }
    return job->goal == GOAL_OBJECT && job->output ? source : NULL;
}

static bool compile_with_clang(const struct job *job, const char *source)
{
    g_autofree char *text = extensions_preamble(source), *log = scratch_path("log"),
                    *rule = scratch_path("rule.d");
    g_autoptr(Words) command = words_new(), rules = words_new();
    words_add(command, process_clang(), "--driver-mode=g++", "-g1", CLANG_AS_GCC,
              "-Wno-unknown-warning-option");
    words_append(command, job->host_flags);
    if (!preamble_finish(preamble_start(job, command, text, INPUT_HOST_SOURCE), command))
        return false;
    words_append(command, job->macros);
    words_append(command, job->includes);
    dependencies_add_flags(job, command, job->output, rule);
    words_add(command, "-c", source, "-o", job->output);
    if (!process_wait(process_start(job, command, log, -1)))
        return false;
    g_autofree char *warnings = NULL;
    if (g_file_get_contents(log, &warnings, NULL, NULL))
        fputs(warnings, stderr);
    words_add(rules, rule);
    dependencies_merge(job, job->output, rules);
    return true;
}

/* Clang's precompiled headers are a fifth the size of g++'s, and three times as quick. What clang refuses,
 * g++ may still take. */
int extensions_run_as_cxx(char **argv)
{
    struct job *job = job_new("nvcc");
    job->is_extension = true;
    const char *source = read_command(job, argv);
    if (source && compile_with_clang(job, source))
        return 0;
    g_autoptr(Words) command = words_new();
    words_add(command, "c++");
    words_add_list(command, (const char *const *)argv + 1);
    return process_exit_status(process_start(job, command, NULL, -1));
}
