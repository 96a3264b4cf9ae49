/* What the commands that stand in for NVIDIA's tools share. */
#ifndef HEDDLE_CLI_STAND_IN_H
#define HEDDLE_CLI_STAND_IN_H

#include "cli/heddle/profile.h"
#include "profile/report/vendors.h"

#define ONE_OF(word, ...) g_strv_contains((const char *const[]){__VA_ARGS__, NULL}, word)

/* With a GPU, and NVIDIA's tool of our name on PATH, that runs in our place. */
void stand_in_hand_over(char **arguments);

/* Gives each option to `apply`, and returns the words that are left. Every option takes a value, but for the
 * `switches`, whose value is "" unless it is joined to them or is a word such as yes or false. A long option
 * may have one dash, and is passed on with two. */
char **stand_in_parse(char **words, const char *const *switches,
                      void (*apply)(void *options, const char *flag, const char *value), void *options);
unsigned stand_in_number(const char *flag, const char *text, unsigned most);
GRegex *stand_in_pattern(const char *text); /* a name, or regex: and an expression */

/* These take a name in which %p is the process, %h the host and %q{NAME} a variable of the environment. */
char *stand_in_expand(const char *name);
char *stand_in_report_name(const char *name, const char *suffix); /* in place of the vendor's suffix */
void stand_in_name_outputs(struct profile_request *request, const char *name);

/* nvprof.c. `words` are what follows nvprof, or nsys nvprof. */
int nvprof_run(char **words);

/* Prints the names of the counters of a kind, and exits. */
G_NORETURN void stand_in_list_counters(enum counter_kind kind);

#endif
