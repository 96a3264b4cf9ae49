/* A device source goes through clang twice:
 *
 *     device pass -> bitcode -> heddle-compile pack -> image
 *     host pass ---------------------------------------'-> object
 *
 * The passes run at once. The host pass wants the image only after it has parsed everything, and reads it
 * from a pipe, so it simply waits there. Code for further architectures is added to the image meanwhile. */
#include "frontend/compile.h"

#include "common/image_text.h"
#include "frontend/alternatives.h"
#include "frontend/base/diagnostics.h"
#include "frontend/constructors.h"
#include "frontend/dependencies.h"
#include "frontend/extensions.h"
#include "frontend/hints.h"
#include "frontend/lambdas.h"
#include "frontend/plain_names.h"
#include "frontend/preamble.h"
#include "frontend/process.h"
#include "frontend/rewrite/rewrite.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

static const char *stage_flag(const struct job *job)
{
    switch (job->goal) {
    case GOAL_PREPROCESSED:
    case GOAL_DEPENDENCIES: return "-E";
    case GOAL_ASSEMBLY: return "-S";
    case GOAL_SYNTAX: return "-fsyntax-only";
    default: return "-c";
    }
}

static bool needs_side(const struct job *job, enum side side)
{
    return side == SIDE_DEVICE ||
           (job->goal != GOAL_IMAGE && job->goal != GOAL_PTX && job->goal != GOAL_PREPROCESSED);
}

static bool extract_ptx(const char *path, const char *output)
{
    g_autofree char *bytes = NULL;
    gsize size = 0;
    struct image image;
    if (!g_file_get_contents(path, &bytes, &size, NULL) || image_open(&image, bytes, size) || !image.ptx_size)
        return false;
    g_autofree char *text = image_to_text(&image);
    FILE *file = strcmp(output, "-") == 0 ? stdout : fopen(output, "w");
    if (!file || fputs(text, file) < 0 || (file == stdout ? fflush(file) : fclose(file)) != 0)
        fail("cannot write '%s': %s", output, g_strerror(errno));
    return true;
}

static GPid start_host_pass(const struct translation *translation, const Words *prelude, const char *log,
                            int *image_pipe)
{
    g_autoptr(Words) command = words_new();
    words_append(command, prelude);
    int ends[2];
    g_autoptr(GError) error = NULL;
    if (!g_unix_open_pipe(ends, FD_CLOEXEC, &error))
        fail("%s", error->message);
    words_add(command, stage_flag(translation->job), "-Xclang", "-fcuda-include-gpubinary", "-Xclang",
              PROCESS_INPUT_PATH);
    dependencies_add_flags(translation->job, command, translation->target,
                           words_list(translation->rules)[SIDE_HOST]);
    translation_add_source(translation, command, translation->output);
    GPid process = process_start(translation->job, command, log, ends[0]);
    close(ends[0]);
    *image_pipe = ends[1];
    return process;
}

/* The host pass may end without reading: after an error, or if the file has nothing to register. */
static void send_image(const char *image, int image_pipe)
{
    g_autofree char *bytes = NULL;
    gsize size = 0;
    g_file_get_contents(image, &bytes, &size, NULL);
    for (ssize_t sent = 0, count = 1; (gsize)sent < size && count > 0; sent += count)
        count = write(image_pipe, bytes + sent, size - sent);
    close(image_pipe);
}

/* `prelude` is either pass's command so far. That pass will report any error. */
static void find_lambdas(struct translation *translation, const Words *prelude)
{
    const struct job *job = translation->job;
    if (!job->extended_lambda || translation->knows_lambdas)
        return;
    g_autofree char *preprocessed = scratch_path("preprocessed");
    g_autoptr(Words) command = words_new();
    words_append(command, prelude);
    words_add(command, "-E");
    g_ptr_array_set_size(translation->lambdas, 0);
    translation_add_source(translation, command, preprocessed);
    if (job->goal != GOAL_DEPENDENCIES && !job->dry_run)
        translation->knows_lambdas = process_wait(process_start(job, command, "/dev/null", -1));
    lambdas_list(preprocessed, translation->lambdas);
}

