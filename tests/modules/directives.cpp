// The rarer directives of a module of PTX, addresses that lead from one buffer to another, and NVIDIA's own barrier.
// RUN: g++ -I%home/cuda/include %s -L%home/cuda/lib64 -lcuda -Wl,-rpath,%home/cuda/lib64 -o %t
// RUN: %home/cuda/bin/ptxas %S/Inputs/directives.ptx -o %t.image
// RUN: %both %t %t.image | FileCheck %s
// RUN: %heddle check %t %t.image stay | FileCheck %s
// CHECK: {{^1234$}}
// CHECK: all passed
#include "Inputs/expect.h"

#include <cstring>
#include <cuda.h>

static CUmodule module;

static CUfunction kernel(const char *name)
{
    CUfunction function = nullptr;
    OK(cuModuleGetFunction(&function, module, name));
    return function;
}

static unsigned word_at(CUdeviceptr address)
{
    unsigned word = 0;
    OK(cuMemcpyDtoH(&word, address, sizeof word));
    return word;
}

static void run_parts(CUdeviceptr out, bool is_checked)
{
    const unsigned expected[] = {3, 7, 4, 3, 3, 2, 84, 7, 0x7bff, 0x4b400001 + 176, 0x4b400001 + 178};
    unsigned two = 2;
    void *arguments[] = {&out, &two};
    if (!is_checked) { // .reqntid allows only one shape
        GIVES(cuLaunchKernel(kernel("parts"), 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr), CUDA_ERROR_INVALID_VALUE);
        GIVES(cuLaunchKernel(kernel("parts"), 1, 1, 1, 1, 2, 1, 0, nullptr, arguments, nullptr), CUDA_ERROR_INVALID_VALUE);
    }
    OK(cuLaunchKernel(kernel("parts"), 1, 1, 1, 2, 1, 1, 0, nullptr, arguments, nullptr));
    for (unsigned i = 0; i < sizeof expected / sizeof *expected; i++)
        if (word_at(out + 4 * i) != expected[i])
            failures++, printf("word %u is %u\n", i, word_at(out + 4 * i));
    CUdeviceptr packed;
    OK(cuModuleGetGlobal(&packed, nullptr, module, "$packed"));
    EXPECT(word_at(packed) == 9);
}

static void cross(CUdeviceptr first, CUdeviceptr second)
{
    CUdeviceptr distance = second - first;
    void *arguments[] = {&first, &second, &distance};
    OK(cuLaunchKernel(kernel("crossed"), 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
    EXPECT(word_at(first) == 2);
    OK(cuLaunchKernel(kernel("strays"), 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
    EXPECT(word_at(first) == 3);
}

static void use_short_locals(CUdeviceptr out)
{
    unsigned index = 2;
    void *arguments[] = {&out, &index};
    OK(cuLaunchKernel(kernel("short_locals"), 1, 1, 1, 3, 1, 1, 0, nullptr, arguments, nullptr));
    EXPECT(word_at(out) == 70 && word_at(out + 4) == 7);
}

static void meet(CUdeviceptr out)
{
    enum { BLOCKS = 5 };
    void *arguments[] = {&out};
    OK(cuMemsetD32(out, 99, 2 * BLOCKS));
    OK(cuLaunchKernel(kernel("meets"), BLOCKS, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
    EXPECT(word_at(out + 4) == 99);
    OK(cuLaunchCooperativeKernel(kernel("meets"), BLOCKS, 1, 1, 1, 1, 1, 0, nullptr, arguments));
    for (unsigned block = 0; block < BLOCKS; block++)
        EXPECT(word_at(out + 8 * block + 4) == (block + 1) % BLOCKS);
}

int main(int argc, char **argv)
{
    CUcontext context;
    CUdeviceptr first, second;
    OK(cuInit(0));
    OK(cuCtxCreate(&context, nullptr, 0, 0));
    OK(cuModuleLoad(&module, argv[1]));
    OK(cuMemAlloc(&first, 256));
    OK(cuMemAlloc(&second, 256));
    run_parts(first, argc > 2);
    if (argc == 2)
        cross(first, second);
    meet(first);
    use_short_locals(first);
    OK(cuLaunchKernel(kernel("prints"), 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
    OK(cuCtxSynchronize());
    OK(cuMemFree(first));
    OK(cuMemFree(second));
    return finish();
}
