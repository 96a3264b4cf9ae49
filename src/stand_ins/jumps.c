/* The whole of each stand-in: a library with NVIDIA's file name and symbols, whose every function jumps into
 * one of Heddle's. JUMPS names a file of JUMP(symbol, target), and LIBRARY the library that has the targets.
 */
#include "common/processor.h"

#include <dlfcn.h>
#include <stddef.h>

#define JUMP(symbol, target)                                                                 \
    __attribute__((used)) static void *slot_##symbol;                                        \
    __asm__(".pushsection .text\n.globl " #symbol "\n.type " #symbol ", %function\n" #symbol \
            ":\n" PROCESSOR_JUMP("slot_" #symbol) "\n.popsection");
#include JUMPS
#undef JUMP

/* A target may have its jump's name, so the linker cannot be left to find it. */
__attribute__((constructor)) static void find_targets(void)
{
    static const struct {
        const char *target;
        void **slot;
    } jumps[] = {
#define JUMP(symbol, target) {#target, &slot_##symbol},
#include JUMPS
    };
    void *library = dlopen(LIBRARY, RTLD_LAZY | RTLD_NOLOAD);
    for (size_t i = 0; i < sizeof jumps / sizeof *jumps; i++)
        *jumps[i].slot = dlsym(library, jumps[i].target);
}
