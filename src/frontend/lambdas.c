#include "frontend/lambdas.h"

#include <stdlib.h>
#include <string.h>

/* A capture list, and the marks after it or after the parameters. */
static const char marked_lambda[] = "(\\[(?:[^][]++|(?1))*\\])\\s*"
                                    "(?:(\\((?:[^()]++|(?2))*\\))\\s*(?:mutable\\s*)?)?"
                                    "((?:__attribute__\\(\\(__(?:host|device)__\\)\\)\\s*)+)";

struct place {
    const char *next; /* the start of a line of the text */
    char *file;
    unsigned line;
};

/* # 12 "folder/file.cu" 2 */
static bool read_marker(struct place *place, const char *end)
{
    const char *open = memchr(place->next, '"', end - place->next);
    if (!g_str_has_prefix(place->next, "# ") || !open)
        return false;
    g_autofree char *escaped = g_strndup(open + 1, (char *)memrchr(open, '"', end - open) - open - 1);
    g_autofree char *path = g_strcompress(escaped);
    g_free(place->file);
    place->file = g_path_get_basename(path);
    place->line = strtoul(place->next + strlen("# "), NULL, 10);
    return true;
}

static void advance(struct place *place, const char *position)
{
    for (const char *end; (end = memchr(place->next, '\n', position - place->next)); place->next = end + 1)
        if (!read_marker(place, end))
            place->line++;
}

/* As lambda_place in the header. */
static unsigned hash_of(const struct place *place)
{
    g_autofree char *text = g_strdup_printf("%s:%u", place->file, place->line);
    unsigned hash = 5381;
    for (const char *c = text; *c; c++)
        hash = 33 * hash + (unsigned char)*c;
    return hash;
}

void lambdas_list(const char *preprocessed, Words *flags)
{
    g_autofree char *text = NULL;
    g_autoptr(GString) device = g_string_new("-D__HEDDLE_DEVICE_LAMBDAS=");
    g_autoptr(GString) both = g_string_new("-D__HEDDLE_HOST_DEVICE_LAMBDAS=");
    g_autoptr(GRegex) pattern = g_regex_new(marked_lambda, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_file_get_contents(preprocessed, &text, NULL, NULL))
        text = g_strdup("");
    struct place place = {.next = text, .file = g_strdup("")};
    for (g_regex_match(pattern, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *marks = g_match_info_fetch(match, 3);
        int start = 0;
        g_match_info_fetch_pos(match, 0, &start, NULL);
        advance(&place, text + start);
        if (strstr(marks, "device"))
            g_string_append_printf(strstr(marks, "host") ? both : device, ",%uu", hash_of(&place));
    }
    g_free(place.file);
    words_add(flags, device->str, both->str);
}
