#include "frontend/alternatives.h"

#include "common/image_targets.h"
#include "frontend/base/diagnostics.h"
#include "frontend/dependencies.h"
#include "frontend/process.h"
#include "frontend/rewrite/rewrite.h"

#include <string.h>

/* Any use of these macros, but a test of whether this is the device pass. */
static const char looks_at_number[] =
    "(?:ifn?def|defined)[ \\t(]+__CUDA_ARCH__(*SKIP)(*FAIL)|__CUDA_ARCH_(?!LIST)";

struct alternatives alternatives_open(void)
{
    return (struct alternatives){.images = g_byte_array_new(), .bitcodes = words_new()};
}

void alternatives_close(struct alternatives *alternatives)
{
    g_clear_pointer(&alternatives->targets, g_array_unref);
    g_byte_array_unref(alternatives->images);
    g_ptr_array_unref(alternatives->bitcodes);
}

static Words *start_command(const struct translation *translation, const struct job *job)
{
    Words *command = command_for_prelude(job, SIDE_DEVICE);
    words_append(command, rewriter_language_flags(translation->rewriter));
    return command;
}

/* A digest of the device's text for one target, or NULL if there is an error. */
static char *read_text(struct translation *translation, const struct image_target *target)
{
    struct job job = *translation->job;
    job.alternative = target;
    g_autofree char *prelude = command_prelude_path(), *rule = scratch_path("rule.d");
    g_autofree char *path = scratch_path("preprocessed"), *text = NULL;
    g_autoptr(Words) command = start_command(translation, &job);
    words_add(command, "-include", prelude, "-E", "-P");
    dependencies_add_flags(&job, command, translation->target, rule);
    words_add(translation->rules, rule);
    translation_add_source(translation, command, path);
    gsize size = 0;
    if (!process_wait(process_start(&job, command, "/dev/null", -1)) ||
        !g_file_get_contents(path, &text, &size, NULL))
        return NULL;
    return g_compute_checksum_for_string(G_CHECKSUM_MD5, text, (gssize)size);
}

static bool attempt(struct translation *translation, const char *image)
{
    g_autofree char *log = scratch_path("device.log");
    g_autoptr(Words) command = start_command(translation, translation->job);
    translation->headers[SIDE_DEVICE] = precompiled_start(translation->job, command);
    precompiled_finish(&translation->headers[SIDE_DEVICE], command);
    bool sound = translation_run_device_pass(translation, command, image, log);
    g_ptr_array_set_size(translation->diagnostics, 0);
    diagnostics_read(translation->diagnostics, log);
    return sound;
}

/* Such code often needs what Heddle lacks, such as clusters, and the source has a way without it. */
static void explain_failure(const struct translation *translation, const struct image_target *target)
{
    const struct remark *cause = diagnostics_first_error(translation->diagnostics);
    g_autofree char *place =
        cause && cause->file ? g_strdup_printf("%s:%u: ", cause->file, cause->line) : NULL;
    warn(
        "cannot compile '%s' for sm_%d%.1s, so the program leaves that architecture out, and such a card runs "
        "the code for another: %s%s",
        translation->source, target->architecture, &target->suffix, place ? place : "",
        cause ? cause->message : "clang failed");
}

/* Its edits are its own: the host pass is still reading the translation's. */
static void compile(struct alternatives *alternatives, const struct translation *translation,
                    struct image_target *target)
{
    struct job job = *translation->job;
    job.alternative = target;
    struct translation own = translation_open(&job, translation->source, NULL, translation->target);
    rewriter_follow(own.rewriter, translation->rewriter);
    own.includes_more = translation->includes_more;
    words_append(own.lambdas, translation->lambdas);
    g_autofree char *path = scratch_path("image"), *image = NULL;
    bool sound = attempt(&own, path);
    while (!sound && translation_remedy(&own))
        sound = attempt(&own, path);

    gsize size = 0;
    target->offset = alternatives->images->len;
    target->code =
        sound && g_file_get_contents(path, &image, &size, NULL) ? IMAGE_ALTERNATIVE_CODE : IMAGE_NO_CODE;
    if (image) {
        g_byte_array_append(alternatives->images, (const guint8 *)image, size);
        words_add(alternatives->bitcodes, own.bitcode);
    } else {
        explain_failure(&own, target);
    }
    translation_close(&own);
}

static bool is_own(const struct job *job, const struct image_target *target)
{
    return target->architecture == job_architecture(job) && target->suffix == job_architecture_suffix(job);
}

static void compile_all(struct alternatives *alternatives, struct translation *translation)
{
    struct image_target *first = (struct image_target *)alternatives->targets->data, *own = first;
    while (!is_own(translation->job, own))
        own++;
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    char *own_text = read_text(translation, own);
    if (own_text)
        g_hash_table_insert(known, own_text, own);
    for (struct image_target *target = first; target < first + alternatives->targets->len; target++) {
        if (target == own)
            continue;
        g_autofree char *text = read_text(translation, target);
        const struct image_target *same = text ? g_hash_table_lookup(known, text) : NULL;
        if (same) {
            target->code = same->code;
            target->offset = same->offset;
        } else if (translation->job->goal != GOAL_DEPENDENCIES) {
            compile(alternatives, translation, target);
            if (text)
                g_hash_table_insert(known, g_steal_pointer(&text), target);
        }
    }
}

static void extend_image(const struct alternatives *alternatives, const char *path)
{
    g_autofree char *bytes = NULL;
    g_autoptr(GError) error = NULL;
    if (!g_file_get_contents(path, &bytes, NULL, &error))
        fail("%s", error->message);
    g_autofree struct image_header *image = image_with_targets(
        (const struct image_header *)bytes, (const struct image_target *)alternatives->targets->data,
        alternatives->targets->len, alternatives->images->data, alternatives->images->len);
    if (!image)
        fail("there is too little memory");
    if (!g_file_set_contents_full(path, (const char *)image, (gssize)image->size, G_FILE_SET_CONTENTS_NONE,
                                  0666, &error))
        fail("%s", error->message);
}

void alternatives_add(struct alternatives *alternatives, struct translation *translation, const char *image)
{
    const struct job *job = translation->job;
    if (job->goal == GOAL_SYNTAX || job->goal == GOAL_PREPROCESSED)
        return;
    if (!alternatives->targets) {
        alternatives->targets = job_targets(job);
        if (alternatives->targets->len > 1 && translation_reads(translation, looks_at_number, true))
            compile_all(alternatives, translation);
    }
    if (alternatives->targets->len > 1 && g_file_test(image, G_FILE_TEST_IS_REGULAR))
        extend_image(alternatives, image);
}
