/* Self-checking programs: each failure is printed with its line, and main returns finish(). */
#ifndef CHECK_H
#define CHECK_H

#include <stdio.h>

static int failures;

static inline void compare(long long actual, long long expected, const char *text, int line)
{
    if (actual == expected)
        return;
    fprintf(stderr, "line %d: %s is %lld, not %lld\n", line, text, actual, expected);
    __atomic_add_fetch(&failures, 1, __ATOMIC_RELAXED);
}

#define EQUAL(actual, expected) compare((long long)(actual), (long long)(expected), #actual, __LINE__)
#define HOLDS(condition) compare(!!(condition), 1, #condition, __LINE__)
#define OK(call) compare(call, 0, #call, __LINE__)
#define FAILS(call, name) compare(call, cudaError##name, #call, __LINE__)

static inline int finish(void)
{
    return failures != 0;
}

#endif
