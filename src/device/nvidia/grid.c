/* The grid's barrier on an NVIDIA GPU. The driver gives a cooperative launch a word for it. The blocks'
 * shares add up to its top bit, so that bit flips when the last one arrives, and nothing has to be reset. */
#include <heddle/device/primitives.h>

#define TOP_BIT 0x80000000U

/* The word is the second in this. */
static unsigned long workspace(void)
{
    unsigned high, low;
    __asm__("mov.u32 %0, %%envreg1;" : "=r"(high));
    __asm__("mov.u32 %0, %%envreg2;" : "=r"(low));
    return (unsigned long)high << 32 | low;
}

int __heddle_is_cooperative(void)
{
    return workspace() != 0;
}

unsigned __heddle_grid_arrive(void)
{
    if (!__heddle_is_cooperative())
        __heddle_fault(0);
    unsigned others = __heddle_grid_dim_x() * __heddle_grid_dim_y() * __heddle_grid_dim_z() - 1;
    unsigned share = __heddle_block_x() | __heddle_block_y() | __heddle_block_z() ? 1 : TOP_BIT - others,
             before;
    __asm__ volatile("atom.add.release.gpu.u32 %0, [%1+4], %2;"
                     : "=r"(before)
                     : "l"(workspace()), "r"(share)
                     : "memory");
    return before;
}

static unsigned read_word(void)
{
    unsigned word;
    __asm__ volatile("ld.acquire.gpu.u32 %0, [%1+4];" : "=r"(word) : "l"(workspace()) : "memory");
    return word;
}

void __heddle_grid_wait(unsigned token)
{
    while (!((read_word() ^ token) & TOP_BIT))
        continue;
}
