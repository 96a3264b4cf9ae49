#include "runtime/cpu/runner.h"

#include "common/processor.h"
#include "runtime/clock.h"
#include "runtime/cpu/fcontext.h"
#include "runtime/cpu/fibers.h"
#include "runtime/cpu/interruption.h"
#include "runtime/cpu/protection.h"
#include "runtime/device.h"
#include "runtime/support.h"

#include <assert.h>
#include <signal.h>
#include <stdatomic.h>

#define SIGNAL_STACK_BYTES (256 * KIB) /* the program's own handlers may run on it too */
#define LIBRARY_STACK_BYTES (24 * KIB)

enum { TRUST_NANOSECONDS = 100000 };

struct call {
    void (*body)(void *);
    void *data;
    bool flush_denormals;
};

static pthread_key_t owner;
static _Thread_local struct runner *current;
static _Atomic enum status first_faults[MAX_DEVICES];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct runner *runners;

static void give_up_after_fault(void)
{
    enum status fault = runner_fault();
    if (fault)
        runner_abandon(fault);
}

static enum signal_verdict handle_signal(int number, const siginfo_t *info, const ucontext_t *context)
{
    bool in_kernel = current && current->home;
    bool is_interruption = info->si_code == SI_QUEUE && info->si_value.sival_ptr == &runners;
    if (in_kernel && info->si_code > 0)
        runner_abandon(number == SIGSEGV || number == SIGBUS ? STATUS_IllegalAddress : STATUS_LaunchFailure);
    if (is_interruption && in_kernel && !current->in_library)
        give_up_after_fault();
    if (is_interruption)
        return SIGNAL_HANDLED;
    return number == SIGSEGV ? protection_handle(info, context) : SIGNAL_NOT_OURS;
}

void runner_intercept_signals(void)
{
    signals_intercept(handle_signal);
}

/* The program may install a handler at any time. Asking the system would double the cost of a short launch,
 * so in a quick series of them a thread asks only now and then. */
void runner_watch_signals(struct runner *runner)
{
    uint64_t now = clock_nanoseconds();
    if (now < runner->signals_trusted_until)
        return;
    runner_intercept_signals();
    runner->signals_trusted_until = now + TRUST_NANOSECONDS;
}

static void release(struct runner *runner)
{
    if (runner->spare)
        release(runner->spare);
    pages_release(&runner->signal_stack);
    pages_release(&runner->stack);
    pages_release(&runner->scratch);
    fibers_destroy(runner->fibers);
    free(runner);
}

static void discard(void *data)
{
    struct runner *runner = data;
    HOLD(&lock);
    DL_DELETE(runners, runner);
    stack_t installed;
    if (sigaltstack(NULL, &installed) == 0 && installed.ss_sp == runner->signal_stack.start)
        sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    current = NULL;
    release(runner);
}

static void prepare_process(void)
{
    pthread_key_create(&owner, discard);
    interruption_watch();
}

const char *runner_any_kernel(void)
{
    const char *kernel = NULL;
    for (const struct runner *runner = runners; runner && !kernel; runner = runner->next)
        kernel = runner->kernel;
    return kernel;
}

struct runner *runner_get(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (current)
        return current;
    pthread_once(&once, prepare_process);
    struct runner *runner = calloc(1, sizeof *runner);
    if (!runner)
        return NULL;
    stack_t installed;
    if (sigaltstack(NULL, &installed) == 0 && installed.ss_flags & SS_DISABLE) {
        if (!pages_reserve(&runner->signal_stack, SIGNAL_STACK_BYTES, SMALL_PAGES)) {
            free(runner);
            return NULL;
        }
        sigaltstack(&(stack_t){.ss_sp = runner->signal_stack.start, .ss_size = SIGNAL_STACK_BYTES}, NULL);
    }
    pthread_setspecific(owner, runner);
    runner->thread = pthread_self();
    HOLD(&lock);
    DL_APPEND(runners, runner);
    return current = runner;
}

