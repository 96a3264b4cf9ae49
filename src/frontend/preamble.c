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

/* One line that is blank, a comment, a #line, #pragma once, or an #include, which is the group. Any doubt
 * ends the run: a backslash may join lines, and a carriage return end one. */
static const char leading_line[] =
    "\\G[ \\t]*(?:(#[ \\t]*include[ \\t]*(?:<[^>\\r\\n]+>|\"[^\"\\r\\n]+\"))|#line [^\\r\\n]*\"|"
    "#[ \\t]*pragma[ \\t]+once|"
    "/\\*(?:[^*\\\\]|\\*(?!/))*+\\*/)?[ \\t]*(?://[^\\\\\\r\\n]*)?\\r?\\n";

struct preamble {
    const struct job *job;
    Words *command;
    bool has_prelude;
    char *folder, *text, *key, *header;
    GPid process; /* that is making it, from these scratch files */
    char *input, *list, *log;
};

void preamble_scan(const char *source, bool (*take)(const char *line, size_t length, void *data), void *data)
{
    g_autoptr(GRegex) line = g_regex_new(leading_line, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    const char *text = source + (g_str_has_prefix(source, "\ufeff") ? strlen("\ufeff") : 0);
    for (g_regex_match(line, text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        int start = -1, end = -1;
        if (g_match_info_fetch_pos(match, 1, &start, &end) && start >= 0 &&
            !take(text + start, end - start, data))
            return;
    }
}

/* Blanks it, so that the other lines keep their numbers. */
static bool move_line(const char *line, size_t length, void *taken)
{
    g_string_append_printf(taken, "%.*s\n", (int)length, line);
    memset((char *)line, ' ', length);
    return true;
}

/* Every extension has a name of its own, which PyTorch's headers do not read. */
static void add_macros(const struct preamble *preamble, Words *command)
{
    for (const char *const *flag = words_list(preamble->job->macros); *flag; flag++)
        if (!preamble->job->is_extension || !g_str_has_prefix(*flag, "-DTORCH_EXTENSION_NAME="))
            words_add(command, *flag);
}

/* The search path is no part of it, as it may name a new temporary folder each time. Where the preamble's own
 * headers lie is, so that two copies of a library do not displace each other. */
static char *key_of(const struct preamble *preamble)
{
    g_autoptr(Words) facts = words_new(), names = words_new();
    words_append(facts, preamble->command);
    add_macros(preamble, facts);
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

/* The header takes in all that it was made from, so that it outlives its input. Times say nothing here. */
static void start_making(struct preamble *preamble)
{
    g_autofree char *text = g_strconcat("#line 1 \"<includes>\"\n", preamble->text, NULL);
    g_autofree char *prelude = command_prelude_path();
    preamble->input = scratch_write(PREAMBLE_INPUT, text, -1);
    preamble->header = scratch_path("preamble.pch");
    preamble->list = scratch_path("preamble.headers");
    preamble->log = scratch_path("preamble.log");
    Words *command = preamble->command;
    add_macros(preamble, command);
    words_append(command, preamble->job->includes);
    if (preamble->has_prelude)
        words_add(command, "-include", prelude);
    words_add(command, preamble->job->is_extension ? "-w" : "-Wpch-date-time");
    words_add(command, "-fpch-instantiate-templates", "-Xclang", "-fno-pch-timestamp");
    words_add(command, "-Xclang", "-sys-header-deps", "-Xclang", "-header-include-file", "-Xclang",
              preamble->list);
    words_add(command, "-Xclang", "-fmodules-embed-all-files", "-S", "-Xclang", "-emit-pch");
    words_add(command, "-x", preamble->has_prelude ? "cuda" : "c++", preamble->input, "-o", preamble->header);
    preamble->process = process_start(preamble->job, command, preamble->log, -1);
}

/* A preamble with warnings is kept as an empty file, and not used: each compilation's log must have them. */
static bool finish_making(struct preamble *preamble)
{
    if (!process_wait(preamble->process))
        return false;
    if (size_of(preamble->log) > 0) {
        g_free(preamble->header);
        preamble->header = scratch_write("declined", "", 0);
    }
    g_autoptr(Words) footprint = footprint_of(preamble->job, preamble->input, preamble->list);
    if (footprint)
        keep(preamble, preamble->header, footprint);
    return true;
}

static bool suits(const struct job *job)
{
    g_autoptr(GArray) targets = job_targets(job);
    return precompiled_is_possible(job) && targets->len <= 1 &&
           !g_strv_contains(words_list(job->includes), "-include");
}

Preamble *preamble_start(const struct job *job, const Words *command, const char *text, enum input_kind kind)
{
    char *folder = text && *text && suits(job) ? home_cache_folder("headers") : NULL;
    if (!folder)
        return NULL;
    Preamble *preamble = g_new(Preamble, 1);
    *preamble = (Preamble){job, words_new(), kind == INPUT_DEVICE_SOURCE, folder, .text = g_strdup(text)};
    words_append(preamble->command, command);
    preamble->key = key_of(preamble);
    preamble->header = find(preamble);
    if (!preamble->header)
        start_making(preamble);
    return preamble;
}

bool preamble_finish(Preamble *preamble, Words *command)
{
    enum { SMALLEST_HEADER = 1024 };
    if (!preamble)
        return false;
    bool is_sound =
        (!preamble->process || finish_making(preamble)) && size_of(preamble->header) >= SMALLEST_HEADER;
    if (is_sound)
        words_add(command, "-Xclang", "-include-pch", "-Xclang", preamble->header);
    char *strings[] = {preamble->folder, preamble->text, preamble->key, preamble->header,
                       preamble->input,  preamble->list, preamble->log};
    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++)
        g_free(strings[i]);
    g_ptr_array_unref(preamble->command);
    g_free(preamble);
    return is_sound;
}

char *preamble_precompile(const struct job *job, const char *source, Words *command)
{
    g_autofree char *body = NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    gsize size = 0;
    if (!g_file_get_contents(source, &body, &size, NULL))
        return NULL;
    preamble_scan(body, move_line, text);
    return preamble_finish(preamble_start(job, command, text->str, INPUT_DEVICE_SOURCE), command)
               ? scratch_write("body", body, (gssize)size)
               : NULL;
}
