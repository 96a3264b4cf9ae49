#include "check/claims.h"

#include "runtime/support.h"

#include <sys/mman.h>
#include <unistd.h>

#define OPEN (PROT_READ | PROT_WRITE)

struct range {
    char *begin, *end;
};

/* The pages of a guarded region. It is never freed. */
struct watch {
    struct watch *next; /* among those of the program's own pages */
    struct region *region;
    char *_Atomic begin, *_Atomic end;
    size_t claims;
    uint32_t (*holders)[2]; /* of each page, the readers and the writers; null while there is no claim */
};

struct claim {
    struct claim *next; /* of its operation */
    struct watch *watch;
    struct range pages;
    bool writes;
};

struct loan {
    struct loan *next;
    const void *borrower;
    struct range pages;
};

static struct watch *_Atomic own_watches;
static struct loan *loans;
static char **opened_briefly;
static size_t opened_count, page_bytes;
static bool own_are_open;

static char *page_of(const char *address)
{
    return (char *)address - (uintptr_t)address % page_bytes;
}

static struct range pages_around(const char *start, size_t bytes)
{
    return (struct range){page_of(start), page_of(start + bytes + page_bytes - 1)};
}

static struct range clip(struct range range, const struct watch *watch)
{
    return (struct range){MAX(range.begin, watch->begin), MIN(range.end, watch->end)};
}

static bool is_empty(struct range range)
{
    return range.begin >= range.end;
}

static bool is_own(const struct watch *watch)
{
    return watch->region->shift == 0;
}

static uint32_t *holders_of(const struct watch *watch, const char *address)
{
    return watch->holders[(address - watch->begin) / page_bytes];
}

static struct watch *create_watch(const struct region *region)
{
    for (struct watch *watch = own_watches; watch && !region->shift; watch = watch->next)
        if (watch->region->is_freed && watch->claims == 0)
            return watch;
    struct watch *watch = or_give_up(calloc(1, sizeof *watch));
    if (!region->shift) {
        watch->next = own_watches;
        own_watches = watch;
    }
    return watch;
}

void claims_watch(struct region *region)
{
    page_bytes = sysconf(_SC_PAGESIZE);
    if (region->watch)
        return;
    struct range pages = pages_around(region->start, region->bytes);
    if (region->kind == REGION_REGISTERED) /* its neighbours may be the C library's own data */
        pages =
            (struct range){page_of(region->start + page_bytes - 1), page_of(region->start + region->bytes)};
    region->watch = create_watch(region);
    region->watch->region = region;
    region->watch->begin = pages.begin;
    region->watch->end = pages.end;
}

static void open_pages(const struct watch *watch, struct range pages)
{
    pages = clip(pages, watch);
    if (!is_empty(pages) && !watch->region->is_freed)
        mprotect(pages.begin, pages.end - pages.begin, OPEN);
}

static void close_around_loans(struct range pages, const struct loan *loan, int protection)
{
    if (is_empty(pages))
        return;
    if (!loan) {
        mprotect(pages.begin, pages.end - pages.begin, protection);
        return;
    }
    close_around_loans((struct range){pages.begin, MIN(pages.end, loan->pages.begin)}, loan->next,
                       protection);
    close_around_loans((struct range){MAX(pages.begin, loan->pages.end), pages.end}, loan->next, protection);
}

static bool is_held(const struct watch *watch, const char *page, bool by_writer)
{
    const uint32_t *holders = holders_of(watch, page);
    return by_writer ? holders[1] : holders[0] && !holders[1];
}

static void close_held(const struct watch *watch, struct range pages, bool by_writer)
{
    pages = clip(pages, watch);
    for (char *page = pages.begin; watch->holders && !watch->region->is_freed && page < pages.end;) {
        char *first = page;
        while (page < pages.end && is_held(watch, page, by_writer))
            page += page_bytes;
        close_around_loans((struct range){first, page}, loans, by_writer ? PROT_NONE : PROT_READ);
        page += page_bytes;
    }
}

static struct range all_of(const struct watch *watch)
{
    return (struct range){watch->begin, watch->end};
}

/* Regions may share such a page, so writers come last. */
static void enforce_own(void)
{
    for (int by_writer = 0; by_writer < 2 && !own_are_open; by_writer++)
        for (const struct watch *watch = own_watches; watch; watch = watch->next)
            close_held(watch, all_of(watch), by_writer);
}

