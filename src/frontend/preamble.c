/* Two files in the cache serve a preamble. Its flags and its text are the key of a record of what clang read
 * last time. What that record finds on the disk now is the key of the precompiled header. */
#include "frontend/preamble.h"

#include "common/cached.h"
#include "common/home.h"
#include "frontend/commands.h"
#include "frontend/footprint.h"
#include "frontend/precompiled.h"
#include "frontend/process.h"

#include <glib/gstdio.h>
#include <string.h>

/* One line that is blank, a comment, a #line, or an #include, which is the group. Any doubt ends the run: a
 * backslash may join lines, and a carriage return end one. */
static const char leading_line[] =
    "\\G[ \\t]*(?:(#[ \\t]*include[ \\t]*(?:<[^>\\r\\n]+>|\"[^\"\\r\\n]+\"))|#line [^\\r\\n]*\"|"
    "/\\*(?:[^*\\\\]|\\*(?!/))*+\\*/)?[ \\t]*(?://[^\\\\\\r\\n]*)?\\r?\\n";

struct preamble {
    const struct job *job;
    const Words *command;
    const char *folder, *text, *key;
};

/* Blanks the lines that it takes, so that the rest keep their numbers. */
static char *take_includes(char *source)
{
    g_autoptr(GRegex) line = g_regex_new(leading_line, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    GString *taken = g_string_new(NULL);
    for (g_regex_match(line, source, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        int start = -1, end = -1;
        if (g_match_info_fetch_pos(match, 1, &start, &end) && start >= 0) {
            g_string_append_printf(taken, "%.*s\n", end - start, source + start);
            memset(source + start, ' ', end - start);
        }
    }
    return g_string_free(taken, taken->len == 0);
}

/* The search path is no part of it, as it may name a new temporary folder each time. Where the preamble's own
 * headers lie is, so that two copies of a library do not displace each other. */
static char *key_of(const struct preamble *preamble)
{
    g_autoptr(Words) facts = words_new(), names = words_new();
    words_append(facts, preamble->command);
    words_append(facts, preamble->job->macros);
    footprint_add_names(names, preamble->text, NULL);
    g_autofree char *places = footprint_digest(preamble->job, names);
    words_add(facts, preamble->text, places);
    return precompiled_key(facts);
}

static char *record_path(const struct preamble *preamble)
{
    return g_strdup_printf("%s/%s.read", preamble->folder, preamble->key);
}

static char *header_path(const struct preamble *preamble, const Words *footprint)
{
    g_autofree char *found = footprint_digest(preamble->job, footprint);
    g_autoptr(Words) facts = words_new();
    words_add(facts, preamble->key, found);
    g_autofree char *key = precompiled_key(facts);
    return g_strdup_printf("%s/%s.pch", preamble->folder, key);
}

static char *find(const struct preamble *preamble)
{
    g_autofree char *record = record_path(preamble), *text = NULL;
    if (!cached_is_sound(record) || !g_file_get_contents(record, &text, NULL, NULL))
        return NULL;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1); /* up to the zeros before its checksum */
    g_autoptr(Words) footprint = words_new();
    words_add_list(footprint, (const char *const *)lines);
    g_autofree char *path = header_path(preamble, footprint);
    return cached_is_sound(path) ? g_steal_pointer(&path) : NULL;
}

static void keep(const struct preamble *preamble, const char *made, const Words *footprint)
{
    g_autofree char *text = g_strjoinv("\n", (char **)words_list(footprint));
    g_autofree char *draft = scratch_write("preamble.read", text, -1), *record = record_path(preamble);
    g_autofree char *path = header_path(preamble, footprint);
    if (precompiled_keep(made, path))
        precompiled_keep(draft, record);
}

static goffset size_of(const char *path)
{
    GStatBuf status;
    return g_stat(path, &status) == 0 ? status.st_size : 0;
}

/* The header takes in all that it was made from, so that it outlives `input`. Times say nothing here. */
static bool run_clang(const struct preamble *preamble, const char *input, const char *output,
                      const char *list, const char *log)
{
    g_autofree char *prelude = command_prelude_path();
    g_autoptr(Words) command = words_new();
    words_append(command, preamble->command);
    command_add_user_flags(preamble->job, command);
    words_add(command, "-include", prelude, "-Wpch-date-time", "-fpch-instantiate-templates", "-Xclang",
              "-fno-pch-timestamp");
    words_add(command, "-Xclang", "-sys-header-deps", "-Xclang", "-header-include-file", "-Xclang", list);
    words_add(command, "-Xclang", "-fmodules-embed-all-files");
    words_add(command, "-S", "-Xclang", "-emit-pch", "-x", "cuda", input, "-o", output);
    return process_wait(process_start(preamble->job, command, log, -1));
}

/* A preamble with warnings is kept as an empty file, and not used: each compilation's log must have them. */
static char *make(const struct preamble *preamble)
{
    g_autofree char *text = g_strconcat("#line 1 \"<includes>\"\n", preamble->text, NULL);
    g_autofree char *input = scratch_write("preamble", text, -1), *made = scratch_path("preamble.pch");
    g_autofree char *list = scratch_path("preamble.headers"), *log = scratch_path("preamble.log");
    if (!run_clang(preamble, input, made, list, log))
        return NULL;
    if (size_of(log) > 0) {
        g_free(made);
        made = scratch_write("declined", "", 0);
    }
    g_autoptr(Words) footprint = footprint_of(preamble->job, input, list);
    if (footprint)
        keep(preamble, made, footprint);
    return g_steal_pointer(&made);
}

static bool suits(const struct job *job)
{
    return precompiled_is_possible(job) && job->architectures->len <= 1 &&
           !g_strv_contains(words_list(job->includes), "-include");
}

char *preamble_precompile(const struct job *job, const char *source, Words *command)
{
    enum { SMALLEST_HEADER = 1024 };
    g_autofree char *folder = suits(job) ? home_cache_folder("headers") : NULL, *body = NULL;
    gsize size = 0;
    if (!folder || !g_file_get_contents(source, &body, &size, NULL))
        return NULL;
    g_autofree char *text = take_includes(body);
    if (!text)
        return NULL;
    struct preamble preamble = {job, command, folder, text, NULL};
    g_autofree char *key = key_of(&preamble);
    preamble.key = key;
    g_autofree char *header = find(&preamble);
    if (!header)
        header = make(&preamble);
    if (!header || size_of(header) < SMALLEST_HEADER)
        return NULL;
    words_add(command, "-Xclang", "-include-pch", "-Xclang", header);
    return scratch_write("body", body, (gssize)size);
}
