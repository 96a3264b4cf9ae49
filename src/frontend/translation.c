#include "frontend/translation.h"

#include "frontend/base/diagnostics.h"
#include "frontend/dependencies.h"
#include "frontend/extensions.h"
#include "frontend/process.h"
#include "frontend/rewrite/rewrite.h"

#include <string.h>
#include <unistd.h>

enum { MAX_ATTEMPTS = 12 }; /* clang stops at 20 errors, and one cure may uncover the need for another */

struct translation translation_open(struct job *job, const char *source, const char *output,
                                    const char *target)
{
    Words *rules = words_new();
    for (enum side side = 0; side < SIDES; side++) {
        g_autofree char *rule = scratch_path("rule.d");
        words_add(rules, rule);
    }
    return (struct translation){job,
                                source,
                                output,
                                target,
                                .preamble = job->is_extension ? extensions_preamble(source) : NULL,
                                .rules = rules,
                                .diagnostics = diagnostics_new(),
                                .rewriter = rewriter_new(),
                                .header_list = scratch_path("headers"),
                                .header_graph = scratch_path("headers.dot"),
                                .bitcode = scratch_path("device.bc"),
                                .lambdas = words_new()};
}

void translation_close(struct translation *translation)
{
    g_free(translation->preamble);
    g_ptr_array_unref(translation->rules);
    g_ptr_array_unref(translation->diagnostics);
    rewriter_free(translation->rewriter);
    g_free(translation->header_list);
    g_free(translation->header_graph);
    g_free(translation->bitcode);
    g_ptr_array_unref(translation->lambdas);
}

static char *digest_of_file(const char *path)
{
    g_autofree char *text = NULL;
    g_file_get_contents(path, &text, NULL, NULL);
    return g_compute_checksum_for_string(G_CHECKSUM_MD5, text ? text : "", -1);
}

/* Sets this object's static names apart from those of the others in a device link, even of the same source.
 * NVRTC's paths are temporary, so there the text decides, which holds the program's name.
 */
static void add_identity(const struct translation *translation, Words *command)
{
    bool is_temporary = translation->job->source_name;
    g_autofree char *source = is_temporary ? digest_of_file(translation->source)
                                           : g_canonicalize_filename(translation->source, NULL);
    g_autofree char *target =
        is_temporary ? g_strdup("") : g_canonicalize_filename(translation->target, NULL);
    g_autofree char *macros = g_strjoinv(" ", (char **)words_list(translation->job->macros));
    words_format(command, "-cuid=%s:%s:%x", source, target, g_str_hash(macros));
}

/* Clang would record the current folder, the source's, and that of the rewriter's definitions. It puts the
 * source's before any name that is not absolute. */
static void hide_folders(const struct translation *translation, Words *command)
{
    g_autofree char *scratch = g_path_get_dirname(translation->bitcode);
    words_add(command, "-ffile-compilation-dir=.", "-Xclang", "-main-file-name", "-Xclang", "/source");
    words_format(command, "-ffile-prefix-map=%s=", scratch);
}

void translation_add_source(const struct translation *translation, Words *command, const char *output)
{
    command_add_user_flags(translation->job, command);
    words_append(command, translation->lambdas);
    rewriter_add_flags(translation->rewriter, command);
    if (translation->includes_more)
        words_add(command, "-D__HEDDLE_INDIRECT_INCLUDES");
    words_add(command, "-Xclang", "-header-include-file", "-Xclang", translation->header_list);
    if (isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0)
        words_add(command, "-fcolor-diagnostics");
    if (translation->job->relocatable)
        add_identity(translation, command);
    if (translation->job->source_name)
        hide_folders(translation, command);
    words_add(command, "-x", "cuda", translation->body ? translation->body : translation->source, "-o",
              output ? output : "-");
}

