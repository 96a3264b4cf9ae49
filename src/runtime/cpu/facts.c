/* Each fact is checked here, and none is assumed. Two are about the whole process, and may stop being true
 * between a launch and its run, as when a graph is replayed; facts_have_lapsed() finds that out. */
#include "runtime/cpu/facts.h"

#include "common/processor.h"
#include "runtime/cpu/host.h"
#include "runtime/cpu/host_pointers.h"
#include "runtime/device.h"
#include "runtime/memory.h"
#include "runtime/observer.h"
#include "runtime/support.h"
#include "runtime/view.h"

enum { MAX_TARGETS = 64 };

/* The allocations that the arguments point into. */
struct survey {
    struct {
        const char *start;
        bool by_parameter; /* and not just by a pointer within a struct */
    } targets[MAX_TARGETS];
    unsigned count;
    size_t bytes;
    uint64_t host_pointers;
    bool finds_host_pointers;
    bool disjoint, is_unbounded; /* a pointer leads to memory whose bounds we do not know */
};

static void visit_pointer(struct survey *survey, const char *arguments, uint32_t offset, bool is_parameter)
{
    const char *address;
    memcpy(&address, arguments + offset, sizeof address);
    if (!address)
        return;
    struct allocation allocation;
    bool is_known = memory_find(address, &allocation) || memory_find(address - 1, &allocation);
    if (survey->finds_host_pointers && is_host_pointer(address, is_known ? &allocation : NULL))
        survey->host_pointers |= abi_host_pointer_bit(offset);
    /* A program may register one array in several parts. */
    if (!is_known || allocation.kind == MEMORY_REGISTERED) {
        survey->is_unbounded = true;
        return;
    }
    survey->disjoint &= !(allocation.flags & ALLOCATION_BORROWED);
    for (unsigned i = 0; i < survey->count; i++)
        if (survey->targets[i].start == allocation.start) {
            survey->disjoint &= !is_parameter && !survey->targets[i].by_parameter;
            return;
        }
    if (survey->count == MAX_TARGETS || (is_parameter && allocation.kind == MEMORY_VARIABLE)) {
        survey->disjoint = false;
        return;
    }
    survey->targets[survey->count].start = allocation.start;
    survey->targets[survey->count++].by_parameter = is_parameter;
    survey->bytes += allocation.bytes;
}

/* If a guessed pointer is null, it may be an offset from an address that we do not see. */
static void visit_parameter(struct survey *survey, const char *arguments,
                            const struct image_parameter *parameter)
{
    static const void *const null;
    if (parameter->is_pointer == IMAGE_GUESSED_POINTER &&
        memcmp(arguments + parameter->offset, &null, sizeof null) == 0)
        survey->is_unbounded = true;
    if (parameter->is_pointer)
        visit_pointer(survey, arguments, parameter->offset, true);
}

/* Kernels may use no memory but the device's, unless it has said that they can. */
static uint8_t span_bits(void)
{
    if (device_hardware()->shares_host_memory)
        return PROCESSOR_ADDRESS_BITS;
    uint8_t bits = ABI_MIN_SPAN_BITS;
    for (size_t largest = MAX(memory_largest(), device_setting(SETTING_HEAP_BYTES));
         largest > (size_t)1 << bits;)
        bits++;
    return bits;
}

static struct abi_strides find_strides(const struct image_parameter *parameters, uint32_t count,
                                       const char *arguments)
{
    struct abi_strides strides = {0};
    for (uint32_t i = 0; i < MIN(count, ABI_MAX_STRIDES); i++) {
        uint64_t value = 0;
        if (parameters[i].size == sizeof value)
            memcpy(&value, arguments + parameters[i].offset, sizeof value);
        if (value - 1 >= ABI_LARGEST_STRIDE || value & (value - 1))
            continue;
        for (unsigned plane = 0; plane < ABI_STRIDE_PLANES; plane++)
            strides.planes[plane] |= (uint64_t)(__builtin_ffsl((long)value) >> plane & 1) << i;
    }
    return strides;
}

void facts_keep_strides(struct abi_facts *facts, uint64_t parameters)
{
    for (unsigned plane = 0; plane < ABI_STRIDE_PLANES; plane++)
        facts->strides.planes[plane] &= parameters;
}

static bool strides_imply(const struct abi_facts *actual, const struct abi_strides *assumed)
{
    struct abi_facts kept = *actual;
    facts_keep_strides(&kept, assumed->planes[0] | assumed->planes[1] | assumed->planes[2]);
    return memcmp(&kept.strides, assumed, sizeof *assumed) == 0;
}

struct abi_facts facts_of_launch(const struct image *image, const struct image_kernel *kernel,
                                 const struct abi_launch *launch, const uint32_t *pointers,
                                 bool finds_host_pointers)
{
    struct survey survey;
    survey.count = survey.bytes = survey.host_pointers = 0;
    survey.finds_host_pointers = finds_host_pointers;
    survey.disjoint = true;
    survey.is_unbounded = false;
    const char *arguments = launch->arguments;
    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        visit_parameter(&survey, arguments, &image->parameters[kernel->first_parameter + i]);
    struct abi_facts facts = {
        .span_bits = survey.is_unbounded || observer ? PROCESSOR_ADDRESS_BITS : span_bits(),
        .streaming = survey.bytes > 2 * host.cache_bytes,
        .textures = observer ? (struct abi_textures){0} : views_common_traits(), /* it cannot change code */
    };
    for (; pointers && *pointers != ABI_END_OF_POINTERS; pointers++)
        if (*pointers + sizeof(void *) <= kernel->parameter_bytes)
            visit_pointer(&survey, arguments, *pointers, false);
    facts.disjoint = survey.disjoint && !survey.is_unbounded;
    facts.host_pointers = survey.host_pointers;
    if (!observer)
        facts.strides =
            find_strides(image->parameters + kernel->first_parameter, kernel->parameter_count, arguments);
    for (int axis = 0; axis < 3; axis++)
        if ((uint64_t)launch->grid[axis] * launch->block[axis] <= INT32_MAX)
            facts.block[axis] = launch->block[axis];
    return facts;
}

bool facts_have_lapsed(struct abi_facts *facts, const struct abi_kernel *code)
{
    struct abi_facts now = *facts;
    now.span_bits = MAX(facts->span_bits, span_bits());
    if (code->flags & ABI_SAMPLES)
        now.textures = views_common_traits();
    if (facts_imply(&now, facts))
        return false;
    *facts = now;
    facts->disjoint = false; /* or the new code's pointers would need checking */
    return true;
}

struct abi_facts facts_generalise(const struct abi_facts *facts)
{
    bool is_flat = facts->block[2] == 1, is_row = is_flat && facts->block[1] == 1;
    return (struct abi_facts){
        .block = {0, is_row, is_flat}, .span_bits = facts->span_bits, .host_pointers = facts->host_pointers};
}

bool facts_equal(const struct abi_facts *a, const struct abi_facts *b)
{
    return memcmp(a->block, b->block, sizeof a->block) == 0 && a->span_bits == b->span_bits &&
           a->disjoint == b->disjoint && a->streaming == b->streaming &&
           a->textures.always == b->textures.always && a->textures.never == b->textures.never &&
           a->host_pointers == b->host_pointers && memcmp(&a->strides, &b->strides, sizeof a->strides) == 0;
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
           actual->streaming >= assumed->streaming && actual->host_pointers == assumed->host_pointers &&
           strides_imply(actual, &assumed->strides);
}
