/* Makes the calls that NVIDIA's compiler writes into a library. Its fat binaries have their first word alone. */
#include <stddef.h>

enum { MODULES = 2000, KERNELS_EACH = 20, NO_KERNEL_IMAGE = 209, NOT_SUPPORTED = 801 };

struct dim3 {
    unsigned x, y, z;
};

void *__cudaRegisterFatBinary(const void *wrapper);
void __cudaRegisterFatBinaryEnd(void *module);
void __cudaUnregisterFatBinary(void *module);
void __cudaRegisterFunction(void *module, const void *stub, const char *name);
void __cudaRegisterVar(void *module, void *shadow, const char *name);
int __cudaGetKernel(const void **kernel, const void *stub);
int __cudaLaunchKernel(const void *kernel, struct dim3, struct dim3, void **, size_t, void *);
int cudaLaunchKernel(const void *stub, struct dim3, struct dim3, void **, size_t, void *);
int cudaMemcpyToSymbol_ptds(const void *symbol, const void *from, size_t bytes, size_t offset, int kind);
int cudaGraphicsGLRegisterBuffer(void);

static const unsigned binary = 0xba55ed50;
static const struct {
    int magic, version;
    const void *binary, *unused;
} wrapper = {0x466243b1, 1, &binary, NULL};

static void *modules[MODULES];
static char stubs[MODULES][KERNELS_EACH];
static int scale;

__attribute__((constructor)) static void load(void)
{
    for (int i = 0; i < MODULES; i++) {
        modules[i] = __cudaRegisterFatBinary(&wrapper);
        for (int k = 0; k < KERNELS_EACH; k++)
            __cudaRegisterFunction(modules[i], &stubs[i][k], "_Z4fillPf");
        __cudaRegisterFatBinaryEnd(modules[i]);
    }
    __cudaRegisterVar(modules[0], &scale, "scale");
}

__attribute__((destructor)) static void unload(void)
{
    for (int i = 0; i < MODULES; i++)
        __cudaUnregisterFatBinary(modules[i]);
}

// NOLINTBEGIN(misc-use-internal-linkage): the test finds them by name

/* As when both compilers have built one template, and the loader gives both the same stub. */
void claim(const void *stub)
{
    __cudaRegisterFunction(modules[0], stub, "twin");
}

int count_wrong_answers(void)
{
    struct dim3 one = {1, 1, 1};
    const void *kernel = NULL;
    int wrong = __cudaGetKernel(&kernel, &stubs[7][3]) != 0;
    wrong += __cudaLaunchKernel(kernel, one, one, NULL, 0, NULL) != NO_KERNEL_IMAGE;
    wrong += cudaLaunchKernel(&stubs[7][3], one, one, NULL, 0, NULL) != NO_KERNEL_IMAGE;
    wrong += cudaMemcpyToSymbol_ptds(&scale, &one, sizeof scale, 0, 1) != NO_KERNEL_IMAGE;
    return wrong + (cudaGraphicsGLRegisterBuffer() != NOT_SUPPORTED);
}

// NOLINTEND(misc-use-internal-linkage)
