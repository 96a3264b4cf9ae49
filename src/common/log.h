/* Messages on standard error. HEDDLE_LOG is a list of topics, separated by commas, or "all". */
#ifndef HEDDLE_LOG_H
#define HEDDLE_LOG_H

#include <stdbool.h>

enum log_topic {
    LOG_COMPILE,  /* how each kernel was compiled */
    LOG_LAUNCH,   /* each launch, with its shape */
    LOG_CACHE,    /* hits and misses in the cache */
    LOG_MEMORY,   /* allocations and copies */
    LOG_FRONTEND, /* the commands that nvcc, mcc and cncc run */
    LOG_PASSES,   /* the time that each pass of the compiler takes */
    LOG_IR,       /* the code after each pass */
    LOG_TOPICS
};

/* Cheap enough for a launch's path. */
bool log_enabled(enum log_topic topic);

/* Both write "heddle: ", the text and a newline, which no other thread's output splits. */
__attribute__((format(printf, 2, 3))) void log_print(enum log_topic topic, const char *format, ...);
__attribute__((format(printf, 1, 2))) void log_always(const char *format, ...);

#endif
