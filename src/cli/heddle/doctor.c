/* heddle doctor: tries each thing that Heddle depends on, and gives the remedy for those that fail. */
#include "cli/cli.h"
#include "cli/heddle/commands.h"
#include "common/home.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

/* Returns whether all is well, and either way says what it found. */
typedef bool test_function(const char *subject, GString *found);

/* Finds the first line of the command's output, or if it fails, all that it says. */
static bool try_command(const char *const *command, GString *found)
{
    g_autofree char *output = NULL, *messages = NULL;
    g_autoptr(GError) error = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, &messages,
                      &status, &error)) {
        g_string_printf(found, "cannot run %s", *command);
        return false;
    }
    if (g_spawn_check_wait_status(status, &error))
        g_string_append_len(found, output, (gssize)strcspn(output, "\n"));
    else
        g_string_assign(found, *messages ? g_strchomp(messages) : error->message);
    return !error;
}

static bool test_tool(const char *name, GString *found)
{
    g_autofree char *tool = home_tool(name);
    return try_command((const char *[]){tool, "--version", NULL}, found);
}

static bool test_clang(const char *usual, GString *found)
{
    const char *chosen = g_getenv("HEDDLE_CLANG");
    return test_tool(chosen && *chosen ? chosen : usual, found) && strstr(found->str, "clang version 22.");
}

static bool test_library(const char *name, GString *found)
{
    g_autofree char *library = home_tool(name);
    bool is_there = dlopen(library, RTLD_LAZY | RTLD_LOCAL);
    g_string_assign(found, is_there ? library : dlerror());
    return is_there;
}

static bool test_header(const char *name, GString *found)
{
    g_autofree char *own = cli_home("cuda/include");
    g_autofree char *path = g_strjoin(":", own, g_getenv("CPLUS_INCLUDE_PATH"), NULL);
    g_auto(GStrv) folders = g_strsplit(path, ":", -1);
    for (char **folder = folders; *folder; folder++) {
        g_string_printf(found, "%s/%s", *folder, name);
        if (g_file_test(found->str, G_FILE_TEST_EXISTS))
            return true;
    }
    g_string_assign(found, "not installed");
    return false;
}

static bool test_cache(const char *part, GString *found)
{
    g_autofree char *folder = home_cache_folder(part);
    g_string_assign(found, folder           ? folder
                           : errno == EPERM ? "another user could change it"
                                            : g_strerror(errno));
    return folder;
}

static bool test_path(const char *name, GString *found)
{
    g_autofree char *first = g_find_program_in_path(name), *ours = cli_home("heddle-frontend");
    g_autofree char *real = first ? realpath(first, NULL) : NULL;
    bool is_ours = g_strcmp0(real, ours) == 0;
    if (first)
        g_string_printf(found, "%s%s", first, is_ours ? "" : " is not this installation's");
    else
        g_string_assign(found, "not on PATH");
    return is_ours;
}

static bool test_program(const char *name, GString *found)
{
    g_autofree char *heddle = cli_home("../../bin/heddle"), *source = cli_home(name);
    return try_command((const char *[]){heddle, "run", source, NULL}, found);
}

static const struct test {
    const char *name;
    test_function *run;
    const char *subject;
    bool is_needed;
    const char *remedy;
} tests[] = {
    {"clang", test_clang, HEDDLE_CLANG, true,
     "Install the package clang-22, or set HEDDLE_CLANG to a clang 22."},
    {"g++", test_tool, "g++", true, "Install the package g++."},
    {"ld", test_tool, "ld", true, "Install the package binutils."},
    {"SLEEF", test_library, "libsleef.so.3", true, "Install the package libsleef3."},
    {"OpenBLAS", test_library, "libopenblas.so.0", false,
     "For cuBLAS on a CPU, install the package libopenblas0."},
    {"CCCL", test_header, "thrust/version.h", false,
     "For Thrust, CUB and libcu++:\n"
     "python3 -m pip install --target ~/cccl " HEDDLE_CCCL_PACKAGE "\n"
     "export CPLUS_INCLUDE_PATH=~/cccl/nvidia/cu13/include/cccl"},
    {"cache", test_cache, "kernels", true, "Set HEDDLE_CACHE to a folder that only you can write."},
    {"nvcc", test_path, "nvcc", false, "For Makefiles and CMake: eval \"$(heddle env)\""},
    {"kernel", test_program, "doctor.cu", true,
     "Mend what failed above, and check any HEDDLE_ variable that you have set.\n"
     "HEDDLE_LOG=driver,compile heddle doctor shows each step."},
};

static void print_lines(const char *verdict, const char *name, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++, verdict = name = "")
        printf("%-7s %-9s %s\n", verdict, name, *line);
    fflush(stdout);
}

int command_doctor(char **arguments)
{
    cli_parse(
        arguments,
        "Checks what Heddle depends on, builds and runs a kernel, and gives the remedy for each problem.\n"
        "Exits with 1 if something fails. A note concerns what only some programs need.",
        NULL);
    g_autofree char *home = cli_home("");
    printf("Heddle " HEDDLE_VERSION " in %s\n\n", home);
    bool is_well = true;
    for (const struct test *test = tests; test < tests + G_N_ELEMENTS(tests); test++) {
        g_autoptr(GString) found = g_string_new(NULL);
        bool passed = test->run(test->subject, found);
        if (!passed)
            g_string_append_printf(found, "\n%s", test->remedy);
        print_lines(passed ? "ok" : test->is_needed ? "FAILED" : "note", test->name, found->str);
        is_well &= passed || !test->is_needed;
    }
    return is_well ? EXIT_SUCCESS : EXIT_FAILURE;
}
