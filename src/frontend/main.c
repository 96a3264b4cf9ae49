/* heddle-frontend: nvcc, nvlink, ptxas, mcc, cncc or cnas, according to the name that it is called by. */
#include "frontend/bypass.h"
#include "frontend/cnas.h"
#include "frontend/commands.h"
#include "frontend/compile.h"
#include "frontend/extensions.h"
#include "frontend/link.h"
#include "frontend/plain_names.h"
#include "frontend/process.h"
#include "frontend/ptxas.h"
#include "frontend/replay.h"
#include "frontend/vendor_headers.h"

#include <elf.h>
#include <glib/gstdio.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define CUDA_RELEASE "Cuda compilation tools, release 13.0, V13.0.0\n"

/* Heddle's name comes first, then the phrases that build systems look for.
 * Those for cncc take the second word of the line. */
static const char *const versions[] = {
    [IMAGE_CUDA] =
        "Heddle " HEDDLE_VERSION ", standing in for nvcc: NVIDIA (R) Cuda compiler driver\n" CUDA_RELEASE,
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

/* Meson asks the device linker for its version. The linking itself is nvcc's work. */
static int answer_as_nvlink(char **argv)
{
    if (!argv[1] || !g_strv_contains(LIST("--version", "-V"), argv[1]))
        fail("Heddle's device code is linked by nvcc -dlink; this command answers only --version");
    fputs("Heddle " HEDDLE_VERSION ", standing in for nvlink: NVIDIA (R) Cuda linker\n" CUDA_RELEASE, stdout);
    return 0;
}

/* NVIDIA's nvcc hands names to a shell, and build systems count on that to remove their quotation marks. */
static const char *unquoted(const char *path)
{
    size_t length = path ? strlen(path) : 0;
    bool is_quoted = length > 2 && path[0] == '"' && path[length - 1] == '"' && access(path, F_OK) != 0;
    return is_quoted ? g_strndup(path + 1, length - 2) : path;
}

static void unquote_names(struct job *job)
{
    job->output = unquoted(job->output);
    EACH_INPUT (input, job)
        if (input->kind == INPUT_FILE)
            input->text = unquoted(input->text);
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
        sound &= compile_source(job, input, output, output ? output : object) &&
                 (input->kind == INPUT_HOST_SOURCE || plain_names_offer(job, output));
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

/* With --run, the one input may be a program that is already linked. */
static const char *finished_program(const struct job *job)
{
    const struct input *input = (const struct input *)job->inputs->data;
    if (!job->run || job->inputs->len != 1 || input->kind != INPUT_LINKER_WORD ||
        access(input->text, X_OK) != 0)
        return NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new(input->text, false, NULL);
    if (!file || g_mapped_file_get_length(file) < sizeof(Elf64_Ehdr))
        return NULL;
    const Elf64_Ehdr *header = (const void *)g_mapped_file_get_contents(file);
    return memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 && header->e_entry ? input->text : NULL;
}

static bool has_sources(const struct job *job)
{
    EACH_INPUT (input, job)
        if (is_source(input))
            return true;
    return false;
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

static int link_to_image(struct job *job)
{
    g_autofree char *output = job_output(job, "a_dlink", job->image_suffix);
    protect_inputs(job, output);
    job->goal = GOAL_DEVICE_LINK;
    return !(compile_to_objects(job, output) && device_link_images(job, output));
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    g_autofree char *name = g_path_get_basename(argv[0]);
    g_set_prgname(name);
    bypass_unless_ours(argv);
    process_prepare();
    if (g_str_equal(name, "cnas"))
        return cnas_run(argv);
    if (g_str_equal(name, "heddle-c++"))
        return extensions_run_as_cxx(argv);
    if (g_str_equal(name, "ptxas"))
        return ptxas_run(argv, CUDA_RELEASE);
    struct job *job = g_str_equal(name, "nvlink") ? replay_parse(argv) : job_parse(argv);
    if (!job)
        return answer_as_nvlink(argv);
    if (job->verbose && job->inputs->len == 0 && !job_is(job, IMAGE_CUDA))
        job->goal = MAX(job->goal, GOAL_VERSION);
    if (job->goal >= GOAL_QUERY)
        return !answer_question(job);
    if (replay_is_wanted(job, argv)) {
        replay_describe(job, argv);
        return 0;
    }
    if ((job->verbose || job->dry_run) && job_is(job, IMAGE_CUDA))
        describe_toolkit(job);
    if (job_is(job, IMAGE_CUDA))
        unquote_names(job);
    job_check_inputs(job);
    const char *program = finished_program(job);
    if (program)
        return run_program(job, program);
    if (job_is(job, IMAGE_CUDA) && has_sources(job))
        vendor_headers_hide(job);
    if (job->goal == GOAL_IMAGE && job->links_device_code)
        return link_to_image(job);
    return job->goal >= GOAL_OBJECT ? !compile_each(job) : build(job);
}
