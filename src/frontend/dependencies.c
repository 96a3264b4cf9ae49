#include "frontend/dependencies.h"

#include "frontend/preamble.h"
#include "frontend/process.h"
#include "frontend/rewrite/rewrite.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

char *dependencies_file(const struct job *job, const char *target)
{
    if (job->dependency_file || job->goal == GOAL_DEPENDENCIES)
        return g_strdup(job->dependency_file ? job->dependency_file : job->output);
    const char *dot = strrchr(target, '.');
    size_t stem = dot && !strchr(dot, '/') ? (size_t)(dot - target) : strlen(target);
    return g_strdup_printf("%.*s.d", (int)stem, target);
}

void dependencies_add_flags(const struct job *job, Words *command, const char *target, const char *file)
{
    if (!job->dependency_mode)
        return;
    const char *const *flags = words_list(job->dependency_flags);
    words_add(command, job->dependency_mode);
    words_add_list(command, flags);
    if (!g_strv_contains(flags, "-MT") && !g_strv_contains(flags, "-MQ"))
        words_add(command, "-MQ", target);
    if (file)
        words_add(command, "-MF", file);
}

/* Adds the words of the first rule in `file` that are new, still escaped. The targets come first, and the
 * last of them ends in a colon. The prelude is left out, since make expects the source to be the first file.
 */
static void add_words(Words *words, const char *file)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(file, &text, NULL, NULL))
        return;
    g_autoptr(GRegex) pattern = g_regex_new("\\G(?: |\\\\\\n)*+((?:\\\\ |[^ \\n])+)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(pattern, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *word = g_match_info_fetch(match, 1);
        if (!g_strv_contains(words_list(words), word) && !g_str_has_suffix(word, "/heddle/prelude.h") &&
            !g_str_has_suffix(word, REWRITER_DEFINITIONS) && !g_str_has_suffix(word, PREAMBLE_INPUT))
            words_add(words, word);
    }
}

void dependencies_merge(const struct job *job, const char *target, const Words *rules)
{
    if (!job->dependency_mode || job->dry_run)
        return;
    g_autoptr(Words) words = words_new();
    for (const char *const *rule = words_list(rules); *rule; rule++)
        add_words(words, *rule);

    g_autoptr(GString) rule = g_string_new(NULL);
    g_autoptr(GString) empty_rules = g_string_new(NULL);
    unsigned files = 0;
    for (const char *const *word = words_list(words); *word; word++) {
        g_string_append_printf(rule, "%s%s", files > 1 ? " \\\n  " : rule->len ? " " : "", *word);
        if (files > 1 && g_strv_contains(words_list(job->dependency_flags), "-MP"))
            g_string_append_printf(empty_rules, "%s:\n", *word);
        files += files > 0 || g_str_has_suffix(*word, ":");
    }
    g_string_append_printf(rule, "\n%s", empty_rules->str);

    g_autofree char *file = dependencies_file(job, target);
    FILE *output = file && strcmp(file, "-") != 0 ? fopen(file, "we") : stdout;
    if (!output || fputs(rule->str, output) == EOF || (output != stdout && fclose(output) != 0))
        fail("cannot write %s: %s", file ? file : "the dependencies", g_strerror(errno));
}
