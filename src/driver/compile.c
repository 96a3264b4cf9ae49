/* A device source goes through clang twice:
 *
 *     device pass -> bitcode -> heddle-compile pack -> image
 *     host pass ---------------------------------------'-> object
 *
 * The passes run at once. The host pass wants the image only after it has parsed everything, and reads it
 * from a pipe, so it simply waits there. */
#include "driver/compile.h"

#include "common/image_text.h"
#include "driver/commands.h"
#include "driver/constructors.h"
#include "driver/dependencies.h"
#include "driver/diagnostics.h"
#include "driver/lambdas.h"
#include "driver/plain_names.h"
#include "driver/precompiled.h"
#include "driver/process.h"
#include "driver/rewrite/rewrite.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

enum { MAX_ATTEMPTS = 12 }; /* clang stops at 20 errors, and one cure may uncover the need for another */

struct unit {
    struct job *job;
    const char *source, *output, *target;
    struct precompiled headers[SIDES];
    bool headers_renewed;
    bool includes_more; /* see cooperative_groups.h */
    char *rules[SIDES]; /* for make */
    GPtrArray *diagnostics;
    struct rewriter *rewriter;
    char *header_list;  /* where the passes list the user's headers */
    char *bitcode;      /* what the device pass makes */
    Words *lambdas;     /* the flags that say which are marked */
    bool knows_lambdas; /* and from a pass that succeeded, before any edit could change their marks */
};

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

/* Sets this object's static names apart from those of the others in a device link, even of the same source.
 */
static void add_identity(const struct unit *unit, Words *command)
{
    g_autofree char *source = g_canonicalize_filename(unit->source, NULL);
    g_autofree char *target = g_canonicalize_filename(unit->target, NULL);
    g_autofree char *macros = g_strjoinv(" ", (char **)words_list(unit->job->macros));
    words_format(command, "-cuid=%s:%s:%x", source, target, g_str_hash(macros));
}

static void add_source(const struct unit *unit, Words *command, const char *output)
{
    command_add_user_flags(unit->job, command);
    words_append(command, unit->lambdas);
    rewriter_add_flags(unit->rewriter, command);
    if (unit->includes_more)
        words_add(command, "-D__HEDDLE_INDIRECT_INCLUDES");
    words_add(command, "-Xclang", "-header-include-file", "-Xclang", unit->header_list);
    if (isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0)
        words_add(command, "-fcolor-diagnostics");
    if (unit->job->relocatable)
        add_identity(unit, command);
    words_add(command, "-x", "cuda", unit->source, "-o", output ? output : "-");
}

static bool pack(const struct unit *unit, const char *image, const char *log)
{
    const struct job *job = unit->job;
    g_autofree char *compiler = process_home("heddle-compile");
    g_autoptr(Words) command = words_new();
    words_add(command, compiler, "pack", unit->bitcode, "-o", image, "--dialect", job->vendor->dialect_name);
    words_format(command, "--architecture=%d",
                 job_is(job, IMAGE_CUDA) ? command_architecture(job) : job_architecture(job));
    if (job->relocatable && job->goal != GOAL_PTX)
        words_add(command, "--relocatable");
    if (job->goal == GOAL_IMAGE || job->goal == GOAL_PTX)
        words_add(command, "--loadable");
    return process_wait(process_start(job, command, log, -1));
}

/* What shapes the code travels as attributes of each function, and so outlasts a device link. */
static void add_gpu_settings(const struct job *job, Words *command)
{
    g_autoptr(Words) settings = words_new();
    words_format(settings, "heddle-architecture=%d", command_oldest_architecture(job));
    if (job->precise_division ? job->precise_division == ANSWER_FALSE : job->fast_math)
        words_add(settings, job->fast_math ? "heddle-approximate-division" : "heddle-full-range-division");
    if (job->precise_root ? job->precise_root == ANSWER_FALSE : job->fast_math)
        words_add(settings, "heddle-approximate-root");
    if (job->load_cache)
        words_format(settings, "heddle-load-cache=%s", job->load_cache);
    if (job->max_registers)
        words_format(settings, "nvvm.maxnreg=%d", job->max_registers);
    for (const char *const *setting = words_list(settings); *setting; setting++)
        words_add(command, "-Xclang", "-default-function-attr", "-Xclang", *setting);
}

