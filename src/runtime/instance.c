#include "runtime/instance.h"

#include "runtime/device.h"
#include "runtime/memory.h"
#include "runtime/support.h"

struct instance *instance_create(struct module *module, const struct image *image)
{
    size_t count = image->variable_count;
    struct instance *made = calloc(1, sizeof *made + image->kernel_count * sizeof *made->functions +
                                          count * (sizeof *made->variables + sizeof *image->variables));
    if (!made)
        return NULL;
    *made = (struct instance){*image, module, .context = context_current(),
                              .variables = (void **)(made->functions + image->kernel_count)};
    if (count > 0)
        made->image.variables =
            memcpy(made->variables + count, image->variables, count * sizeof *image->variables);
    return made;
}

static bool is_on_device_of(const struct instance *instance, int context)
{
    return instance->program && context_device(instance->context) == context_device(context);
}

static void copy_attributes(struct function *to, const struct function *from)
{
    to->own.dynamic_shared_limit = from->own.dynamic_shared_limit;
    to->own.carveout = from->own.carveout;
}

static void inherit_attributes(struct instance *heir, const struct instance *other)
{
    static const struct function unset = {.own = {-1, -1}};
    while (other && !is_on_device_of(other, heir->context))
        other = other->next;
    for (size_t i = 0; i < heir->image.kernel_count; i++)
        copy_attributes(&heir->functions[i], other ? &other->functions[i] : &unset);
}

/* A managed variable may be tracked already, for another context. */
static enum status track(const struct instance *instance)
{
    for (size_t i = 0; i < instance->image.variable_count; i++) {
        const struct image_variable *variable = &instance->image.variables[i];
        struct allocation allocation = {instance->variables[i], variable->size, MEMORY_VARIABLE,
                                        .flags = variable->space};
        if (variable->size > 0 && allocation.start && memory_track(&allocation) == STATUS_MemoryAllocation)
            return STATUS_MemoryAllocation;
    }
    return STATUS_OK;
}

enum status instance_load(struct instance *instance, const struct instance *all)
{
    inherit_attributes(instance, all);
    TRY(backend->load(&instance->program, &instance->image, instance->variables));
    enum status status = track(instance);
    if (status) {
        instance_untrack(instance, !instances_are_loaded(all, instance));
        instance_unload(instance);
    }
    return status;
}

void instance_untrack(const struct instance *instance, bool managed_too)
{
    struct allocation removed;
    for (size_t i = 0; i < instance->image.variable_count; i++)
        if (managed_too || instance->image.variables[i].space != IMAGE_MANAGED)
            memory_untrack(instance->variables[i], MEMORY_KIND(VARIABLE), &removed);
}

void instance_unload(struct instance *instance)
{
    backend->unload(instance->program);
    instance->program = NULL;
    for (size_t i = 0; i < instance->image.kernel_count; i++)
        instance->functions[i].program = NULL;
}

struct instance *instances_find(struct instance *all)
{
    struct instance *instance;
    LL_SEARCH_SCALAR(all, instance, context, context_current());
    return instance;
}

bool instances_are_loaded(const struct instance *all, const struct instance *apart_from)
{
    for (const struct instance *instance = all; instance; instance = instance->next)
        if (instance != apart_from && instance->program)
            return true;
    return false;
}

void instances_share_attributes(struct instance *all, const struct function *function)
{
    for (struct instance *instance = all; instance; instance = instance->next)
        if (is_on_device_of(instance, function->context))
            copy_attributes(&instance->functions[function->kernel - function->image->kernels], function);
}
