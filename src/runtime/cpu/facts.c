#include "runtime/cpu/facts.h"

#include "common/processor.h"
#include "runtime/cpu/host.h"
#include "runtime/device.h"
#include "runtime/memory.h"
#include "runtime/support.h"
#include "runtime/view.h"

enum { MAX_TARGETS = 64 };

/* The allocations that the arguments point into. */
struct survey {
    struct {
        const char *start;
        bool by_pointer; /* and not just by a word in a struct or a number */
    } targets[MAX_TARGETS];
    unsigned count;
    size_t bytes;
    bool disjoint, strays; /* a stray pointer leads to memory whose size we do not know */
};

static void visit_word(struct survey *survey, const char *word, bool is_pointer)
{
    const char *address;
    memcpy(&address, word, sizeof address);
    if (!address ||
        (!is_pointer && ((uintptr_t)address >> PROCESSOR_ADDRESS_BITS || (uintptr_t)address < MIB)))
        return;
    struct allocation allocation;
    if (!memory_find(address, &allocation) && !memory_find(address - 1, &allocation)) {
        survey->strays |= is_pointer;
        return;
    }
    for (unsigned i = 0; i < survey->count; i++)
        if (survey->targets[i].start == allocation.start) {
            survey->disjoint &= !is_pointer && !survey->targets[i].by_pointer;
            return;
        }
    if (survey->count == MAX_TARGETS || (is_pointer && allocation.kind == MEMORY_VARIABLE)) {
        survey->disjoint = false;
        return;
    }
    survey->targets[survey->count].start = allocation.start;
    survey->targets[survey->count++].by_pointer = is_pointer;
    survey->bytes += allocation.bytes;
}

struct abi_facts facts_of_launch(const struct image *image, const struct image_kernel *kernel,
                                 const struct abi_launch *launch)
{
    struct survey survey;
    survey.count = survey.bytes = 0;
    survey.disjoint = true;
    survey.strays = false;
    for (uint32_t i = 0; i < kernel->parameter_count; i++) {
        const struct image_parameter *parameter = &image->parameters[kernel->first_parameter + i];
        const char *argument = (const char *)launch->arguments + parameter->offset;
        for (size_t offset = 0; offset + sizeof(void *) <= parameter->size; offset += sizeof(void *))
            visit_word(&survey, argument + offset, parameter->is_pointer);
    }
    struct abi_facts facts = {
        .block = {launch->block[0], launch->block[1], launch->block[2]},
        .span_bits = survey.strays ? PROCESSOR_ADDRESS_BITS : ABI_MIN_SPAN_BITS,
        .disjoint = survey.disjoint && !survey.strays,
        .streaming = survey.bytes > 2 * host.cache_bytes,
        .textures = views_common_traits(),
    };
    if ((uint64_t)launch->grid[0] * launch->block[0] > INT32_MAX)
        facts.block[0] = 0; /* a known width promises that a thread's place in its row is an int */
    size_t largest = MAX(memory_largest(), device_setting(SETTING_HEAP_BYTES));
    while ((size_t)1 << facts.span_bits < largest)
        facts.span_bits++;
    return facts;
}

struct abi_facts facts_generalise(const struct abi_facts *facts)
{
    bool is_row = facts->block[1] == 1 && facts->block[2] == 1;
    return (struct abi_facts){.block = {0, is_row, is_row}, .span_bits = facts->span_bits};
}

bool facts_equal(const struct abi_facts *a, const struct abi_facts *b)
{
    return facts_imply(a, b) && facts_imply(b, a);
}

bool facts_imply(const struct abi_facts *actual, const struct abi_facts *assumed)
{
    for (int axis = 0; axis < 3; axis++)
        if (assumed->block[axis] && assumed->block[axis] != actual->block[axis])
            return false;
    if (assumed->textures.always & ~actual->textures.always ||
        assumed->textures.never & ~actual->textures.never)
        return false;
    return actual->span_bits <= assumed->span_bits && actual->disjoint >= assumed->disjoint &&
           actual->streaming >= assumed->streaming;
}
