#include "check/findings.h"

#include "check/loaded.h"
#include "check/python.h"
#include "common/shared_file.h"

#include <execinfo.h>
#include <inttypes.h>
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { OWN_FRAMES = 16 }; /* at most this many of the runtime's lie above the program's */

struct cause {
    uintptr_t kind;
    const void *first, *second;
};

struct journal *journal;
static struct cause causes[MAX_FINDINGS];
static void *origins, *tracebacks, *known_causes;

bool journal_open(const char *folder)
{
    journal = shared_file_create(folder, sizeof *journal);
    return journal;
}

void journal_note_gap(const char *why)
{
    snprintf(journal->gap, sizeof journal->gap, "%s", why);
}

void *or_give_up(void *memory)
{
    if (memory && memory != MAP_FAILED)
        return memory;
    journal_note_gap("the checker ran out of memory; try a smaller input");
    _exit(EXIT_FAILURE);
}

static int compare_origins(const void *a, const void *b)
{
    const struct origin *first = a, *second = b;
    if (first->table != second->table)
        return first->table < second->table ? -1 : 1;
    if (first->site != second->site)
        return first->site < second->site ? -1 : 1;
    if (first->traceback != second->traceback)
        return first->traceback < second->traceback ? -1 : 1;
    return memcmp(first->frames, second->frames, sizeof first->frames);
}

static const struct origin *intern(const struct origin *origin)
{
    struct origin **node = tfind(origin, &origins, compare_origins);
    if (!node) {
        struct origin *copy = or_give_up(malloc(sizeof *copy));
        *copy = *origin;
        node = or_give_up(tsearch(copy, &origins, compare_origins));
    }
    return *node;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(a, b);
}

static const char *capture_traceback(void)
{
    static char text[TRACEBACK_BYTES];
    python_trace(text, sizeof text);
    if (!*text)
        return NULL;
    const char **node = tfind(text, &tracebacks, compare_texts);
    if (!node)
        node = or_give_up(tsearch(or_give_up(strdup(text)), &tracebacks, compare_texts));
    return *node;
}

/* Frames are kept as addresses within the instruction that was running. */
static const struct origin *capture(void *instruction)
{
    void *frames[OWN_FRAMES + MAX_FRAMES];
    int count = backtrace(frames, OWN_FRAMES + MAX_FRAMES), first = 0;
    static struct loaded_file own;
    if (!own.path)
        loaded_file_find(&own, (const void *)&journal);
    while (first < count &&
           (instruction ? frames[first] != instruction : loaded_file_holds(&own, frames[first])))
        first++;
    struct origin origin = {.frames = {instruction}, .traceback = capture_traceback()};
    for (int i = instruction != NULL; i < MAX_FRAMES && first + i < count; i++)
        origin.frames[i] = (char *)frames[first + i] - 1;
    return intern(&origin);
}

const struct origin *origin_of_caller(void)
{
    return capture(NULL);
}

const struct origin *origin_of_fault(void *instruction)
{
    return capture(instruction);
}

const struct origin *origin_of_site(const struct probe_table *table, uint32_t site)
{
    return intern(&(struct origin){.table = table, .site = site});
}

static int compare_causes(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct cause));
}

struct journal_finding *finding_open(enum finding_kind kind, const void *cause, const void *other_cause)
{
    struct cause key = {kind, cause, other_cause}, **node = tfind(&key, &known_causes, compare_causes);
    if (node) {
        journal->findings[*node - causes].count++;
        return NULL;
    }
    if (journal->finding_count == MAX_FINDINGS) {
        journal_note_gap("there are too many findings to keep; cure these and check again");
        return NULL;
    }
    causes[journal->finding_count] = key;
    or_give_up(tsearch(&causes[journal->finding_count], &known_causes, compare_causes));
    struct journal_finding *finding = &journal->findings[journal->finding_count++];
    finding->kind = kind;
    finding->count = 1;
    return finding;
}

void findings_withdraw(enum finding_kind kind, const void *cause)
{
    for (uint32_t i = 0; i < journal->finding_count; i++)
        if (causes[i].kind == kind && causes[i].first == cause)
            journal->findings[i].count = 0;
}

#define FORMAT_INTO(buffer, format)                           \
    do {                                                      \
        va_list arguments;                                    \
        va_start(arguments, format);                          \
        vsnprintf(buffer, sizeof(buffer), format, arguments); \
        va_end(arguments);                                    \
    } while (0)

void finding_say(struct journal_finding *finding, const char *format, ...)
{
    FORMAT_INTO(finding->message, format);
}

void finding_help(struct journal_finding *finding, const char *help)
{
    snprintf(finding->help, sizeof finding->help, "%s", help);
}

static void add_frame(struct journal_place *place, void *address)
{
    struct loaded_file object;
    char path[PATH_MAX];
    if (!loaded_file_find(&object, address) || !realpath(object.path, path))
        return;
    uint32_t index = 0;
    while (index < journal->object_count && strcmp(journal->objects[index], path) != 0)
        index++;
    if (index == MAX_OBJECTS)
        return;
    if (index == journal->object_count)
        memcpy(journal->objects[journal->object_count++], path, strlen(path) + 1);
    place->frames[place->frame_count++] = (struct journal_frame){index, (uintptr_t)address - object.bias};
}

void finding_point(struct journal_finding *finding, const struct origin *origin, const char *label, ...)
{
    if (!origin || finding->place_count == MAX_PLACES)
        return;
    struct journal_place *place = &finding->places[finding->place_count++];
    FORMAT_INTO(place->label, label);
    for (int i = 0; i < MAX_FRAMES && origin->frames[i]; i++)
        add_frame(place, origin->frames[i]);
    snprintf(place->traceback, sizeof place->traceback, "%s", origin->traceback ? origin->traceback : "");
    if (!origin->table)
        return;
    const struct probe_site *site = &origin->table->sites[origin->site];
    snprintf(place->file, sizeof place->file, "%s", probe_string(origin->table, site->file));
    snprintf(place->function, sizeof place->function, "%s", probe_string(origin->table, site->function));
    place->line = site->line;
    place->column = site->column;
}

struct phrase phrase(const char *format, ...)
{
    struct phrase made;
    FORMAT_INTO(made.text, format);
    return made;
}

struct phrase phrase_bytes(uint64_t bytes)
{
    return phrase("%" PRIu64 " byte%s", bytes, bytes == 1 ? "" : "s");
}
