// The CUDA host: the only file that the compiler under test compiles.
#include "case.h"
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// These mark pointers to device and shared memory, which OpenCL C must be told about.
#define GLOBAL
#define SHARED
#include "kernels.inc"

static const void *kernel;
static void *buffer[MAX_ARGS], *params[MAX_ARGS];

static void check(cudaError_t status)
{
    if (status != cudaSuccess) {
        fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
        exit(2);
    }
}

int device_open(const Case *c)
{
#define CASE(id)               \
    if (!strcmp(c->name, #id)) \
        kernel = (const void *)id;
#include "cases.inc"
    for (int i = 0; i < c->args; i++) {
        if (c->arg[i].data)
            check(cudaMalloc(&buffer[i], c->arg[i].bytes));
        params[i] = c->arg[i].data ? (void *)&buffer[i] : (void *)&c->arg[i].scalar;
    }
    return 1;
}

void device_write(const Case *c, int arg, const void *from)
{
    check(cudaMemcpy(buffer[arg], from, c->arg[arg].bytes, cudaMemcpyHostToDevice));
}

void device_read(const Case *c, int arg, void *to)
{
    check(cudaMemcpy(to, buffer[arg], c->arg[arg].bytes, cudaMemcpyDeviceToHost));
}

void device_launch(const Case *c)
{
    dim3 grid(c->grid.x, c->grid.y, c->grid.z), block(c->block.x, c->block.y, c->block.z);
    check(cudaLaunchKernel(kernel, grid, block, params, 0, 0));
    check(cudaDeviceSynchronize());
}

void device_close(const Case *c)
{
    for (int i = 0; i < c->args; i++)
        if (c->arg[i].data)
            check(cudaFree(buffer[i]));
}
