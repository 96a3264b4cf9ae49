/* heddle-driver: nvcc, mcc or cncc, according to the name that it is called by. */
#include "driver/bypass.h"
#include "driver/commands.h"
#include "driver/compile.h"
#include "driver/link.h"
#include "driver/process.h"

#include <glib/gstdio.h>
#include <stdio.h>
#include <string.h>

/* Heddle's name comes first, then the phrases that build systems look for.
 * Those for cncc take the second word of the line. */
static const char *const versions[] = {
    [IMAGE_CUDA] = "Heddle " HEDDLE_VERSION ", standing in for nvcc: NVIDIA (R) Cuda compiler driver\n"
                   "Cuda compilation tools, release 13.0, V13.0.0\n",
    [IMAGE_MUSA] =
        "Heddle " HEDDLE_VERSION ", standing in for mcc on clang version 22.1.0\nmcc version 5.1.0\n",
    [IMAGE_BANG] = "Heddle-cncc 5.6.2 (Heddle " HEDDLE_VERSION ", standing in for cncc)\n",
};

static bool answer_question(const struct job *job)
{
    if (job->goal == GOAL_QUERY) {
        g_autoptr(Words) command = command_for_host_compiler(job);
        return process_run(job, command);
    }
    if (job->goal == GOAL_VERSION) {
        fputs(versions[job->vendor->dialect], stdout);
    } else if (job->goal == GOAL_ARCHITECTURES) {
        for (const char *const *number = LIST("75", "80", "86", "89", "90"); *number; number++)
            printf("%s_%s\n", job->architecture_prefix, *number);
    } else {
        printf("Usage: %s [options] files\nBuilds programs whose kernels run on Heddle.\n\n",
               g_get_prgname());
        job_print_options(job);
    }
    return true;
}

/* CMake learns the toolkit's layout and the default architecture from these lines. */
static void describe_toolkit(const struct job *job)
{
    g_autofree char *root = process_home(job->vendor->folder);
    fprintf(stderr, "#$ TOP=%s\n#$ INCLUDES=\"-I%s\"\n#$ LIBRARIES=\"-L%s\"\n#$ : -arch compute_%d\n", root,
            job->include_folder, job->library_folder, command_architecture(job));
}

static bool is_source(const struct input *input)
{
    return input->kind == INPUT_DEVICE_SOURCE || input->kind == INPUT_HOST_SOURCE;
}

static void protect_inputs(const struct job *job, const char *output)
{
    GStatBuf written, read;
    if (!output || g_stat(output, &written) != 0 || !S_ISREG(written.st_mode))
        return;
    EACH_INPUT (input, job)
        if (g_stat(input->text, &read) == 0 && read.st_dev == written.st_dev && read.st_ino == written.st_ino)
            fail("the output would overwrite the input '%s'; give -o another name", input->text);
}

static char *output_for(const struct job *job, const char *source)
{
    switch (job->goal) {
    case GOAL_OBJECT: return job_output(job, source, ".o");
    case GOAL_ASSEMBLY: return job_output(job, source, ".s");
    case GOAL_PTX: return job_output(job, source, ".ptx");
    case GOAL_IMAGE: return job_output(job, source, job->image_suffix);
    case GOAL_DEPENDENCIES: return NULL;
    default: return g_strdup(job->output);
    }
}

/* For the goals that make one output from each source. */
static bool compile_each(struct job *job)
{
    unsigned count = 0;
    EACH_INPUT (input, job)
        count += is_source(input);
    if (count == 0)
        fail("no input is a source file, so there is nothing to compile");
    if (count > 1 && job->output)
        fail("-o names one output, but each of the %u sources has its own; compile them one at a time",
             count);

    bool sound = true;
    EACH_INPUT (input, job) {
        if (!is_source(input))
            continue;
        struct job unnamed = {.output_folder = job->output_folder};
        g_autofree char *output = output_for(job, input->text);
        g_autofree char *object = job_output(&unnamed, input->text, ".o");
        protect_inputs(job, output ? output : job->output);
        sound &= compile_source(job, input, output, output ? output : object);
    }
    return sound;
}

static bool compile_to_objects(struct job *job, const char *target)
{
    bool sound = true;
    EACH_INPUT (input, job) {
        if (!is_source(input))
            continue;
        g_autofree char *name = job_output(&(struct job){0}, input->text, ".o");
        char *object = scratch_path(name);
        sound &= compile_source(job, input, object, target);
        *input = (struct input){.kind = INPUT_OBJECT, .text = object};
    }
    return sound;
}

static int run_program(const struct job *job, const char *path)
{
    g_autoptr(Words) command = words_new();
    g_ptr_array_add(command, g_canonicalize_filename(path, NULL));
    words_append(command, job->run_arguments);
    return process_exit_status(process_start(job, command, NULL, -1));
}

static int build(struct job *job)
{
    static const char *const suffixes[] = {
        [GOAL_PROGRAM] = ".out", [GOAL_ARCHIVE] = ".a", [GOAL_DEVICE_LINK] = "_dlink.o"};
    g_autofree char *output = job_output(job, "a", suffixes[job->goal]);
    protect_inputs(job, output);
    if (!compile_to_objects(job, output))
        return 1;
    if (job->goal == GOAL_ARCHIVE)
        return !link_archive(job, output);
    if (job->goal == GOAL_DEVICE_LINK) {
        g_autoptr(Words) names = device_link_names(job);
        return !device_link(job, names, output);
    }
    if (!link_program(job, output))
        return 1;
    return job->run ? run_program(job, output) : 0;
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    g_autofree char *name = g_path_get_basename(argv[0]);
    g_set_prgname(name);
    bypass_unless_ours(argv);
    process_prepare();
    struct job *job = job_parse(argv);
    if (job->verbose && job->inputs->len == 0 && !job_is(job, IMAGE_CUDA))
        job->goal = MAX(job->goal, GOAL_VERSION);
    if (job->goal >= GOAL_QUERY)
        return !answer_question(job);
    if ((job->verbose || job->dry_run) && job_is(job, IMAGE_CUDA))
        describe_toolkit(job);
    job_check_inputs(job);
    return job->goal >= GOAL_OBJECT ? !compile_each(job) : build(job);
}