static bool may_lay_out_differently(const struct translation *translation)
{
    return translation_mentions(translation, "_ARCH__|NV_IS_(HOST|DEVICE)|long\\s+double") ||
           translation_reads(translation, "__(CUDA|MUSA|BANG)_ARCH__", false);
}

static bool agree(const struct translation *translation, const char *device, const char *host,
                  const char *log)
{
    g_autofree char *compiler = process_home("heddle-compile");
    g_autoptr(Words) command = words_new();
    words_add(command, compiler, "agree", device, host);
    return process_wait(process_start(translation->job, command, log, -1));
}

/* An object does not tell how the host lays out each kernel's parameters, so the host pass is run again, for
 * its bitcode. Few sources need that. `command` is that pass's so far. */
static bool check_parameters(const struct translation *translation, const struct alternatives *others,
                             Words *command, const char *log)
{
    const struct job *job = translation->job;
    if (job->dry_run || !may_lay_out_differently(translation) ||
        agree(translation, translation->bitcode, NULL, log))
        return true;
    g_autofree char *host = scratch_path("host.bc");
    words_add(command, "-w", "-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-Xclang",
              "-fcuda-include-gpubinary", "-Xclang", "/dev/null");
    translation_add_source(translation, command, host);
    bool sound = process_wait(process_start(job, command, log, -1)) &&
                 agree(translation, translation->bitcode, host, log);
    for (const char *const *other = words_list(others->bitcodes); sound && *other; other++)
        sound = agree(translation, *other, host, log);
    return sound;
}

static Preamble *start_headers(struct translation *translation, enum side side, const Words *command)
{
    const struct job *job = translation->job;
    Preamble *preamble = preamble_start(job, command, translation->preamble, INPUT_DEVICE_SOURCE);
    translation->headers[side] = preamble ? (struct precompiled){0} : precompiled_start(job, command);
    return preamble;
}

static void finish_headers(struct translation *translation, enum side side, Preamble *preamble,
                           Words *command)
{
    if (!preamble_finish(preamble, command))
        precompiled_finish(&translation->headers[side], command);
}

static bool run_passes(struct translation *translation, struct alternatives *others)
{
    const struct job *job = translation->job;
    g_autoptr(Words) device = command_for_prelude(job, SIDE_DEVICE);
    g_autoptr(Words) host = command_for_prelude(job, SIDE_HOST);
    g_autofree char *device_log = scratch_path("device.log"), *host_log = scratch_path("host.log");
    g_autofree char *image = job->goal == GOAL_IMAGE ? g_strdup(translation->output) : scratch_path("image");
    words_append(device, rewriter_language_flags(translation->rewriter));
    words_append(host, rewriter_language_flags(translation->rewriter));
    Preamble *preambles[SIDES] = {0};
    for (enum side side = 0; side < SIDES; side++)
        if (needs_side(job, side))
            preambles[side] = start_headers(translation, side, side == SIDE_HOST ? host : device);

    int image_pipe = -1;
    GPid host_pass = 0;
    bool sound = true;
    if (needs_side(job, SIDE_HOST)) {
        finish_headers(translation, SIDE_HOST, preambles[SIDE_HOST], host);
        find_lambdas(translation, host);
        host_pass = start_host_pass(translation, host, host_log, &image_pipe);
    }
    if (needs_side(job, SIDE_DEVICE)) {
        finish_headers(translation, SIDE_DEVICE, preambles[SIDE_DEVICE], device);
        find_lambdas(translation, device);
        sound = translation_run_device_pass(translation, device, image, device_log);
    }
    bool device_is_sound = sound;
    if (sound && !job->dry_run)
        alternatives_add(others, translation, image);
    if (sound && job->goal == GOAL_PTX && !job->dry_run)
        sound = extract_ptx(image, translation->output);
    if (image_pipe >= 0)
        send_image(image, image_pipe);
    if (sound && job->goal <= GOAL_ASSEMBLY)
        sound = check_parameters(translation, others, host, device_log);
    bool host_is_sound = process_wait(host_pass);

    g_ptr_array_set_size(translation->diagnostics, 0);
    diagnostics_read(translation->diagnostics, device_log);
    diagnostics_read(translation->diagnostics, host_log);
    for (unsigned i = 0; i < translation->diagnostics->len; i++)
        ((struct diagnostic *)translation->diagnostics->pdata[i])->spares_device =
            device_is_sound && !host_is_sound;
    return sound && host_is_sound;
}

