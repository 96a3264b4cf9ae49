#include "runtime/cpu/canary.h"

#include "common/log.h"
#include "runtime/cpu/runner.h"
#include "runtime/support.h"

#include <string.h>

enum { GRANULE = 128 };

static const char pattern[CANARY_BYTES + 1] =
    "Nothing but an overrun of a block's shared memory may land here.";

size_t canary_reach(const struct abi_kernel *code)
{
    return code->shared_slack + GRANULE + CANARY_BYTES;
}

void canary_set(struct canary *canary, const struct abi_kernel *code, const struct abi_launch *launch,
                char *scratch, uint32_t blocks)
{
    canary->place = NULL;
    if (!(code->flags & ABI_USES_SHARED))
        return;
    size_t bytes = (size_t)code->static_shared_bytes + launch->dynamic_shared_bytes;
    char *last = scratch + code->shared_offset +
                 (MIN(blocks, code->batch) - 1) * roundup(bytes, ABI_SCRATCH_ALIGNMENT);
    canary->place = last + roundup(bytes + code->shared_slack, GRANULE);
    memcpy(canary->covered, canary->place, CANARY_BYTES);
    memcpy(canary->place, pattern, CANARY_BYTES);
}

void canary_check(const struct canary *canary, const struct abi_kernel *code, const struct abi_launch *launch)
{
    if (!canary->place)
        return;
    bool is_intact = memcmp(canary->place, pattern, CANARY_BYTES) == 0;
    memcpy(canary->place, canary->covered, CANARY_BYTES);
    if (is_intact)
        return;
    USE_LIBRARY; /* at whose end the fault takes effect */
    if (runner_set_fault(STATUS_IllegalAddress))
        log_always(
            "%s writes past the end of its shared memory, which is %u static bytes and %u dynamic ones "
            "(the third number in <<<>>>); `heddle check` shows the line",
            code->name, code->static_shared_bytes, launch->dynamic_shared_bytes);
}
