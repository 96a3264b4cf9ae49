/* A module in one context: its variables and its kernels there. An instance stays when its context ends, as
 * graphs may point to its functions. The modules' lock guards all of it. */
#ifndef HEDDLE_INSTANCE_H
#define HEDDLE_INSTANCE_H

#include "runtime/module.h"

struct instance {
    struct image image; /* with its own table of variables, which is read after a library has gone */
    struct module *module;
    struct instance *next; /* of the same module */
    int context;
    unsigned architecture;   /* whose code it has; other devices may take another's */
    struct program *program; /* while it is loaded */
    void **variables;
    struct function functions[]; /* one for each kernel, filled in on first use */
};

/* For the current context. It is one block from malloc, or null. */
struct instance *instance_create(struct module *module, const struct image *image);
/* Its managed variables have their addresses already. `all` is the module's list. */
enum status instance_load(struct instance *instance, const struct instance *all);
void instance_untrack(const struct instance *instance, bool managed_too);
void instance_unload(struct instance *instance); /* which untracks nothing */

struct instance *instances_find(struct instance *all); /* the current context's, or null */
bool instances_are_loaded(const struct instance *all, const struct instance *apart_from);
void instances_share_attributes(struct instance *all, const struct function *function);

#endif
