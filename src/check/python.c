/* A thread that calls CUDA has usually let go of the interpreter's lock, and to ask for it back could
 * deadlock. But Python's faulthandler prints a thread's stack without it, so the glue has that write to a
 * file, and we call its handler as a signal would. */
#include "check/python.h"

#include "runtime/support.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static void (*print_stack)(int signal);
static int stack_signal, stack_file;

// NOLINTNEXTLINE(misc-use-internal-linkage): only src/python calls it
__attribute__((visibility("default"))) void heddle_check_python(int signal, int file)
{
    struct sigaction action;
    if (sigaction(signal, NULL, &action) != 0)
        return;
    stack_signal = signal;
    stack_file = file;
    print_stack = action.sa_handler;
}

bool python_is_present(void)
{
    return print_stack;
}

static bool is_users_frame(const char *line)
{
    static const char *const others[] = {"-packages/", "/lib/python3", "/lib64/python3", "/lib/heddle/",
                                         "\"<frozen "};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (strstr(line, others[i]))
            return false;
    return strstr(line, "File \"");
}

void python_trace(char *text, size_t size)
{
    static char stack[64 * KIB];
    *text = '\0';
    if (!print_stack || lseek(stack_file, 0, SEEK_SET) != 0)
        return;
    print_stack(stack_signal);
    ssize_t length =
        pread(stack_file, stack, MIN(sizeof stack - 1, (size_t)lseek(stack_file, 0, SEEK_CUR)), 0);
    stack[MAX(length, 0)] = '\0';
    char *end = text;
    for (char *rest = stack, *line; (line = strsep(&rest, "\n"));) {
        if (!is_users_frame(line))
            continue;
        if (strlen(line) + 2 > (size_t)(text + size - end))
            break;
        end += sprintf(end, "%s\n", line);
    }
}
