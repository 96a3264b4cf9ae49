// Mappings adjoin, share their memory, keep their rights and outlast their handles, also under the checker.
// RUN: %nvcc %s -lcuda -o %t && %t && %heddle check %t
// RUN: not %heddle check %t overrun 2>&1 | FileCheck %s --check-prefix=BEYOND
// RUN: not %heddle check %t unmapped 2>&1 | FileCheck %s --check-prefix=UNMAPPED
// RUN: %t read-only
// RUN: not --crash %t host 2>&1 | FileCheck %s --check-prefix=HOST
// BEYOND: just past the end of a device buffer of 4
// UNMAPPED: after it was freed
// HOST: host code reads byte 0 of device allocation
#include "Inputs/expect.h"

#include <cuda.h>
#include <unistd.h>

__global__ void put(int *to, size_t index, int value) { to[index] = value; }

// Were the two taken for different allocations, the second load would be left out.
__global__ void reread(int *a, int *b)
{
    a[1] = a[0];
    b[0] = 5;
    a[2] = a[0];
}

static CUmemAllocationProp properties = {CU_MEM_ALLOCATION_TYPE_PINNED, CU_MEM_HANDLE_TYPE_NONE, {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
static size_t piece;
static CUdeviceptr start;

static CUresult permit(CUdeviceptr at, size_t bytes, CUmemAccess_flags flags = CU_MEM_ACCESS_FLAGS_PROT_READWRITE)
{
    CUmemAccessDesc access = {properties.location, flags};
    return cuMemSetAccess(at, bytes, &access, 1);
}

static int read(CUdeviceptr at)
{
    int value = -1;
    OK(cuMemcpyDtoH(&value, at, sizeof value));
    return value;
}

static void map_two()
{
    OK(cuMemGetAllocationGranularity(&piece, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
    OK(cuMemAddressReserve(&start, 4 * piece, 8 * piece, 0, 0));
    EXPECT(start % (8 * piece) == 0);
    for (CUdeviceptr at : {start + piece, start}) {
        CUmemGenericAllocationHandle handle;
        OK(cuMemCreate(&handle, piece, &properties, 0));
        OK(cuMemMap(at, piece, 0, handle, 0));
        GIVES(cuMemMap(at, piece, 0, handle, 0), CUDA_ERROR_INVALID_VALUE);
        OK(cuMemRelease(handle));
    }
    OK(permit(start, 2 * piece));
}

static void test_seam()
{
    put<<<1, 1>>>((int *)start, piece / sizeof(int), 7);
    EXPECT(read(start + piece) == 7);
    OK(cuMemsetD8(start + piece - 2, 1, 4));
    EXPECT(read(start + piece - 2) == 0x01010101);
    GIVES(permit(start, 3 * piece), CUDA_ERROR_INVALID_VALUE);
    GIVES(cuMemAddressFree(start, 4 * piece), CUDA_ERROR_INVALID_VALUE);
}

static void test_aliases()
{
    CUmemGenericAllocationHandle handle;
    OK(cuMemRetainAllocationHandle(&handle, (void *)(start + 8)));
    OK(cuMemMap(start + 3 * piece, piece, 0, handle, 0));
    OK(cuMemRelease(handle));
    OK(permit(start + 3 * piece, piece));
    OK(cuMemsetD32(start, 4, 1));
    reread<<<1, 1>>>((int *)start, (int *)(start + 3 * piece));
    EXPECT(read(start + 4) == 4 && read(start + 8) == 5);
    OK(cuMemUnmap(start + 3 * piece, piece));
    EXPECT(read(start) == 5);
}

static void test_files()
{
    CUmemGenericAllocationHandle made, imported;
    int file;
    properties.requestedHandleTypes = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
    OK(cuMemCreate(&made, piece, &properties, 0));
    OK(cuMemExportToShareableHandle(&file, made, properties.requestedHandleTypes, 0));
    OK(cuMemImportFromShareableHandle(&imported, (void *)(intptr_t)file, properties.requestedHandleTypes));
    close(file);
    OK(cuMemMap(start + 2 * piece, piece, 0, made, 0));
    OK(cuMemMap(start + 3 * piece, piece, 0, imported, 0));
    OK(permit(start + 2 * piece, 2 * piece));
    OK(cuMemsetD32(start + 2 * piece, 9, 1));
    EXPECT(read(start + 3 * piece) == 9);
    OK(cuMemRelease(made));
    OK(cuMemRelease(imported));
    EXPECT(cuMemImportFromShareableHandle(&imported, (void *)1, properties.requestedHandleTypes) != CUDA_SUCCESS);
}

static int misbehave(const std::string &how)
{
    if (how == "host")
        return *(volatile int *)start;
    if (how == "unmapped")
        OK(cuMemUnmap(start, piece));
    if (how == "read-only") {
        OK(permit(start, piece, CU_MEM_ACCESS_FLAGS_PROT_READ));
        read(start);
        EXPECT(cuMemsetD8(start, 0, 1) != CUDA_SUCCESS);
    }
    put<<<1, 1>>>((int *)start, how == "overrun" ? 2 * piece / sizeof(int) : 0, 1);
    GIVES(cuCtxSynchronize(), CUDA_ERROR_ILLEGAL_ADDRESS);
    return finish();
}

int main(int count, char **arguments)
{
    OK(cudaSetDevice(0));
    map_two();
    if (count > 1)
        return misbehave(arguments[1]);
    test_seam();
    test_aliases();
    test_files();
    OK(cudaDeviceReset());
    OK(cudaSetDevice(0));
    EXPECT(read(start) == 5);
    OK(cuMemUnmap(start, 4 * piece));
    OK(cuMemAddressFree(start, 4 * piece));
    return finish();
}
