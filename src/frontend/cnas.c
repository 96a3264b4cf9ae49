#include "frontend/cnas.h"

#include "frontend/commands.h"
#include "frontend/constructors.h"
#include "frontend/plain_names.h"
#include "frontend/process.h"

#include <stdio.h>
#include <string.h>

/* Returns the input. The other flags tune the code for a card, and have no effect. */
static const char *parse(struct job *job, char **words)
{
    const char *input = NULL;
    for (; *words; words++) {
        const char *word = *words;
        if (g_strv_contains(LIST("-i", "--input", "-o", "--output", "--mcpu", "--mlu-arch", "-a"), word) &&
            !*++words)
            fail("%s needs a value after it", word);
        if (g_strv_contains(LIST("-o", "--output"), word))
            job->output = *words;
        else if (g_strv_contains(LIST("-i", "--input"), word) || *word != '-')
            input = *words;
    }
    if (!input)
        fail("no input file; name one that cncc -S wrote, with -i");
    return input;
}

/* LLVM writes ./x.mlu as the files 0 and 1 of the line table, and then cannot read two files of one name. */
static char *mend(const char *text)
{
    g_autoptr(GRegex) root = g_regex_new("\t\\.file\t0 \"[^\"]*\" \"(?!/)", G_REGEX_RAW, 0, NULL);
    g_autofree char *corrected = g_regex_replace(root, text, -1, 0, "\\0./", 0, NULL);
    return scratch_write("kernels.s", corrected, -1);
}

static char *read_input(const char *path)
{
    g_autofree char *text = NULL;
    g_autoptr(GError) error = NULL;
    if (!g_file_get_contents(path, &text, NULL, &error))
        fail("%s", error->message);
    if (!strstr(text, "__heddle_"))
        fail("Heddle does not support Cambricon's assembly; make '%s' again with Heddle's cncc -S", path);
    return mend(text);
}

int cnas_run(char **argv)
{
    if (g_strcmp0(argv[1], "--version") == 0)
        return puts("Heddle " HEDDLE_VERSION ", standing in for cnas") < 0;
    struct job *job = job_new("cncc");
    const char *input = parse(job, argv + 1);
    g_autofree char *assembly = read_input(input), *object = job_output(job, input, ".o");
    g_autoptr(Words) command = command_for_host_compiler(job);
    words_add(command, "-g0", "-c", "-x", "assembler", assembly, "-o", object);
    if (!process_run(job, command))
        return 1;
    constructors_register_first(object);
    return !plain_names_give(job, object);
}
