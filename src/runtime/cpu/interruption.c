#include "runtime/cpu/interruption.h"

#include "runtime/cpu/runner.h"
#include "runtime/support.h"

#include <signal.h>
#include <sys/uio.h>
#include <unistd.h>

static pid_t owner; /* a child of fork has no kernels */

static void name_kernel(const char *kernel)
{
    static const char before[] = "heddle: interrupted while ", after[] = " was running\n";
    const struct iovec parts[] = {{(void *)before, sizeof before - 1},
                                  {(void *)kernel, strlen(kernel)},
                                  {(void *)after, sizeof after - 1}};
    (void)!writev(STDERR_FILENO, parts, COUNT_OF(parts));
}

/* A handler that the program installed later may call this one, and has then chosen not to die. */
static void handle(int number)
{
    struct sigaction installed;
    sigaction(number, NULL, &installed);
    const char *kernel = getpid() == owner ? runner_any_kernel() : NULL;
    if (kernel)
        name_kernel(kernel);
    if (installed.sa_handler == handle) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

void interruption_watch(void)
{
    struct sigaction installed;
    owner = getpid();
    if (sigaction(SIGINT, NULL, &installed) == 0 && installed.sa_handler == SIG_DFL)
        sigaction(SIGINT, &(struct sigaction){.sa_handler = handle, .sa_flags = SA_ONSTACK}, NULL);
}
