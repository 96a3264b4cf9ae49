// The small calls of the driver API, and libraries in the runtime API.
// RUN: %nvcc -fatbin %S/Inputs/kernels.cu -o %t.fatbin
// RUN: %nvcc %s -lcuda -o %t && %t %t.fatbin && env HEDDLE_THREADS=1 %t %t.fatbin
#include "Inputs/expect.h"

#include <cstring>
#include <cuda.h>
#include <cudaTypedefs.h>

__global__ void add(int *cell, int amount) { *cell += amount; }

static CUcontext context;
static CUstream stream;
static CUdeviceptr memory;

static void test_contexts()
{
    unsigned flags, version;
    int is_active;
    unsigned long long id, other_id;
    CUcontext other;
    OK(cuDevicePrimaryCtxGetState(0, &flags, &is_active));
    EXPECT(!is_active && flags == 0);
    OK(cuDevicePrimaryCtxRetain(&context, 0));
    OK(cuDevicePrimaryCtxGetState(0, &flags, &is_active));
    EXPECT(is_active);
    GIVES(cuCtxGetId(nullptr, &id), CUDA_ERROR_INVALID_CONTEXT);
    for (auto *each : {&id, &other_id}) {
        OK(cuCtxCreate(&other, nullptr, 0, 0));
        OK(cuCtxGetId(nullptr, each));
        OK(cuCtxDestroy(other));
    }
    EXPECT(id != other_id);
    OK(cuCtxSetCurrent(context));
    OK(cuCtxGetApiVersion(context, &version));
    EXPECT(version == 3020);
    OK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    OK(cuStreamGetCtx(stream, &other));
    EXPECT(other == context);
}

// The bytes that the call leaves alone stay all ones.
static unsigned long long attribute(CUpointer_attribute which, CUdeviceptr address)
{
    unsigned long long value = ~0ULL;
    void *place = &value;
    OK(cuPointerGetAttributes(1, &which, &place, address));
    return value;
}

static void test_pointers()
{
    const unsigned long long REST = ~0ULL << 32;
    CUdeviceptr managed, unknown = (CUdeviceptr)&managed;
    OK(cuMemAlloc(&memory, 4096));
    OK(cuMemAllocManaged(&managed, 4096, CU_MEM_ATTACH_GLOBAL));
    EXPECT(attribute(CU_POINTER_ATTRIBUTE_CONTEXT, memory) == (size_t)context);
    EXPECT(attribute(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, memory) == (REST | CU_MEMORYTYPE_DEVICE));
    EXPECT(attribute(CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, memory + 9) == memory);
    EXPECT(attribute(CU_POINTER_ATTRIBUTE_HOST_POINTER, memory) == 0);
    EXPECT(attribute(CU_POINTER_ATTRIBUTE_IS_MANAGED, managed) == (REST | 1));
    EXPECT(attribute(CU_POINTER_ATTRIBUTE_BUFFER_ID, managed) != attribute(CU_POINTER_ATTRIBUTE_BUFFER_ID, memory));
    EXPECT(attribute(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, unknown) == REST);
    EXPECT((int)attribute(CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, unknown) == CU_DEVICE_INVALID);
    unsigned one = 1;
    OK(cuPointerSetAttribute(&one, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, memory));
    EXPECT((unsigned char)attribute(CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, memory) == 1);

    int place;
    CUmemLocation device = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
    OK(cuMemAdvise(managed, 4096, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, device));
    OK(cuMemPrefetchAsync(managed, 4096, device, 0, stream));
    OK(cuMemRangeGetAttribute(&place, sizeof place, CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION, managed, 4096));
    EXPECT(place == 0);
    OK(cuStreamSynchronize(stream));
    OK(cuMemFree(managed));
}

static void test_copies()
{
    unsigned short back[8], wanted[8] = {7, 7, 0, 0, 7, 7, 0, 0};
    OK(cuMemsetD8(memory, 0, 16));
    OK(cuMemsetD2D16(memory, 8, 7, 2, 2));
    CUarray array;
    CUDA_ARRAY_DESCRIPTOR about = {16, 0, CU_AD_FORMAT_HALF, 1}, told;
    OK(cuArrayCreate(&array, &about));
    OK(cuArrayGetDescriptor(&told, array));
    EXPECT(memcmp(&about, &told, sizeof told) == 0);
    OK(cuMemcpyDtoA(array, 4, memory, 16));
    OK(cuMemcpyAtoH(back, array, 4, 16));
    EXPECT(memcmp(back, wanted, sizeof back) == 0);
    GIVES(cuMemcpyAtoH(back, array, 30, 4), CUDA_ERROR_INVALID_VALUE);
    OK(cuArrayDestroy(array));

    CUmipmappedArray mipmap;
    CUDA_ARRAY3D_DESCRIPTOR whole = {16, 8, 0, CU_AD_FORMAT_SIGNED_INT8, 2, 0};
    OK(cuMipmappedArrayCreate(&mipmap, &whole, 3));
    OK(cuMipmappedArrayGetLevel(&array, mipmap, 2));
    OK(cuArray3DGetDescriptor(&whole, array));
    EXPECT(whole.Width == 4 && whole.Height == 2 && whole.Format == CU_AD_FORMAT_SIGNED_INT8);
    CUDA_RESOURCE_DESC resource = {CU_RESOURCE_TYPE_MIPMAPPED_ARRAY}, seen;
    resource.res.mipmap.hMipmappedArray = mipmap;
    CUDA_TEXTURE_DESC how = {};
    how.flags = CU_TRSF_NORMALIZED_COORDINATES, how.maxMipmapLevelClamp = 2;
    CUtexObject texture;
    OK(cuTexObjectCreate(&texture, &resource, &how, nullptr));
    OK(cuTexObjectGetResourceDesc(&seen, texture));
    OK(cuTexObjectGetTextureDesc(&(how = {}), texture));
    EXPECT(seen.res.mipmap.hMipmappedArray == mipmap && how.flags == CU_TRSF_NORMALIZED_COORDINATES);
    EXPECT(how.maxMipmapLevelClamp == 2);
    OK(cuTexObjectDestroy(texture));
    OK(cuMipmappedArrayDestroy(mipmap));
}

