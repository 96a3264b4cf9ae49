#include "frontend/link.h"

#include "common/home.h"
#include "frontend/commands.h"
#include "frontend/outdated.h"
#include "frontend/process.h"

#include <glib/gstdio.h>

static void add_inputs(const struct job *job, Words *command, enum input_kind kind)
{
    EACH_INPUT (input, job)
        if (input->kind == kind)
            words_add(command, input->text);
}

/* Objects come first, so that a library may be named before the source that needs it. */
bool link_program(const struct job *job, const char *output)
{
    g_autoptr(Words) files = link_list_files(job);
    for (const char *const *file = words_list(files); *file; file++)
        outdated_refuse(*file);

    g_autoptr(Words) command = command_for_host_compiler(job);
    g_autoptr(Words) names = job->no_device_link ? words_new() : device_link_names(job);
    bool is_partial = g_strv_contains(words_list(job->host_flags), "-r");
    if (names->len > 0 && !is_partial) {
        g_autofree char *device_code = scratch_path("device-link.o");
        if (!device_link(job, names, device_code))
            return false;
        words_add(command, device_code);
    }
    if (job->shared)
        words_add(command, "-shared");
    add_inputs(job, command, INPUT_OBJECT);

    /* Ours is searched first: Makefiles name the folder of a vendor's toolkit, which may be installed. */
    words_format(command, "-L%s", job->library_folder);
    for (const char *const *folder = words_list(job->library_folders); *folder; folder++)
        words_format(command, "-L%s", *folder);
    if (job_is(job, IMAGE_CUDA))
        words_add(command, "-Wl,--start-group");
    add_inputs(job, command, INPUT_LINKER_WORD);
    if (job_is(job, IMAGE_CUDA))
        words_add(command, "-Wl,--end-group");

    if (!is_partial) {
        if (!job->no_runtime && !job_has_host_flag(job, "-nostdlib"))
            words_add(command, "-Wl,--push-state,--as-needed", job->vendor->runtime, "-Wl,--pop-state");
        /* The shared one has answered every call. CMake sees this, and links statically, as it does for nvcc.
         */
        if (!job->no_runtime && job_is(job, IMAGE_CUDA))
            words_add(command, "-lcudart_static", "-Wl,--wrap=dlopen"); /* for stubs/find_driver.c */
        if (job->host_compiler)                                         /* it may be a C compiler */
            words_add(command, "-lstdc++", "-lm");
        if (job_is(job, IMAGE_CUDA))
            words_add(command, "-lrt", "-lpthread", "-ldl");
        words_add(command, "-Xlinker", "-rpath", "-Xlinker", job->library_folder);
        /* It has the libraries of a compiler that is not the system's. */
        g_autofree char *tools = home_tool(".");
        if (g_path_is_absolute(tools))
            words_add(command, "-Xlinker", "-rpath", "-Xlinker", tools);
    }
    words_add(command, "-o", output);
    return process_run(job, command);
}

bool link_archive(const struct job *job, const char *output)
{
    g_autoptr(Words) command = words_new();
    g_autofree char *archiver = home_tool("ar");
    words_add(command, archiver, "qcsD", output);
    add_inputs(job, command, INPUT_OBJECT);
    if (!job->dry_run)
        g_unlink(output);
    return process_run(job, command);
}
