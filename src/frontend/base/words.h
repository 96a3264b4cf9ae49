/* Argument vectors. A list owns copies of its words, and words_list ends it with NULL. */
#ifndef HEDDLE_FRONTEND_BASE_WORDS_H
#define HEDDLE_FRONTEND_BASE_WORDS_H

#include <glib.h>
#include <stdbool.h>

typedef GPtrArray Words;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Words, g_ptr_array_unref)

/* A list written in place, ending in NULL. */
#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

#define words_add(words, ...) words_add_list(words, LIST(__VA_ARGS__))

Words *words_new(void);
const char *const *words_list(const Words *words);
void words_add_list(Words *words, const char *const *list);
void words_append(Words *words, const Words *more);
G_GNUC_PRINTF(2, 3) void words_format(Words *words, const char *format, ...);

bool word_begins_with_any(const char *word, const char *const *prefixes);

#endif
