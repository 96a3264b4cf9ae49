#include "check/imports.h"

#include "check/claims.h"
#include "check/guards.h"
#include "check/loaded.h"
#include "check/lock.h"
#include "common/processor.h"
#include "runtime/support.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

enum { MAX_PARAMETERS = 7, SMALL_BYTES = 256 };

enum data_layout {
    NONE,
    BYTES,
    ITEMS, /* their number follows their size */
    TEXT,
    VECTOR,  /* of struct iovec */
    MESSAGE, /* a struct msghdr */
};

enum { READ, WRITTEN };

struct call {
    unsigned parameters;
    enum data_layout layout;
    bool is_written;
    unsigned data, size;
};

/* Integers and pointers are passed alike, and a function ignores what it is given beyond its parameters. */
typedef uintptr_t Word;
typedef Word Function(Word, Word, Word, Word, Word, Word, Word);

struct pieces {
    const struct iovec *each;
    size_t count;
};

/* `only` is room for data that is in one piece. */
static struct pieces find_data(const struct call *call, const Word *arguments, struct iovec *only)
{
    void *data = (void *)arguments[call->data];
    const Word *size = &arguments[call->size];
    const struct msghdr *message = data;
    switch (data ? call->layout : NONE) {
    case BYTES: *only = (struct iovec){data, *size}; break;
    case ITEMS: *only = (struct iovec){data, size[0] * size[1]}; break;
    case TEXT: *only = (struct iovec){data, strlen(data) + 1}; break;
    case VECTOR: return (struct pieces){data, (unsigned)*size <= IOV_MAX ? (unsigned)*size : 0};
    case MESSAGE: return (struct pieces){message->msg_iov, message->msg_iovlen};
    default: return (struct pieces){NULL, 0};
    }
    return (struct pieces){only, 1};
}

static size_t bytes_moved(const struct call *call, const Word *arguments, Word result)
{
    switch (call->layout) {
    case ITEMS: return result * arguments[call->size];
    case TEXT: return 0; /* strlen has read it all, and was judged for that */
    default: return MAX((intptr_t)result, 0);
    }
}

static bool borrow(const void *borrower, void *start, size_t bytes)
{
    bytes = MIN(bytes, (size_t)1 << PROCESSOR_ADDRESS_BITS);
    if (bytes == 0 || !claims_may_close(start, bytes))
        return false;
    HOLD_CHECKER_LOCK;
    claims_lend(borrower, start, bytes);
    return true;
}

static void give_back(const void *borrower, const struct call *call, struct pieces data, size_t moved)
{
    int error = errno;
    HOLD_CHECKER_LOCK;
    for (size_t i = 0; i < data.count; i++) {
        size_t bytes = MIN(moved, data.each[i].iov_len);
        if (data.each[i].iov_len > 0)
            guards_judge_call(data.each[i].iov_base, bytes, call->is_written);
        moved -= bytes;
    }
    claims_take_back(borrower);
    errno = error;
}

/* The pages stay open for as long as the call may block. It is judged afterwards, by what it really moved. */
static Word make_call(const struct call *call, Function *function, const Word *a)
{
    struct iovec only;
    struct pieces data = find_data(call, a, &only);
    bool has_borrowed = false;
    for (size_t i = 0; i < data.count; i++)
        has_borrowed |= borrow(&only, data.each[i].iov_base, data.each[i].iov_len);
    for (unsigned i = 0; i < call->parameters; i++)
        has_borrowed |= borrow(&only, (void *)a[i], SMALL_BYTES);
    Word result = function(a[0], a[1], a[2], a[3], a[4], a[5], a[6]);
    if (has_borrowed)
        give_back(&only, call, data, bytes_moved(call, a, result));
    return result;
}

// NOLINTBEGIN(bugprone-reserved-identifier)
#define CALL(name, count, ...)                                                             \
    static void *real_##name;                                                              \
    static Word checked_##name(Word a, Word b, Word c, Word d, Word e, Word f, Word g)     \
    {                                                                                      \
        static const struct call call = {.parameters = (count), __VA_ARGS__};              \
        return make_call(&call, real_##name, (Word[MAX_PARAMETERS]){a, b, c, d, e, f, g}); \
    }
#include "check/imports.def"
#undef CALL
// NOLINTEND(bugprone-reserved-identifier)

static int (*real_sigaction)(int, const struct sigaction *, struct sigaction *);
static sighandler_t (*real_signal)(int, sighandler_t);

/* The program's handler goes behind the checker's. */
static int checked_sigaction(int number, const struct sigaction *action, struct sigaction *earlier)
{
    struct sigaction *behind = guards_action_behind(number);
    if (!behind)
        return real_sigaction(number, action, earlier);
    struct sigaction displaced = *behind;
    if (action)
        *behind = *action;
    if (earlier)
        *earlier = displaced;
    return 0;
}

static sighandler_t checked_signal(int number, sighandler_t handler)
{
    if (!guards_action_behind(number))
        return real_signal(number, handler);
    struct sigaction earlier;
    checked_sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, &earlier);
    return earlier.sa_handler;
}

void imports_intercept(void)
{
    static const struct detour detours[] = {
#define CALL(name, ...) {#name, checked_##name, (void **)&real_##name},
#include "check/imports.def"
        CALL(sigaction) CALL(signal)
#undef CALL
    };
    loaded_files_redirect(detours, COUNT_OF(detours));
}
