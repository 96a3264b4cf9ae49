/* Idioms for the code that lives inside users' programs, and so does without GLib. */
#ifndef HEDDLE_COMMON_IDIOMS_H
#define HEDDLE_COMMON_IDIOMS_H

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static inline pthread_mutex_t *lock_scope(pthread_mutex_t *mutex)
{
    pthread_mutex_lock(mutex);
    return mutex;
}

static inline void unlock_scope(pthread_mutex_t **mutex)
{
    pthread_mutex_unlock(*mutex);
}

static inline void free_scope(void *variable)
{
    free(*(void **)variable);
}

/* Both last until the end of the enclosing block. */
#define HOLD(mutex) __attribute__((cleanup(unlock_scope), unused)) pthread_mutex_t *held = lock_scope(mutex)
#define AUTO_FREE __attribute__((cleanup(free_scope)))

static inline bool text_begins_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

#endif
