#include "runtime/precompiled.h"

#include "common/log.h"
#include "runtime/support.h"

struct precompiled {
    UT_hash_handle hh;
    const void *host;
    struct precompiled *next;
    const char *name;
    bool is_kernel, was_refused;
};

/* Null in a process that had no C++ library when Heddle was loaded. */
__attribute__((weak)) char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

/* Apart from Heddle's own, so that they neither slow those nor hide one that has the same stub. */
static struct precompiled *table;

bool precompiled_matches(const void *bytes)
{
    static const uint32_t magic = 0xba55ed50;
    return bytes && memcmp(bytes, &magic, sizeof magic) == 0;
}

/* One for which there is no memory is refused all the same, as an unknown address. */
void precompiled_add(struct precompiled **list, const void *host, const char *name, bool is_kernel)
{
    struct precompiled *made = malloc(sizeof *made);
    if (!made)
        return;
    *made = (struct precompiled){.host = host, .name = name, .is_kernel = is_kernel};
    HASH_ADD_PTR(table, host, made);
    if (made->hh.tbl)
        LL_PREPEND(*list, made);
    else
        free(made);
}

void precompiled_remove(struct precompiled *list)
{
    struct precompiled *symbol, *next;
    LL_FOREACH_SAFE (list, symbol, next) {
        HASH_DEL(table, symbol); // NOLINT(clang-analyzer-core.NullDereference): each is in the table
        free(symbol);
    }
}

static struct precompiled *find(const void *host)
{
    struct precompiled *symbol = NULL;
    HASH_FIND_PTR(table, &host, symbol);
    return symbol;
}

bool precompiled_has_kernel(const void *stub)
{
    const struct precompiled *symbol = find(stub);
    return symbol && symbol->is_kernel;
}

static void explain(const struct precompiled *symbol)
{
    enum { MOST_CHARACTERS = 300 }; /* a template's name may fill pages */
    bool is_mangled = __cxa_demangle && strncmp(symbol->name, "_Z", 2) == 0;
    AUTO_FREE char *plain = is_mangled ? __cxa_demangle(symbol->name, NULL, NULL, &(int){0}) : NULL;
    log_always(
        "the %s '%.*s' was built by NVIDIA's compiler, and Heddle never runs such code; build it from source with Heddle's nvcc",
        symbol->is_kernel ? "kernel" : "variable", MOST_CHARACTERS, plain ? plain : symbol->name);
}

enum status precompiled_refuse(const void *host, enum status otherwise)
{
    struct precompiled *symbol = find(host);
    if (!symbol)
        return otherwise;
    if (!symbol->was_refused)
        explain(symbol);
    symbol->was_refused = true;
    return STATUS_NoKernelImageForDevice;
}
