/* Reads HEDDLE_LOG once, and writes messages. */
#include "common/log.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const topic_names[LOG_TOPICS] = {
    [LOG_COMPILE] = "compile", [LOG_LAUNCH] = "launch", [LOG_CACHE] = "cache", [LOG_MEMORY] = "memory",
    [LOG_FRONTEND] = "driver", [LOG_PASSES] = "passes", [LOG_IR] = "ir",
};

static unsigned enabled_topics;

static bool is_word(const char *text, size_t length, const char *word)
{
    return strlen(word) == length && memcmp(text, word, length) == 0;
}

static unsigned topics_named(const char *text, size_t length)
{
    if (is_word(text, length, "all"))
        return ~0U;
    for (unsigned topic = 0; topic < LOG_TOPICS; topic++)
        if (is_word(text, length, topic_names[topic]))
            return 1U << topic;

    fprintf(stderr, "heddle: HEDDLE_LOG has no topic '%.*s'; choose from all", (int)length, text);
    for (unsigned topic = 0; topic < LOG_TOPICS; topic++)
        fprintf(stderr, ", %s", topic_names[topic]);
    fputc('\n', stderr);
    return 0;
}

static void read_topics(void)
{
    const char *text = getenv("HEDDLE_LOG");
    while (text && *text) {
        size_t length = strcspn(text, ", ");
        if (length)
            enabled_topics |= topics_named(text, length);
        text += length ? length : 1;
    }
}

bool log_enabled(enum log_topic topic)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_topics);
    return enabled_topics & 1U << topic;
}

__attribute__((format(printf, 1, 0))) static void write_line(const char *format, va_list arguments)
{
    flockfile(stderr);
    fputs("heddle: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    funlockfile(stderr);
}

void log_print(enum log_topic topic, const char *format, ...)
{
    if (!log_enabled(topic))
        return;
    va_list arguments;
    va_start(arguments, format);
    write_line(format, arguments);
    va_end(arguments);
}

void log_always(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line(format, arguments);
    va_end(arguments);
}
