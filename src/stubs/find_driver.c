/* Gives Heddle's driver to a program that asks for NVIDIA's and finds none. nvcc links with --wrap=dlopen, so
 * only the program's own code is served, and a real driver always comes first. */
#include <stdbool.h>
#include <string.h>

void *__real_dlopen(const char *name, int flags);

// NOLINTNEXTLINE(misc-use-internal-linkage): only the linker calls it
void *__wrap_dlopen(const char *name, int flags)
{
    void *library = __real_dlopen(name, flags);
    bool is_driver = name && (strcmp(name, "libcuda.so.1") == 0 || strcmp(name, "libcuda.so") == 0);
    return library || !is_driver ? library : __real_dlopen("libheddle-driver.so.1", flags);
}
