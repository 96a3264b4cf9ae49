// An image that an earlier release made still runs, registered as its programs do it. A newer one is refused.
// RUN: %nvcc %s -o %t && %both %t %S/Inputs/stored-1.image | FileCheck %s --match-full-lines
// CHECK: 528 1552 32 4000000 118 2.718 8.000
// CHECK-NEXT: total 6240
// RUN: not %t %S/Inputs/stored-1.image newer 2>&1 | FileCheck %s --check-prefix=NEWER
// NEWER: heddle: cannot use this program's device code: a newer release of Heddle built it
// NEWER-NEXT: cudaMemcpyToSymbol{{.*}} is 200, not 0
// RUN: rm -rf %t.cache && not env HEDDLE_CACHE=%t.cache %t %S/Inputs/stored-1.image damaged 2>&1 | grep 'it is damaged'
#include "../runtime/Inputs/check.h"
#include <cuda_runtime_api.h>

extern "C" {
void **__cudaRegisterFatBinary(void *wrapper);
int __cudaRegisterFunction(void **module, const void *stub, const char *name, const char *same, int limit, ...);
void __cudaRegisterVar(void **module, void *shadow, const char *name, const char *same, int is_extern, ...);
void __cudaRegisterFatBinaryEnd(void **module);
}

alignas(8) static char image[1 << 16];
static int stub, bias;

int main(int argc, char **argv)
{
    FILE *file = fopen(argv[1], "rb");
    HOLDS(fread(image, 1, sizeof image, file) > 0 && feof(file));
    fclose(file);
    if (argc > 2)
        image[argv[2][0] == 'n' ? 9 : 1000] ^= 1;
    static struct { int magic, version; void *image, *unused; } wrapper = {0x466243b1, 1, image};
    void **module = __cudaRegisterFatBinary(&wrapper);
    __cudaRegisterFunction(module, &stub, "kernel", "kernel", -1);
    __cudaRegisterVar(module, &bias, "bias", "bias", 0);
    __cudaRegisterFatBinaryEnd(module);

    int hundred = 100, *total;
    OK(cudaMemcpyToSymbol(&bias, &hundred, sizeof hundred, 0, cudaMemcpyHostToDevice));
    OK(cudaMallocManaged((void **)&total, sizeof *total, cudaMemAttachGlobal));
    *total = 0;
    struct { char shift; double scale; } terms = {1, 4};
    void *arguments[] = {&terms, &total};
    OK(cudaLaunchKernel(&stub, 3, 64, arguments, 64 * sizeof(int), 0));
    OK(cudaDeviceSynchronize());
    printf("total %d\n", *total);
    OK(cudaFree(total));
    return finish();
}