/* A source that fails this way starts afresh, since a cure may have to rewrite its headers. */
static bool compile_behind_preamble(struct job *job, const char *source, const char *output,
                                    const char *target)
{
    if (job->goal != GOAL_IMAGE || job->extended_lambda || job->dependency_mode)
        return false;
    g_autoptr(Words) command = command_for_prelude(job, SIDE_DEVICE);
    g_autofree char *body = preamble_precompile(job, source, command);
    if (!body)
        return false;
    g_autofree char *log = scratch_path("device.log");
    struct translation translation = translation_open(job, source, output, target);
    translation.body = body;
    bool sound = translation_run_device_pass(&translation, command, output, log);
    diagnostics_read(translation.diagnostics, log);
    if (sound)
        diagnostics_print(translation.diagnostics);
    translation_close(&translation);
    return sound;
}

static bool compile_device_source(struct job *job, const char *source, const char *output, const char *target)
{
    if (job->wants_preamble && compile_behind_preamble(job, source, output, target))
        return true;
    struct translation translation = translation_open(job, source, output, target);
    struct alternatives others = alternatives_open();
    bool sound = run_passes(&translation, &others);
    while (!sound && translation_remedy(&translation))
        sound = run_passes(&translation, &others);
    diagnostics_print(translation.diagnostics);
    hints_print(translation.diagnostics);
    if (sound)
        dependencies_merge(job, target, translation.rules);
    alternatives_close(&others);
    translation_close(&translation);
    if (sound && job->goal <= GOAL_OBJECT && !job->dry_run)
        constructors_register_first(output);
    if (sound && job->goal == GOAL_OBJECT && job->plain_names && !job->dry_run)
        sound = plain_names_give(job, output);
    /* The host pass may have written an object with no device code, which make would take for a good one. */
    if (!sound && output && g_file_test(output, G_FILE_TEST_IS_REGULAR))
        g_unlink(output);
    return sound;
}

static void note_tutorial_launch(const char *path)
{
    static bool noted;
    g_autofree char *text = NULL;
    if (noted || !g_file_get_contents(path, &text, NULL, NULL) || !strstr(text, "cnrtLaunchKernel"))
        return;
    fprintf(
        stderr,
        "%s: note: cnrtLaunchKernel comes from a tutorial and is not real CNRT; Heddle accepts it, and runs 256 threads per task\n",
        path);
    noted = true;
}

bool compile_source(struct job *job, const struct input *source, const char *output, const char *target)
{
    if (job_is(job, IMAGE_BANG))
        note_tutorial_launch(source->text);
    if (source->kind == INPUT_DEVICE_SOURCE)
        return compile_device_source(job, source->text, output, target);
    if (!needs_side(job, SIDE_HOST) && job->goal != GOAL_PREPROCESSED)
        fail("'%s' has no device code; to compile it as if it had, pass -x %s", source->text,
             job->vendor->language);

    g_autoptr(Words) command = command_for_host_source(job, source);
    g_autofree char *rule = dependencies_file(job, target);
    dependencies_add_flags(job, command, target, rule);
    words_add(command, stage_flag(job), "-x", source->language, source->text, output ? "-o" : NULL, output);
    return process_run(job, command);
}
