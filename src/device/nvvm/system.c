/* What a card's driver and libcudadevrt.a supply to code that is linked while a program runs. */
#include <heddle/device/primitives.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// NOLINTBEGIN(misc-use-internal-linkage): they are found by name
void *malloc(size_t bytes)
{
    return __heddle_allocate(bytes);
}

void free(void *memory)
{
    __heddle_release(memory);
}

void __assertfail(const char *expression, const char *file, unsigned line, const char *function,
                  size_t character_bytes __attribute__((unused)))
{
    __heddle_fail_assertion(expression, file, line, function, __heddle_block_x(), __heddle_block_y(),
                            __heddle_block_z(), __heddle_thread_x(), __heddle_thread_y(),
                            __heddle_thread_z());
}

/* There is one group that has a handle, the grid, and so the handle is its scope. */
uint64_t cudaCGGetIntrinsicHandle(unsigned scope)
{
    return scope;
}

int cudaCGSynchronize(uint64_t handle __attribute__((unused)), unsigned flags __attribute__((unused)))
{
    __heddle_barrier();
    if ((__heddle_thread_x() | __heddle_thread_y() | __heddle_thread_z()) == 0)
        __heddle_grid_wait(__heddle_grid_arrive());
    __heddle_barrier();
    return 0;
}
// NOLINTEND(misc-use-internal-linkage)
