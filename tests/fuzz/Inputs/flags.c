/* An input is a word on each line, for all three drivers. What follows an empty line is any file of options. */
#include "frontend/job.h"
#include "frontend/process.h"
#include "fuzzer.h"

#include <setjmp.h>
#include <string.h>

// NOLINTBEGIN(misc-use-internal-linkage): the linker calls for them

static jmp_buf refusal;
static const char *options_file;

void __wrap_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_free(g_strdup_vprintf(format, arguments));
    va_end(arguments);
    longjmp(refusal, 1);
}

gboolean __wrap_g_file_get_contents(const char *path G_GNUC_UNUSED, char **text, gsize *size G_GNUC_UNUSED,
                                    GError **error G_GNUC_UNUSED)
{
    *text = g_strdup(options_file);
    return true;
}

// NOLINTEND(misc-use-internal-linkage)

static void parse(const char *command, char **words)
{
    g_set_prgname(command);
    if (setjmp(refusal))
        return;
    const struct job *job = job_parse(words);
    g_assert(job_architecture(job) > 0);
    EACH_INPUT (input, job)
        g_free(job_output(job, input->text, ".o"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *input = g_strndup((const char *)data, size), *text = g_strconcat("x\n", input, NULL);
    g_auto(GStrv) parts = g_strsplit(text, "\n\n", 2);
    g_auto(GStrv) words = g_strsplit(parts[0], "\n", -1);
    options_file = parts[1] ? parts[1] : "";
    for (const char *const *command = LIST("nvcc", "mcc", "cncc"); *command; command++)
        parse(*command, words);
    return 0;
}
