/* A handler that the program installs over ours may call ours, or put it back, as it would any predecessor.
 * If that led to the program's newest handler again, the two would call each other for ever. So we have
 * several handlers, and each passes signals on to the one action that it displaced. */
#include "runtime/signals.h"

#include "runtime/support.h"

#define LAYERS(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)

#define DECLARE(layer) static void handle_##layer(int number, siginfo_t *info, void *context);
LAYERS(DECLARE)

#define NAME(layer) handle_##layer,
static void (*const handlers[])(int, siginfo_t *, void *) = {LAYERS(NAME)};

static struct chain {
    int number;
    _Atomic unsigned layers; /* those in use, which never change again */
    struct sigaction displaced[COUNT_OF(handlers)];
} chains[] = {{.number = SIGSEGV}, {.number = SIGBUS}, {.number = SIGILL}, {.number = SIGFPE}};

static signal_filter *_Atomic first_look;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void signals_forward(struct sigaction action, int number, siginfo_t *info, void *context)
{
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
        signal(number, SIG_DFL);
    if (!(action.sa_flags & SA_NODEFER))
        sigaddset(&action.sa_mask, number);
    pthread_sigmask(SIG_BLOCK, &action.sa_mask, NULL);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(number, info, context);
    else
        action.sa_handler(number);
}

static void handle(unsigned layer, int number, siginfo_t *info, void *context)
{
    const struct chain *chain = chains;
    while (chain->number != number)
        chain++;
    signal_filter *filter = first_look;
    enum signal_verdict verdict = layer < chain->layers ? filter(number, info, context) : SIGNAL_HANDLED;
    struct sigaction action = chain->displaced[layer];
    if (verdict != SIGNAL_HANDLED)
        signals_forward(action, number, info, context);
    if (verdict == SIGNAL_FATAL && (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN))
        raise(number);
}

#define DEFINE(layer)                                                      \
    static void handle_##layer(int number, siginfo_t *info, void *context) \
    {                                                                      \
        handle(layer, number, info, context);                              \
    }
LAYERS(DEFINE)

/* The layer that `action` is, or that has displaced its like before; else the first that is free. */
static unsigned find_layer(const struct chain *chain, const struct sigaction *action)
{
    for (unsigned layer = 0; layer < chain->layers; layer++) {
        const struct sigaction *displaced = &chain->displaced[layer];
        if (action->sa_sigaction == handlers[layer] ||
            (action->sa_sigaction == displaced->sa_sigaction && action->sa_flags == displaced->sa_flags))
            return layer;
    }
    return chain->layers;
}

/* With SA_NODEFER the handler changes no signal mask, so it need not return. One that signal() has put back
 * lacks these flags. */
static bool intercept(struct chain *chain)
{
    enum { FLAGS = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART };
    struct sigaction installed;
    sigaction(chain->number, NULL, &installed);
    HOLD(&lock);
    unsigned layer = find_layer(chain, &installed);
    if (layer == COUNT_OF(handlers))
        return false;
    if (layer == chain->layers) {
        chain->displaced[layer] = installed;
        chain->layers++;
    }
    if (installed.sa_sigaction != handlers[layer] || (installed.sa_flags & FLAGS) != FLAGS)
        sigaction(chain->number, &(struct sigaction){.sa_sigaction = handlers[layer], .sa_flags = FLAGS},
                  NULL);
    return true;
}

bool signals_intercept(signal_filter *filter)
{
    first_look = filter;
    bool intercepted = true;
    for (size_t i = 0; i < COUNT_OF(chains); i++)
        intercepted &= intercept(&chains[i]);
    return intercepted;
}
