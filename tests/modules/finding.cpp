// A program that opens the driver by name gets Heddle's only if there is no other. Each form of a call that
// cuGetProcAddress gives is the one that its symbol names.
// RUN: rm -rf %t && mkdir -p %t && cd %t && %nvcc %s -o finding
// RUN: echo 'int cuInit(unsigned flags) { return 77; }' | cc -shared -x c - -o libcuda.so.1
// RUN: (LD_LIBRARY_PATH=%t ./finding || test $? = 77)
// RUN: LD_LIBRARY_PATH=%home/stand-ins ./finding
// RUN: ldconfig=$(PATH=/sbin:$PATH ldconfig -p) && [[ $ldconfig == *libcuda.so.1* ]] || ./finding
#include "../runtime/Inputs/check.h"

#include <cudaTypedefs.h>
#include <dlfcn.h>
#include <initializer_list>

static void *library;

static void *find(const char *name, int version, cuuint64_t flags = 0,
                  CUdriverProcAddressQueryResult expected = CU_GET_PROC_ADDRESS_SUCCESS)
{
    void *function = &function;
    CUdriverProcAddressQueryResult outcome;
    auto get = (PFN_cuGetProcAddress_v12000)dlsym(library, "cuGetProcAddress_v2");
    EQUAL(get(name, &function, version, flags, &outcome), CUDA_SUCCESS);
    EQUAL(outcome, expected);
    EQUAL(function != nullptr, expected == CU_GET_PROC_ADDRESS_SUCCESS);
    return function;
}

int main()
{
    library = dlopen("libcuda.so.1", RTLD_NOW);
    if (CUresult result = ((PFN_cuInit_v2000)dlsym(library, "cuInit"))(0))
        return result;
    EQUAL(dlopen("libcurl-that-is-not.so", RTLD_NOW) == nullptr, true);
    for (const char *symbol : {"cuMemAlloc_v2", "cuMemcpyHtoD_v2_ptds", "cuLaunchKernel_ptsz", "cuCtxCreate_v3"})
        EQUAL(dlsym(library, symbol) != nullptr, true);
    EQUAL(dlsym(library, "cuMemAlloc") == nullptr, true); // its sizes had 32 bits

    find("cuMemAlloc_v2", 13000, 0, CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
    find("cuMemAllocAsync", 11010, 0, CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT);
    const cuuint64_t per_thread = CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM;
    EQUAL(find("cuLaunchKernel", 13000) != find("cuLaunchKernel", 13000, per_thread), true);
    EQUAL(find("cuInit", 13000) == find("cuInit", 13000, per_thread), true);

    CUcontext old, recent;
    CUdevice device = -1;
    EQUAL(((PFN_cuCtxCreate_v3020)find("cuCtxCreate", 11030))(&old, 0, 0), CUDA_SUCCESS);
    EQUAL(((PFN_cuCtxCreate_v11040)find("cuCtxCreate", 12040))(&recent, nullptr, 0, 0, 0), CUDA_SUCCESS);
    EQUAL(((PFN_cuCtxGetDevice_v13000)find("cuCtxGetDevice", 13000))(&device, old), CUDA_SUCCESS);
    EQUAL(device, 0);
    auto synchronise = (PFN_cuCtxSynchronize_v13000)find("cuCtxSynchronize", 13000);
    EQUAL(synchronise(old), CUDA_SUCCESS);
    EQUAL(((PFN_cuCtxDestroy_v2000)dlsym(library, "cuCtxDestroy"))(old), CUDA_SUCCESS);
    EQUAL(synchronise(old), CUDA_ERROR_INVALID_CONTEXT);
    EQUAL(synchronise(nullptr), CUDA_SUCCESS);
    return finish();
}
