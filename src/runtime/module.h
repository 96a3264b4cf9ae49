/* Modules: the images that a program's constructors register, with the host's stand-ins for their kernels and
 * variables. Registering is cheap and needs no device; a context loads a module when it first uses it. */
#ifndef HEDDLE_MODULE_H
#define HEDDLE_MODULE_H

#include "runtime/backend.h"

#include <stdatomic.h>

struct module;

/* What a program may set of a kernel. Each is negative until it does. */
struct attributes {
    atomic_int dynamic_shared_limit;
    atomic_int carveout;
};

/* A kernel of a loaded module. */
struct function {
    const char *name;
    const struct image *image;
    const struct image_kernel *kernel;
    struct program *program;
    struct attributes own;
    struct attributes *defaults; /* a library's for this device, which hold where `own` is unset; or null */
    const void *stub;
    int context;
};

/* The bytes and the names must stay until the module is removed. What goes wrong here is reported on use. */
struct module *module_add(const void *bytes, void *owner); /* the program's handle for it, or null */
void module_add_function(struct module *module, const void *stub, const char *name);
void module_add_variable(struct module *module, void *shadow, const char *name);
void module_remove(struct module *module);

/* For a module that the program loads itself, which belongs to the current context and to no other. */
enum status module_load(struct module *module);
/* For one that belongs to no context, so that each loads it on first use. */
enum status module_make_library(struct module *module);
void module_wait(const struct module *module); /* for the contexts that have loaded it */
void module_discard(struct module *module);    /* either kind; none of its work is pending */
enum status module_find_owner(void **owner, const void *stub);
/* These need no context, and find only kernels that belong to none: a library's, or the program's own. */
bool module_has_kernel(const void *stub);
enum status module_find_kernel(const struct image **image, const struct image_kernel **kernel,
                               const void *stub);

enum status module_find_function(struct function **function, const void *stub);
unsigned function_architecture(const struct function *function); /* of those named, the device's choice */
/* After a change of its attributes, which all contexts of a device have in common. */
void function_share_attributes(const struct function *function);
/* A graph's hold on a kernel, which keeps it loaded after its library has been closed. */
void function_retain(const struct function *function);
void function_release(const struct function *function);
bool module_is_held(const struct module *module);
enum status module_find_variable(void **address, size_t *bytes, const void *shadow);

/* The highest architecture that a module of this dialect was built for, or 0. */
unsigned modules_architecture(enum image_dialect dialect);
bool modules_have_ptx(void); /* all of them */
/* Unloads from the current context what was removed before a wait for it began. */
uint64_t modules_removals(void);
void modules_settle(uint64_t last_removal);
void modules_reset(void);

#endif
