/* Shares the signals that faults raise with the program: we see them first, and it gets those that are its
 * own. */
#ifndef HEDDLE_SIGNALS_H
#define HEDDLE_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

/* Returns whether it has dealt with the signal, if it returns at all. */
typedef bool signal_filter(int number, const siginfo_t *info);

/* Puts `filter` in front of whatever handlers the program has now, unless it is there already. Returns false
 * if the program has used too many different handlers for that. */
bool signals_intercept(signal_filter *filter);

/* Does what would have happened had `action` been installed, and not our handler. */
void signals_forward(struct sigaction action, int number, siginfo_t *info, void *context);

#endif
