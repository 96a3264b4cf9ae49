#include "runtime/cpu/runner.h"

#include "runtime/cpu/context.h"
#include "runtime/cpu/fibers.h"
#include "runtime/device.h"
#include "runtime/support.h"

#include <signal.h>
#include <stdatomic.h>

#define SIGNAL_STACK_BYTES (256 * KIB) /* the program's own handlers may run on it too */
#define LIBRARY_STACK_BYTES (24 * KIB)

struct call {
    void (*body)(void *);
    void *data;
    bool flush_denormals;
};

static const struct {
    int number;
    enum status meaning;
} signals[] = {
    {SIGSEGV, STATUS_IllegalAddress},
    {SIGBUS, STATUS_IllegalAddress},
    {SIGILL, STATUS_LaunchFailure},
    {SIGFPE, STATUS_LaunchFailure},
};

static struct sigaction program_actions[COUNT_OF(signals)];
static pthread_key_t owner;
static _Thread_local struct runner *current;
static _Atomic enum status first_fault;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct runner *runners;

/* Does what would have happened had our handler never been installed. */
static void forward(struct sigaction *installed, int number, siginfo_t *info, void *context)
{
    struct sigaction action = *installed;
    bool was_sent = info->si_code <= 0;
    if (action.sa_handler == SIG_IGN && was_sent)
        return;
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
        signal(number, SIG_DFL); /* a real fault now happens again */
        if (was_sent)
            raise(number);
        return;
    }
    if (action.sa_flags & SA_RESETHAND)
        installed->sa_handler = SIG_DFL;
    if (!(action.sa_flags & SA_NODEFER))
        sigaddset(&action.sa_mask, number);
    pthread_sigmask(SIG_BLOCK, &action.sa_mask, NULL);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(number, info, context);
    else
        action.sa_handler(number);
}

static void give_up_after_fault(void)
{
    enum status fault = first_fault;
    if (fault)
        runner_abandon(fault);
}

static void handle_signal(int number, siginfo_t *info, void *context)
{
    size_t i = 0;
    while (signals[i].number != number)
        i++;
    bool in_kernel = current && current->home;
    bool is_interruption = info->si_code == SI_QUEUE && info->si_value.sival_ptr == &runners;
    if (in_kernel && info->si_code > 0)
        runner_abandon(signals[i].meaning);
    if (!is_interruption)
        forward(&program_actions[i], number, info, context);
    else if (in_kernel && !current->in_library)
        give_up_after_fault();
}

static void discard(void *data)
{
    struct runner *runner = data;
    HOLD(&lock);
    DL_DELETE(runners, runner);
    stack_t installed;
    if (sigaltstack(NULL, &installed) == 0 && installed.ss_sp == runner->signal_stack.start)
        sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    pages_release(&runner->signal_stack);
    pages_release(&runner->stack);
    pages_release(&runner->scratch);
    fibers_destroy(runner->fibers);
    current = NULL;
    free(runner);
}

/* With SA_NODEFER the handler changes no signal mask, so it need not return. */
static void install_handlers(void)
{
    pthread_key_create(&owner, discard);
    struct sigaction action = {.sa_sigaction = handle_signal,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i].number, &action, &program_actions[i]);
}

struct runner *runner_get(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (current)
        return current;
    pthread_once(&once, install_handlers);
    struct runner *runner = calloc(1, sizeof *runner);
    if (!runner)
        return NULL;
    stack_t installed;
    if (sigaltstack(NULL, &installed) == 0 && installed.ss_flags & SS_DISABLE &&
        pages_reserve(&runner->signal_stack, SIGNAL_STACK_BYTES, SMALL_PAGES))
        sigaltstack(&(stack_t){.ss_sp = runner->signal_stack.start, .ss_size = SIGNAL_STACK_BYTES}, NULL);
    pthread_setspecific(owner, runner);
    runner->thread = pthread_self();
    HOLD(&lock);
    DL_APPEND(runners, runner);
    return current = runner;
}

/* Whatever the host has chosen, kernels round to nearest and never trap. */
static void set_float_mode(bool flush_denormals)
{
#ifdef __x86_64__
    enum { ALL_MASKED = 0x1f80, FLUSH_RESULTS = 0x8000, FLUSH_OPERANDS = 0x40, RAISED = 0x3f };
    unsigned wanted = ALL_MASKED | (flush_denormals ? FLUSH_RESULTS | FLUSH_OPERANDS : 0);
    if ((__builtin_ia32_stmxcsr() & ~RAISED) != wanted)
        __builtin_ia32_ldmxcsr(wanted);
#else
#error "set the floating-point mode of this architecture, and restore it after the kernel"
#endif
}

static void enter(struct arrival arrival)
{
    const struct call *call = arrival.data;
    current->in_library = false;
    current->home = arrival.from;
    give_up_after_fault();
    set_float_mode(call->flush_denormals);
    call->body(call->data);
    runner_abandon(STATUS_OK);
}

/* Recursion has what the program asked for, in our larger frames, and the C library has the rest. */
size_t runner_stack_bytes(const struct abi_kernel *code)
{
    return code->stack_bytes + 8 * device_setting(SETTING_STACK_BYTES) + 96 * KIB;
}

enum status runner_call(struct runner *runner, size_t stack_bytes, bool flush_denormals, void (*body)(void *),
                        void *data)
{
    struct pages *stack = &runner->stack;
    REQUIRE(pages_reserve(stack, roundup(stack_bytes + MIB, MIB), SMALL_PAGES), LaunchOutOfResources);
    jump_fcontext(make_fcontext(stack->start + stack->bytes, stack->bytes, enter),
                  &(struct call){body, data, flush_denormals});
    return runner->outcome;
}

void runner_abandon(enum status outcome)
{
    struct context *home = current->home;
    atomic_store_explicit(&current->home, NULL, memory_order_release);
    atomic_signal_fence(memory_order_seq_cst);
    current->outcome = outcome;
    jump_fcontext(home, NULL);
    abort();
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
    return first_fault;
}

static bool owns_handler(void)
{
    struct sigaction action;
    return sigaction(SIGSEGV, NULL, &action) == 0 && action.sa_sigaction == handle_signal;
}

/* Other blocks may be spinning on the one that died, so they are interrupted. */
void runner_set_fault(enum status fault)
{
    enum status none = STATUS_OK;
    if (!atomic_compare_exchange_strong(&first_fault, &none, fault) || !owns_handler())
        return;
    HOLD(&lock);
    for (const struct runner *runner = runners; runner; runner = runner->next)
        if (runner->home)
            pthread_sigqueue(runner->thread, SIGSEGV, (union sigval){.sival_ptr = &runners});
}

void runner_clear_fault(void)
{
    first_fault = STATUS_OK;
}
