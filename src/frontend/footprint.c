#include "frontend/footprint.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static void add_line(Words *footprint, char letter, const char *path)
{
    words_format(footprint, "%c%s", letter, path);
}

static Words *without_repeats(const Words *lines)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    Words *distinct = words_new();
    for (const char *const *line = words_list(lines); *line; line++)
        if (g_hash_table_add(seen, (char *)*line))
            words_add(distinct, *line);
    return distinct;
}

/* Libraries wrap __has_include in macros of much the same name. */
void footprint_add_names(Words *footprint, const char *text, const char *path)
{
    static GRegex *search;
    if (!search)
        search = g_regex_new("include(?:_next)?[ \\t(]*([<\"])([^>\"\\n]+)[>\"]",
                             G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_OPTIMIZE, 0, NULL);
    g_autofree char *folder = path ? g_path_get_dirname(path) : NULL;
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(search, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *mark = g_match_info_fetch(match, 1), *name = g_match_info_fetch(match, 2);
        g_autofree char *beside = folder && *mark == '"' ? g_build_filename(folder, name, NULL) : NULL;
        add_line(footprint, g_path_is_absolute(name) ? 'E' : 'N', name);
        if (beside)
            add_line(footprint, 'E', beside);
    }
}

static gint64 changed(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_ctim.tv_sec * 1000000000 + status.st_ctim.tv_nsec
                                    : G_MAXINT64;
}

/* The SDK changes only with the prelude, but a user's folder may hide its headers. */
Words *footprint_of(const struct job *job, const char *source, const char *list)
{
    g_autofree char *listed = NULL, *own = NULL;
    if (!g_file_get_contents(list, &listed, NULL, NULL) || !g_file_get_contents(source, &own, NULL, NULL))
        return NULL;
    g_autoptr(Words) footprint = words_new();
    footprint_add_names(footprint, own, NULL);
    gint64 start = changed(source);
    g_auto(GStrv) headers = g_strsplit(g_strchomp(listed), "\n", -1);
    for (char **header = headers; *header; header++) {
        g_autofree char *text = NULL;
        bool is_ours = g_str_has_prefix(*header, job->include_folder);
        if (!g_file_get_contents(*header, &text, NULL, NULL) || changed(*header) >= start)
            return NULL;
        footprint_add_names(footprint, text, is_ours ? NULL : *header);
        if (!is_ours)
            add_line(footprint, 'R', *header);
    }
    return without_repeats(footprint);
}

/* Clang records the whole path of each file. */
static void note_if_present(XXH3_state_t *sum, const char *path)
{
    if (access(path, F_OK) != 0)
        return;
    g_autofree char *folder = g_path_is_absolute(path) ? g_strdup("") : g_get_current_dir();
    XXH3_128bits_update(sum, folder, strlen(folder) + 1);
    XXH3_128bits_update(sum, path, strlen(path) + 1);
}

static void note_contents(XXH3_state_t *sum, const char *path)
{
    g_autofree char *text = NULL;
    gsize size = 0;
    note_if_present(sum, path);
    g_file_get_contents(path, &text, &size, NULL);
    XXH3_128bits_update(sum, &size, sizeof size);
    XXH3_128bits_update(sum, text, size);
}

/* The job's flags come in pairs, such as -I and a folder. */
static void note_search(XXH3_state_t *sum, const struct job *job, const char *name)
{
    for (const char *const *flag = words_list(job->includes); *flag; flag += 2) {
        g_autofree char *path = g_strconcat(flag[1], "/", name, NULL);
        if (access(path, F_OK) == 0) {
            XXH3_128bits_update(sum, *flag, strlen(*flag));
            if (g_strcmp0(flag[1], job->screen_folder) != 0) /* which has a new name each time */
                note_if_present(sum, path);
        }
    }
}

char *footprint_digest(const struct job *job, const Words *footprint)
{
    XXH3_state_t sum;
    XXH3_INITSTATE(&sum);
    XXH3_128bits_reset(&sum);
    for (const char *const *line = words_list(footprint); *line; line++)
        if (**line == 'R')
            note_contents(&sum, *line + 1);
        else if (**line == 'N')
            note_search(&sum, job, *line + 1);
        else if (**line == 'E')
            note_if_present(&sum, *line + 1);
    XXH128_hash_t digest = XXH3_128bits_digest(&sum);
    return g_strdup_printf("%016" G_GINT64_MODIFIER "x%016" G_GINT64_MODIFIER "x", digest.high64,
                           digest.low64);
}
