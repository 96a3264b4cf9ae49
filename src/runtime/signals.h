/* Shares the signals that faults raise with the program: we see them first, and it gets those that are its
 * own. */
#ifndef HEDDLE_SIGNALS_H
#define HEDDLE_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

enum signal_verdict {
    SIGNAL_HANDLED,
    SIGNAL_NOT_OURS,
    SIGNAL_FATAL, /* unless the program handles it, though the access might succeed if it were tried again */
};

/* It need not return. */
typedef enum signal_verdict signal_filter(int number, const siginfo_t *info, const ucontext_t *context);

/* Puts `filter` in front of whatever handlers the program has now, unless it is there already. Returns false
 * if the program has used too many different handlers for that. */
bool signals_intercept(signal_filter *filter);

/* Does what would have happened had `action` been installed, and not our handler. */
void signals_forward(struct sigaction action, int number, siginfo_t *info, void *context);

#endif