static bool run_device_pass(const struct unit *unit, Words *command, const char *image, const char *log)
{
    const struct job *job = unit->job;
    bool is_last = job->goal >= GOAL_PREPROCESSED;
    add_gpu_settings(job, command);
    if (is_last)
        words_add(command, "-E");
    else
        words_add(command, "-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes");
    dependencies_add_flags(job, command, unit->target, unit->rules[SIDE_DEVICE]);
    add_source(unit, command, is_last ? unit->output : unit->bitcode);
    return process_wait(process_start(job, command, log, -1)) && (is_last || pack(unit, image, log));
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

static GPid start_host_pass(const struct unit *unit, const Words *prelude, const char *log, int *image_pipe)
{
    g_autoptr(Words) command = words_new();
    words_append(command, prelude);
    int ends[2];
    g_autoptr(GError) error = NULL;
    if (!g_unix_open_pipe(ends, FD_CLOEXEC, &error))
        fail("%s", error->message);
    words_add(command, stage_flag(unit->job), "-Xclang", "-fcuda-include-gpubinary", "-Xclang",
              PROCESS_INPUT_PATH);
    dependencies_add_flags(unit->job, command, unit->target, unit->rules[SIDE_HOST]);
    add_source(unit, command, unit->output);
    GPid process = process_start(unit->job, command, log, ends[0]);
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
static void find_lambdas(struct unit *unit, const Words *prelude)
{
    const struct job *job = unit->job;
    if (!job->extended_lambda || unit->knows_lambdas)
        return;
    g_autofree char *preprocessed = scratch_path("preprocessed");
    g_autoptr(Words) command = words_new();
    words_append(command, prelude);
    words_add(command, "-E");
    g_ptr_array_set_size(unit->lambdas, 0);
    add_source(unit, command, preprocessed);
    if (job->goal != GOAL_DEPENDENCIES && !job->dry_run)
        unit->knows_lambdas = process_wait(process_start(job, command, "/dev/null", -1));
    lambdas_list(preprocessed, unit->lambdas);
}

/* The source, and the headers that are neither the system's nor Heddle's. */
static Words *list_own_files(const struct unit *unit)
{
    g_autofree char *list = NULL;
    g_file_get_contents(unit->header_list, &list, NULL, NULL);
    g_auto(GStrv) headers = g_strsplit(list ? list : "", "\n", -1);
    g_autofree char *prelude = command_prelude_path();
    Words *files = words_new();
    words_add(files, unit->source);
    for (char **header = headers; *header; header++)
        if (!g_str_has_prefix(*header, unit->job->include_folder) && !g_str_equal(*header, prelude) &&
            !g_strv_contains(words_list(files), *header))
            words_add(files, *header);
    return files;
}

static bool own_files_mention(const struct unit *unit, const char *pattern)
{
    g_autoptr(Words) files = list_own_files(unit);
    g_autoptr(GRegex) sign = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    for (const char *const *file = words_list(files); *file; file++) {
        g_autofree char *text = NULL;
        if (g_file_get_contents(*file, &text, NULL, NULL) && g_regex_match(sign, text, 0, NULL))
            return true;
    }
    return false;
}

static bool may_lay_out_differently(const struct unit *unit)
{
    return own_files_mention(unit, "_ARCH__|NV_IS_(HOST|DEVICE)|long\\s+double");
}

/* An object does not tell how the host lays out each kernel's parameters, so the host pass is run again, for
 * its bitcode. Few sources need that. `command` is that pass's so far. */
static bool check_parameters(const struct unit *unit, Words *command, const char *log)
{
    const struct job *job = unit->job;
    g_autofree char *compiler = process_home("heddle-compile"), *host = scratch_path("host.bc");
    g_autoptr(Words) comparison = words_new();
    words_add(comparison, compiler, "agree", unit->bitcode);
    if (job->dry_run || !may_lay_out_differently(unit) ||
        process_wait(process_start(job, comparison, log, -1)))
        return true;
    words_add(comparison, host);
    words_add(command, "-w", "-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-Xclang",
              "-fcuda-include-gpubinary", "-Xclang", "/dev/null");
    add_source(unit, command, host);
    return process_wait(process_start(job, command, log, -1)) &&
           process_wait(process_start(job, comparison, log, -1));
}

static bool run_passes(struct unit *unit)
{
    const struct job *job = unit->job;
    g_autoptr(Words) device = command_for_prelude(job, SIDE_DEVICE);
    g_autoptr(Words) host = command_for_prelude(job, SIDE_HOST);
    g_autofree char *device_log = scratch_path("device.log"), *host_log = scratch_path("host.log");
    g_autofree char *image = job->goal == GOAL_IMAGE ? g_strdup(unit->output) : scratch_path("image");
    words_append(device, rewriter_language_flags(unit->rewriter));
    words_append(host, rewriter_language_flags(unit->rewriter));
    for (enum side side = 0; side < SIDES; side++)
        if (needs_side(job, side))
            unit->headers[side] = precompiled_start(job, side == SIDE_HOST ? host : device);

    int image_pipe = -1;
    GPid host_pass = 0;
    bool sound = true;
    if (needs_side(job, SIDE_HOST)) {
        precompiled_finish(&unit->headers[SIDE_HOST], host);
        find_lambdas(unit, host);
        host_pass = start_host_pass(unit, host, host_log, &image_pipe);
    }
    if (needs_side(job, SIDE_DEVICE)) {
        precompiled_finish(&unit->headers[SIDE_DEVICE], device);
        find_lambdas(unit, device);
        sound = run_device_pass(unit, device, image, device_log);
    }
    if (sound && job->goal == GOAL_PTX && !job->dry_run)
        sound = extract_ptx(image, unit->output);
    if (image_pipe >= 0)
        send_image(image, image_pipe);
    if (sound && job->goal <= GOAL_ASSEMBLY)
        sound = check_parameters(unit, host, device_log);
    sound &= process_wait(host_pass);

    g_ptr_array_set_size(unit->diagnostics, 0);
    diagnostics_read(unit->diagnostics, device_log);
    diagnostics_read(unit->diagnostics, host_log);
    return sound;
}

/* nvcc's -Xcompiler flags are meant for gcc, which has some that clang lacks. */
static bool drop_unknown_flag(struct job *job, const char *message)
{
    if (!job_is(job, IMAGE_CUDA) ||
        !word_begins_with_any(message, LIST("unknown argument", "unsupported option")))
        return false;
    g_auto(GStrv) parts = g_strsplit(message, "'", 3);
    if (!parts[1] || !job_has_host_flag(job, parts[1]) ||
        g_strv_contains(words_list(job->gcc_flags), parts[1]))
        return false;
    warn("clang compiles device sources, and does not know %s; it applies only to other files", parts[1]);
    words_add(job->gcc_flags, parts[1]);
    return true;
}

static bool drop_stale_headers(struct unit *unit, const char *message)
{
    if (unit->headers_renewed || !g_regex_match_simple("precompiled|PCH|AST file", message, G_REGEX_RAW, 0))
        return false;
    for (enum side side = 0; side < SIDES; side++)
        precompiled_discard(&unit->headers[side]);
    unit->headers_renewed = true;
    return true;
}

static bool include_more(struct unit *unit, const char *message)
{
    const char *lacks_name =
        "undeclared identifier|unknown type name|no (member|type|template) named .* namespace|"
        "undefined template|incomplete type|expected namespace name";
    if (unit->includes_more || !job_is(unit->job, IMAGE_CUDA) ||
        !g_regex_match_simple(lacks_name, message, G_REGEX_RAW, 0))
        return false;
    unit->includes_more = own_files_mention(unit, "cooperative_groups");
    return unit->includes_more;
}

static bool rewrite(struct unit *unit)
{
    g_autoptr(Words) files = list_own_files(unit);
    for (const char *const *file = words_list(files); *file; file++)
        rewriter_add_file(unit->rewriter, *file);
    return rewriter_cure(unit->rewriter, unit->diagnostics);
}

/* Returns whether another attempt may fare better. */
static bool remedy(struct unit *unit)
{
    bool changed = false;
    for (unsigned i = 0; i < unit->diagnostics->len; i++) {
        const struct diagnostic *diagnostic = unit->diagnostics->pdata[i];
        if (diagnostic->is_error) {
            const char *message = diagnostic_remark(diagnostic, 0)->message;
            changed |= drop_unknown_flag(unit->job, message) || drop_stale_headers(unit, message) ||
                       include_more(unit, message);
        }
    }
    return changed || rewrite(unit);
}

static bool compile_device_source(struct job *job, const char *source, const char *output, const char *target)
{
    g_autoptr(GPtrArray) diagnostics = diagnostics_new();
    g_autofree char *header_list = scratch_path("headers"), *bitcode = scratch_path("device.bc");
    g_autoptr(Words) lambdas = words_new();
    struct unit unit = {job,
                        source,
                        output,
                        target,
                        .diagnostics = diagnostics,
                        .rewriter = rewriter_new(),
                        .header_list = header_list,
                        .bitcode = bitcode,
                        .lambdas = lambdas};
    g_autofree char *device_rule = unit.rules[SIDE_DEVICE] = scratch_path("device.d");
    g_autofree char *host_rule = unit.rules[SIDE_HOST] = scratch_path("host.d");
    bool sound = run_passes(&unit);
    for (int attempt = 1; !sound && attempt < MAX_ATTEMPTS && remedy(&unit); attempt++)
        sound = run_passes(&unit);
    rewriter_free(unit.rewriter);
    diagnostics_print(diagnostics);
    if (sound)
        dependencies_merge(job, target, host_rule, device_rule);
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
