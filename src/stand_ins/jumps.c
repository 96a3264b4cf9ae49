/* The whole of each stand-in: a library with NVIDIA's file name and symbols, whose every function jumps into
 * one of Heddle's. JUMPS names a file of JUMP(symbol, target) and REFUSE(symbol), and LIBRARY the library
 * that has the targets.
 */
#include "common/processor.h"

#include <dlfcn.h>
#include <stddef.h>

#define JUMP(symbol, target)                                                                 \
    __attribute__((used)) static void *slot_##symbol;                                        \
    __asm__(".pushsection .text\n.globl " #symbol "\n.type " #symbol ", %function\n" #symbol \
            ":\n" PROCESSOR_JUMP("slot_" #symbol) "\n.popsection");
#define REFUSE(symbol)                                      \
    int heddle_refuse(const char *name);                    \
    __attribute__((visibility("default"))) int symbol(void) \
    {                                                       \
        return heddle_refuse(#symbol);                      \
    }
#include JUMPS
#undef JUMP
#undef REFUSE
#define REFUSE(symbol)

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
