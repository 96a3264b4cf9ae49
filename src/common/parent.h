/* A compiler stops when the program that wants its work has died. */
#ifndef HEDDLE_PARENT_H
#define HEDDLE_PARENT_H

#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

/* It may have died already, which only its number can tell. Linux follows the thread that started the caller,
 * so that thread must wait for it. */
static inline void stop_with_parent(pid_t parent)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(1);
}

#endif