static void enforce(const struct watch *watch, struct range pages)
{
    if (is_own(watch)) {
        enforce_own();
    } else {
        close_held(watch, pages, false);
        close_held(watch, pages, true);
    }
}

static const struct watch *arena_watch(const char *address)
{
    const struct region *region = region_nearest(address);
    return region ? region->watch : NULL;
}

static void enforce_at(struct range pages)
{
    const struct watch *watch = arena_watch(pages.begin);
    if (watch)
        enforce(watch, pages);
    else
        enforce_own();
}

void claims_forget(const struct region *region)
{
    if (region->watch && region->watch->holders)
        open_pages(region->watch, all_of(region->watch));
}

void claims_add(struct operation *operation, struct region *region, struct extent extent, bool writes)
{
    struct watch *watch = region->watch;
    struct range pages = clip(pages_around(region->start + extent.begin, extent.end - extent.begin), watch);
    if (is_empty(pages) || watch->region != region)
        return;
    if (watch->claims++ == 0)
        watch->holders = or_give_up(calloc((watch->end - watch->begin) / page_bytes, sizeof *watch->holders));
    for (char *page = pages.begin; page < pages.end; page += page_bytes)
        holders_of(watch, page)[writes]++;
    struct claim *claim = or_give_up(malloc(sizeof *claim));
    *claim = (struct claim){operation->claims, watch, pages, writes};
    operation->claims = claim;
    enforce(watch, pages);
}

static void release(const struct claim *claim)
{
    struct watch *watch = claim->watch;
    bool loosens = false;
    for (char *page = claim->pages.begin; page < claim->pages.end; page += page_bytes)
        loosens |= --holders_of(watch, page)[claim->writes] == 0;
    if (loosens) {
        open_pages(watch, claim->pages);
        enforce(watch, claim->pages);
    }
    if (--watch->claims == 0) {
        free(watch->holders);
        watch->holders = NULL;
    }
}

void claims_release(struct operation *operation)
{
    for (struct claim *claim; (claim = operation->claims); free(claim)) {
        operation->claims = claim->next;
        release(claim);
    }
}

static bool forbids(const struct watch *watch, const char *address, bool writes)
{
    return watch->holders && !watch->region->is_freed && address >= watch->begin && address < watch->end &&
           (holders_of(watch, address)[1] || (writes && holders_of(watch, address)[0]));
}

bool claims_forbid(const struct region *region, const char *address, bool writes)
{
    return !(is_own(region->watch) && own_are_open) && forbids(region->watch, address, writes);
}

bool claims_cover_own(const char *address)
{
    const struct watch *watch = own_watches;
    while (watch && !forbids(watch, address, true))
        watch = watch->next;
    return watch;
}

bool claims_may_close(const char *start, size_t bytes)
{
    const struct watch *watch = own_watches;
    while (watch && is_empty(clip((struct range){(char *)start, (char *)start + bytes}, watch)))
        watch = watch->next;
    return watch || arena_holds(start);
}

static void open_own(struct range pages)
{
    for (const struct watch *watch = own_watches; watch; watch = watch->next)
        if (watch->holders)
            open_pages(watch, pages);
}

void claims_open_own(bool are_open)
{
    if (are_open && !own_are_open)
        open_own((struct range){NULL, (char *)UINTPTR_MAX});
    own_are_open = are_open;
    enforce_own();
}

void claims_open_briefly(char *address)
{
    mprotect(page_of(address), page_bytes, OPEN);
    opened_briefly = or_give_up(reallocarray(opened_briefly, opened_count + 1, sizeof *opened_briefly));
    opened_briefly[opened_count++] = address;
}

void claims_close_again(void)
{
    while (opened_count > 0)
        enforce_at(pages_around(opened_briefly[--opened_count], 1));
}

void claims_lend(const void *borrower, char *start, size_t bytes)
{
    struct loan *loan = or_give_up(malloc(sizeof *loan));
    *loan = (struct loan){loans, borrower, pages_around(start, bytes)};
    loans = loan;
    const struct watch *watch = arena_watch(start);
    if (watch)
        open_pages(watch, loan->pages);
    else
        open_own(loan->pages);
}

void claims_take_back(const void *borrower)
{
    for (struct loan **link = &loans, *loan; (loan = *link);) {
        if (loan->borrower == borrower) {
            *link = loan->next;
            enforce_at(loan->pages);
            free(loan);
        } else {
            link = &loan->next;
        }
    }
}