static void test_values()
{
    CUstream other;
    int *cell = (int *)(memory + 16), result;
    OK(cuStreamCreate(&other, CU_STREAM_NON_BLOCKING));
    OK(cuMemsetD8(memory, 0, 32));
    add<<<1, 1>>>(cell, 1);
    OK(cuCtxSynchronize());
    OK(cuStreamWaitValue64(stream, memory, 1ULL << 40, CU_STREAM_WAIT_VALUE_GEQ));
    add<<<1, 1, 0, stream>>>(cell, 2);
    OK(cuStreamWriteValue32(other, memory, 5, 0));
    OK(cuStreamSynchronize(other));
    GIVES(cuStreamQuery(stream), CUDA_ERROR_NOT_READY);
    OK(cuStreamWriteValue32(other, (CUdeviceptr)cell, 40, 0));
    OK(cuStreamWriteValue64(other, memory, 3ULL << 40, 0));
    OK(cuMemcpyDtoHAsync(&result, (CUdeviceptr)cell, 4, stream));
    OK(cuStreamSynchronize(stream));
    EXPECT(result == 42);
    GIVES(cuStreamWaitValue32(stream, memory + 1, 0, 0), CUDA_ERROR_INVALID_VALUE);
}

static void test_libraries(const char *path)
{
    cudaLibrary_t library, owner;
    cudaKernel_t kernel, all[2];
    unsigned count;
    void *calls;
    OK(cudaLibraryLoadFromFile(&library, path, nullptr, nullptr, 0, nullptr, nullptr, 0));
    OK(cudaLibraryGetKernelCount(&count, library));
    OK(cuLibraryEnumerateKernels(all, 2, library));
    OK(cudaLibraryGetKernel(&kernel, library, "scale"));
    OK(cuKernelGetLibrary(&owner, kernel));
    EXPECT(count == 2 && (all[0] == kernel) != (all[1] == kernel) && owner == library);
    OK(cudaLibraryGetManaged(&calls, nullptr, library, "calls"));
    GIVES(cuLibraryGetManaged((CUdeviceptr *)&count, nullptr, library, "factor"), CUDA_ERROR_NOT_FOUND);
    char offset = 0;
    void *arguments[] = {&offset, &memory, &count};
    OK(cudaLaunchKernel((const void *)kernel, 1, 1, arguments, 0, stream));
    OK(cudaDeviceSynchronize());
    EXPECT(*(int *)calls == 1);
    OK(cudaLibraryUnload(library));

    CUmodule module, found;
    CUfunction function;
    OK(cuModuleLoad(&module, path));
    OK(cuModuleEnumerateFunctions(&function, 1, module));
    OK(cuFuncLoad(function));
    OK(cuFuncGetModule(&found, function));
    EXPECT(found == module);
    OK(cuModuleUnload(module));

    char log[200] = "";
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)sizeof log};
    const char *bad = ".version 8.0\n.target sm_80\n.address_size 64\n.entry k() { nonsense; }";
    GIVES(cuLibraryLoadData(&library, bad, options, values, 2, nullptr, nullptr, 0), CUDA_ERROR_INVALID_PTX);
    EXPECT(strstr(log, "nonsense"));
}

static void test_own_kernels()
{
    cudaKernel_t kernel;
    cudaFunction_t function;
    const char *name = "";
    OK(cudaGetKernel(&kernel, add));
    OK(cuKernelGetName(&name, kernel));
    EXPECT(strstr(name, "add"));
    OK(cuKernelSetAttribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 60000, kernel, 0));
    OK(cudaGetFuncBySymbol(&function, (const void *)add));
    PFN_cuLaunchKernel_v4000 launch;
    cudaDriverEntryPointQueryResult outcome;
    OK(cudaGetDriverEntryPointByVersion("cuLaunchKernel", (void **)&launch, 12000, cudaEnableDefault, &outcome));
    int amount = 6, result;
    void *arguments[] = {&memory, &amount};
    OK(cuMemsetD32(memory, 1, 1));
    OK(launch(function, 1, 1, 1, 1, 1, 1, 60000, nullptr, arguments, nullptr));
    OK(cuMemcpyDtoH(&result, memory, 4));
    EXPECT(result == 7);
    OK(cudaGetDriverEntryPointByVersion("cuNothing", (void **)&launch, 12000, cudaEnableDefault, &outcome));
    EXPECT(!launch && outcome == cudaDriverEntryPointSymbolNotFound);
}

int main(int, char **arguments)
{
    OK(cuInit(0));
    test_contexts();
    test_pointers();
    test_copies();
    test_values();
    test_libraries(arguments[1]);
    test_own_kernels();
    return finish();
}
