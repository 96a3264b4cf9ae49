/* What an observer may do to the CPU's back end. */
#include "runtime/cpu/output.h"
#include "runtime/cpu/runner.h"
#include "runtime/observer.h"

static void enter_library(void)
{
    runner_enter_library();
}

static void leave_library(void)
{
    struct runner *runner = runner_get();
    runner_leave_library(&runner);
}

const struct observer_controls cpu_controls = {
    .hold_output = output_hold,
    .abandon = runner_abandon,
    .enter_library = enter_library,
    .leave_library = leave_library,
    .stack_bytes = runner_stack_bytes,
};
