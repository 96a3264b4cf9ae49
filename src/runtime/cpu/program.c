#include "runtime/cpu/program.h"

#include "common/log.h"
#include "runtime/cpu/cache.h"
#include "runtime/cpu/facts.h"
#include "runtime/cpu/marker.h"
#include "runtime/observer.h"
#include "runtime/support.h"

#include <stdatomic.h>

enum {
    MAX_SPECIAL_VARIANTS = 8, /* enough for a sweep over block sizes */
    MAX_OUTDATED_VARIANTS = 2,
    VARIABLE_PADDING = 256,
};

struct variant {
    struct variant *next;
    struct abi_facts facts;
    const struct abi_kernel *code; /* null if it failed, which is then not tried again */
    unsigned number;
};

/* Those of unloaded programs. The loader's lock must not be taken under that of the modules, which a
 * library's constructors take under the loader's. So their code goes when other code is next loaded. */
static struct variant *_Atomic disused;

static void set_aside(struct variant *variant)
{
    variant->next = disused;
    while (!atomic_compare_exchange_weak(&disused, &variant->next, variant))
        continue;
}

/* An observer goes on using the code's tables. */
static void release_disused(void)
{
    struct variant *variants = atomic_exchange(&disused, NULL), *variant, *next;
    LL_FOREACH_SAFE (variants, variant, next) {
        if (variant->code && !observer)
            cache_unload(variant->code);
        free(variant);
    }
}

/* Places the variables that have no address yet from `base` on, or only measures them if that is null. */
static size_t lay_out(const struct program *program, char *base)
{
    size_t offset = 0;
    for (size_t i = 0; i < program->image->variable_count; i++) {
        const struct image_variable *variable = &program->image->variables[i];
        if (program->variables[i])
            continue;
        offset =
            roundup(offset + VARIABLE_PADDING, MAX(VARIABLE_PADDING, (size_t)1 << variable->alignment_log2));
        if (base) {
            program->variables[i] = base + offset;
            if (variable->data != IMAGE_ZERO_FILLED)
                memcpy(base + offset, program->image->data + variable->data, variable->size);
        }
        offset += variable->size;
    }
    return offset ? offset + 32 * KIB : 0;
}

static void relocate(const struct program *program, const struct image_relocation *relocation)
{
    const struct image_variable *variable = &program->image->variables[relocation->variable];
    char *place = (char *)program->variables[relocation->variable] + relocation->offset;
    uint64_t value = 0;
    if (variable->data != IMAGE_ZERO_FILLED)
        memcpy(&value, program->image->data + variable->data + relocation->offset, sizeof value);
    if (memcmp(place, &value, sizeof value) != 0)
        return; /* it is managed, and the host has already written it */
    value += (uintptr_t)program->variables[relocation->target];
    memcpy(place, &value, sizeof value);
}

enum status program_load(struct program **program, const struct image *image, void **variables)
{
    struct program *made = calloc(1, sizeof *made + image->kernel_count * sizeof *made->kernels);
    REQUIRE(made, MemoryAllocation);
    made->image = image;
    made->variables = variables;
    if (!pages_reserve(&made->data, lay_out(made, NULL), HUGE_PAGES)) {
        free(made);
        return STATUS_MemoryAllocation;
    }
    lay_out(made, made->data.start);
    for (size_t i = 0; i < image->relocation_count; i++)
        relocate(made, &image->relocations[i]);
    for (size_t i = 0; i < image->kernel_count; i++)
        pthread_mutex_init(&made->kernels[i].lock, NULL);
    *program = made;
    return STATUS_OK;
}

void program_unload(struct program *program)
{
    for (size_t i = 0; i < program->image->variable_count; i++)
        if ((uintptr_t)program->variables[i] - (uintptr_t)program->data.start < program->data.bytes)
            program->variables[i] = NULL;
    for (size_t i = 0; i < program->image->kernel_count; i++) {
        struct variant *variant, *next;
        LL_FOREACH_SAFE (program->kernels[i].first, variant, next)
            set_aside(variant);
        pthread_mutex_destroy(&program->kernels[i].lock);
    }
    pages_release(&program->data);
    free(program);
}

static bool is_full(const struct variant *variants)
{
    return variants && variants->number >= MAX_SPECIAL_VARIANTS;
}

static bool relies_on_textures(const struct variant *variant)
{
    const struct abi_textures *known = &variant->facts.textures;
    return variant->code && variant->code->flags & ABI_SAMPLES && known->always | known->never;
}

/* Whether new kinds of texture have made so many variants useless that more are likely to come. */
static bool textures_keep_changing(const struct variant *variants, const struct abi_facts *facts)
{
    unsigned outdated = 0;
    for (const struct variant *variant = variants; variant; variant = variant->next)
        outdated += relies_on_textures(variant) &&
                    memcmp(&variant->facts.textures, &facts->textures, sizeof facts->textures) != 0;
    return outdated > MAX_OUTDATED_VARIANTS;
}

static const struct variant *choose(const struct variant *variants, const struct abi_facts *facts)
{
    const struct variant *adequate = NULL;
    for (const struct variant *variant = variants; variant; variant = variant->next) {
        struct abi_facts relevant = *facts;
        if (!relies_on_textures(variant))
            relevant.textures = variant->facts.textures;
        facts_keep_strides(&relevant, variant->code ? variant->code->strides : 0);
        if (facts_equal(&relevant, &variant->facts))
            return variant;
        if (facts_imply(&relevant, &variant->facts))
            adequate = variant;
    }
    return is_full(variants) ? adequate : NULL;
}

static enum status add_variant(const struct variant **added, struct program *program, size_t index,
                               const struct abi_facts *facts)
{
    HOLD(&program->kernels[index].lock);
    struct variant *variants = program->kernels[index].first;
    *added = choose(variants, facts);
    if (*added) /* by another thread, meanwhile */
        return STATUS_OK;
    struct variant *variant = malloc(sizeof *variant);
    REQUIRE(variant, MemoryAllocation);
    *variant = (struct variant){
        .next = variants,
        .facts = is_full(variants) ? facts_generalise(facts) : *facts,
        .number = variants ? variants->number + 1 : 1,
    };
    if (textures_keep_changing(variants, facts))
        variant->facts.textures = (struct abi_textures){0};
    uint64_t stopped = marker_stop_clock();
    enum status status =
        cache_load(&variant->code, program->image, &program->image->kernels[index], &variant->facts);
    release_disused();
    marker_restart_clock(stopped);
    if (status == STATUS_OperatingSystem) {
        free(variant);
        return status;
    }
    facts_keep_strides(&variant->facts, variant->code ? variant->code->strides : 0);
    if (variant->code)
        log_print(LOG_COMPILE, "%s", variant->code->report);
    *added = program->kernels[index].first = variant;
    return STATUS_OK;
}

enum status program_code(const struct abi_kernel **code, struct program *program,
                         const struct image_kernel *kernel, const struct abi_facts *facts)
{
    size_t index = kernel - program->image->kernels;
    const struct variant *variant = choose(program->kernels[index].first, facts);
    if (!variant)
        TRY(add_variant(&variant, program, index, facts));
    *code = variant->code;
    return *code ? STATUS_OK : STATUS_NoKernelImageForDevice;
}