static void enter(struct fcontext_transfer transfer)
{
    const struct call *call = transfer.data;
    current->in_library = false;
    current->home = transfer.from;
    give_up_after_fault();
    processor_set_float_mode(call->flush_denormals);
    call->body(call->data);
    runner_abandon(STATUS_OK);
}

/* Recursion has what the program asked for, in our larger frames, and the C library has the rest. */
size_t runner_stack_bytes(const struct abi_kernel *code)
{
    return code->stack_bytes + 8 * device_setting(SETTING_STACK_BYTES) + 96 * KIB;
}

static bool reserve_stack(struct runner *runner, size_t bytes)
{
    return pages_reserve(&runner->stack, roundup(bytes + MIB, MIB), SMALL_PAGES);
}

enum status runner_call(struct runner *runner, size_t stack_bytes, bool flush_denormals, void (*body)(void *),
                        void *data)
{
    struct pages *stack = &runner->stack;
    REQUIRE(reserve_stack(runner, stack_bytes), LaunchOutOfResources);
    runner_watch_signals(runner);
    ACT_AS_DEVICE;
    runner->last_lent = runner;
    uint64_t float_mode = processor_save_float_mode();
    jump_fcontext(make_fcontext(stack->start + stack->bytes, stack->bytes, enter),
                  &(struct call){body, data, flush_denormals});
    processor_restore_float_mode(float_mode);
    return runner->outcome;
}

void runner_abandon(enum status outcome)
{
    struct fcontext *home = current->home;
    atomic_store_explicit(&current->home, NULL, memory_order_release);
    atomic_signal_fence(memory_order_seq_cst);
    current->outcome = outcome;
    jump_fcontext(home, NULL);
    abort();
}

struct runner *runner_borrow(size_t stack_bytes)
{
    struct runner *last = current->last_lent;
    if (!last->spare)
        last->spare = calloc(1, sizeof *last->spare);
    if (!last->spare || !reserve_stack(last->spare, stack_bytes))
        return NULL;
    return current->last_lent = last->spare;
}

static void enter_nested(struct fcontext_transfer transfer)
{
    const struct call *call = transfer.data;
    processor_set_float_mode(call->flush_denormals);
    call->body(call->data);
    jump_fcontext(transfer.from, NULL);
}

void runner_call_nested(struct runner *lent, bool flush_denormals, void (*body)(void *), void *data)
{
    assert(current->home && lent != current);
    uint64_t float_mode = processor_save_float_mode();
    jump_fcontext(make_fcontext(lent->stack.start + lent->stack.bytes, lent->stack.bytes, enter_nested),
                  &(struct call){body, data, flush_denormals});
    processor_restore_float_mode(float_mode);
    for (current->last_lent = current; current->last_lent->spare != lent;)
        current->last_lent = current->last_lent->spare;
}

struct runner *runner_enter_library(void)
{
    const volatile char *frame = __builtin_frame_address(0);
    for (size_t depth = 0; depth <= LIBRARY_STACK_BYTES; depth += 4 * KIB)
        (void)*(frame - depth);
    current->in_library = true;
    return current;
}

void runner_leave_library(struct runner **runner)
{
    (*runner)->in_library = false;
    give_up_after_fault();
}

enum status runner_fault(void)
{
    return first_faults[device_current()];
}

/* Other blocks may be spinning on the one that died, so they are interrupted. */
bool runner_set_fault(enum status fault)
{
    enum status none = STATUS_OK;
    if (!atomic_compare_exchange_strong(&first_faults[device_current()], &none, fault))
        return false;
    if (!signals_intercept(handle_signal))
        return true;
    HOLD(&lock);
    for (const struct runner *runner = runners; runner; runner = runner->next)
        if (runner->home)
            pthread_sigqueue(runner->thread, SIGSEGV, (union sigval){.sival_ptr = &runners});
    return true;
}

void runner_clear_fault(void)
{
    first_faults[device_current()] = STATUS_OK;
}
