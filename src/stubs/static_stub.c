/* The whole of libcudart_static.a, libcuda.a, libnvrtc.a and MUSA's equivalents. A process must have one
 * runtime however its parts were linked, so each function here only jumps into libheddle. The build lists
 * that library's functions in exports.def.
 */
#include "common/processor.h"

#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

#define EXPORT(name)                                                                                     \
    __attribute__((used)) static void *slot_##name;                                                      \
    __asm__(".pushsection .text\n.weak " #name "\n.hidden " #name "\n.type " #name ", %function\n" #name \
            ":\n" PROCESSOR_JUMP("slot_" #name) "\n.popsection");
#include "exports.def"
#undef EXPORT

/* Any object that the front end compiled from a device source defines it. */
extern const char __heddle_runtime_path[] __attribute__((weak));
/* Or the front end would take this for such an object, of an earlier release. */
__attribute__((used)) static const char __heddle_layouts_2;

__attribute__((noreturn)) static void give_up(void)
{
    fprintf(stderr, "heddle: %s; eval \"$(heddle env)\" puts the runtime on the library path\n", dlerror());
    _exit(127);
}

static void *find(void *runtime, const char *name)
{
    void *function = dlsym(runtime, name);
    if (!function)
        give_up();
    return function;
}

/* Runs before the constructors that register kernels. */
__attribute__((constructor(101))) static void open_runtime(void)
{
    static const struct {
        const char *name;
        void **slot;
    } exports[] = {
#define EXPORT(name) {#name, &slot_##name},
#include "exports.def"
#undef EXPORT
    };
    void *runtime = dlopen("libheddle.so.1", RTLD_LAZY);
    if (!runtime && __heddle_runtime_path)
        runtime = dlopen(__heddle_runtime_path, RTLD_LAZY);
    if (!runtime)
        give_up();
    for (size_t i = 0; i < sizeof exports / sizeof *exports; i++)
        *exports[i].slot = find(runtime, exports[i].name);
}