static bool pack(const struct translation *translation, const char *image, const char *log)
{
    const struct job *job = translation->job;
    g_autofree char *compiler = process_home("heddle-compile");
    g_autoptr(Words) command = words_new();
    words_add(command, compiler, "pack", translation->bitcode, "-o", image, "--dialect",
              job->vendor->dialect_name);
    words_format(command, "--architecture=%d",
                 job_is(job, IMAGE_CUDA) ? command_architecture(job) : job_architecture(job));
    if (job->relocatable && job->goal != GOAL_PTX)
        words_add(command, "--relocatable");
    if (job->source_name)
        words_add(command, "--source", job->source_name);
    if (job->source_name && job->architectures->len <= 1)
        words_add(command, "--defer-ptx");
    if (job->alternative)
        words_add(command, "--alternative");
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

bool translation_run_device_pass(const struct translation *translation, Words *command, const char *image,
                                 const char *log)
{
    const struct job *job = translation->job;
    bool is_last = job->goal >= GOAL_PREPROCESSED;
    add_gpu_settings(job, command);
    if (is_last)
        words_add(command, "-E");
    else
        words_add(command, "-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes");
    dependencies_add_flags(job, command, translation->target, words_list(translation->rules)[SIDE_DEVICE]);
    words_add(command, "-Xclang", "-dependency-dot", "-Xclang", translation->header_graph);
    translation_add_source(translation, command, is_last ? translation->output : translation->bitcode);
    return process_wait(process_start(job, command, log, -1)) && (is_last || pack(translation, image, log));
}

/* Whether the header is Heddle's, the compiler's or the C library's. */
static bool is_toolchain(const struct translation *translation, const char *header)
{
    static const char system[] = "/include/(.*/)?c\\+\\+/|/lib(64)?/(clang|gcc)/|"
                                 "/usr/include/([^/]*$|(bits|sys|gnu|linux|asm[^/]*|[^/]*-linux-gnu)/)";
    g_autofree char *prelude = command_prelude_path();
    return g_str_has_prefix(header, translation->job->include_folder) || g_str_equal(header, prelude) ||
           g_str_has_suffix(header, REWRITER_DEFINITIONS) ||
           g_regex_match_simple(system, header, G_REGEX_RAW, 0);
}

/* The source and its own headers. Under -MD, clang lists those of system folders too. */
static Words *list_own_files(const struct translation *translation)
{
    g_autofree char *list = NULL;
    g_file_get_contents(translation->header_list, &list, NULL, NULL);
    g_auto(GStrv) headers = g_strsplit(list ? list : "", "\n", -1);
    Words *files = words_new();
    words_add(files, translation->source);
    for (char **header = headers; *header; header++)
        if (!g_strv_contains(words_list(files), *header) && !is_toolchain(translation, *header))
            words_add(files, *header);
    return files;
}

/* Clang cannot list the system's headers without adding them to make's rule too, but it can draw them. It
 * leaves out the slash that begins a path. */
static Words *list_all_files(const struct translation *translation)
{
    g_autofree char *graph = NULL;
    g_file_get_contents(translation->header_graph, &graph, NULL, NULL);
    g_autoptr(GRegex) label = g_regex_new("label=\"(.*)\"\\];$", G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    Words *files = words_new();
    words_add(files, translation->source);
    for (g_regex_match(label, graph ? graph : "", 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *escaped = g_match_info_fetch(match, 1), *path = g_strcompress(escaped);
        words_format(files, g_file_test(path, G_FILE_TEST_EXISTS) ? "%s" : "/%s", path);
    }
    return files;
}

static bool any_holds(const Words *files, const char *pattern, const char *exempt_folder)
{
    g_autoptr(GRegex) sign = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    for (const char *const *file = words_list(files); *file; file++) {
        g_autofree char *text = NULL;
        if (!(exempt_folder && g_str_has_prefix(*file, exempt_folder)) &&
            g_file_get_contents(*file, &text, NULL, NULL) && g_regex_match(sign, text, 0, NULL))
            return true;
    }
    return false;
}

bool translation_mentions(const struct translation *translation, const char *pattern)
{
    g_autoptr(Words) files = list_own_files(translation);
    return any_holds(files, pattern, NULL);
}

bool translation_reads(const struct translation *translation, const char *pattern, bool in_sdk)
{
    g_autoptr(Words) files = list_all_files(translation);
    g_autofree char *macros = g_strjoinv(" ", (char **)words_list(translation->job->macros));
    g_autofree char *home = in_sdk ? NULL : process_home("");
    return g_regex_match_simple(pattern, macros, G_REGEX_RAW, 0) || any_holds(files, pattern, home);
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

static bool drop_stale_headers(struct translation *translation, const char *message)
{
    if (translation->headers_renewed ||
        !g_regex_match_simple("precompiled|PCH|AST file", message, G_REGEX_RAW, 0))
        return false;
    for (enum side side = 0; side < SIDES; side++)
        precompiled_discard(&translation->headers[side]);
    translation->headers_renewed = true;
    return true;
}

static bool include_more(struct translation *translation, const char *message)
{
    const char *lacks_name =
        "undeclared identifier|unknown type name|no (member|type|template) named .* namespace|"
        "undefined template|incomplete type|expected namespace name";
    if (translation->includes_more || !job_is(translation->job, IMAGE_CUDA) ||
        !g_regex_match_simple(lacks_name, message, G_REGEX_RAW, 0))
        return false;
    translation->includes_more = translation_mentions(translation, "cooperative_groups");
    return translation->includes_more;
}

static bool rewrite(struct translation *translation)
{
    g_autoptr(Words) files = list_own_files(translation);
    for (const char *const *file = words_list(files); *file; file++)
        rewriter_add_file(translation->rewriter, *file);
    /* Of a library in a system folder, only the headers that an error names. */
    for (unsigned i = 0; i < translation->diagnostics->len; i++) {
        const struct diagnostic *diagnostic = translation->diagnostics->pdata[i];
        const struct remark *remark = NULL;
        for (unsigned j = 0; diagnostic->is_error && (remark = diagnostic_remark(diagnostic, j)); j++)
            if (remark->file && !is_toolchain(translation, remark->file))
                rewriter_add_file(translation->rewriter, remark->file);
    }
    return rewriter_cure(translation->rewriter, translation->diagnostics);
}

/* No cure reaches into it, and a header of it may lack a guard. A plain slip is reported without this delay.
 */
static bool drop_preamble(struct translation *translation)
{
    bool may_help = translation->attempts > 1;
    for (unsigned i = 0; i < translation->diagnostics->len; i++)
        may_help |= g_str_has_prefix(diagnostic_remark(translation->diagnostics->pdata[i], 0)->message,
                                     "redefinition");
    if (!translation->preamble || !may_help)
        return false;
    g_clear_pointer(&translation->preamble, g_free);
    return true;
}

bool translation_remedy(struct translation *translation)
{
    if (++translation->attempts == MAX_ATTEMPTS)
        return false;
    bool changed = false;
    for (unsigned i = 0; i < translation->diagnostics->len; i++) {
        const struct diagnostic *diagnostic = translation->diagnostics->pdata[i];
        if (diagnostic->is_error) {
            const char *message = diagnostic_remark(diagnostic, 0)->message;
            changed |= drop_unknown_flag(translation->job, message) ||
                       drop_stale_headers(translation, message) || include_more(translation, message);
        }
    }
    return changed || rewrite(translation) || drop_preamble(translation);
}
