// The driver API, in a program that the system's compiler builds: contexts, modules, launches and memory.
// RUN: %nvcc -fatbin %S/Inputs/kernels.cu -o %t.fatbin && %nvcc -ptx %S/Inputs/kernels.cu -o %t.ptx
// RUN: g++ -I%home/cuda/include %s -L%home/cuda/lib64 -lcuda -lcudart -Wl,-rpath,%home/cuda/lib64 -o %t
// RUN: env HEDDLE_CPU_DEVICES=2 %t %t.fatbin %t.ptx 2>&1 | FileCheck %s
// RUN: sed -E -f %S/../../sdk/rename.sed %s >%t.musa.cpp && %mcc %t.musa.cpp -I%S -lmusa -o %t.musa
// RUN: %t.musa %t.fatbin %t.ptx 2>&1 | FileCheck %s
// CHECK: uModuleLoadData: this PTX was changed since Heddle made it
// CHECK: uModuleLoadData: this device code was not made by Heddle
// CHECK: all passed
#include "Inputs/expect.h"

#include <cstdlib>
#include <cuda.h>
#include <fstream>
#include <sstream>
#include <thread>

static std::string contents(const char *path)
{
    std::ostringstream text;
    text << std::ifstream(path).rdbuf();
    return text.str();
}

static void sample(CUmodule module)
{
    unsigned char texels[2][2][2] = {{{0, 0}, {0, 0}}, {{0, 0}, {0, 255}}};
    CUDA_ARRAY_DESCRIPTOR about = {3, 2, CU_AD_FORMAT_UNSIGNED_INT8, 2};
    CUDA_RESOURCE_DESC resource = {};
    CUDA_TEXTURE_DESC how = {};
    CUDA_MEMCPY2D rows = {};
    CUtexObject texture;
    CUfunction kernel;
    float *out;
    OK(cuArrayCreate(&resource.res.array.hArray, &about));
    rows.srcMemoryType = CU_MEMORYTYPE_HOST, rows.srcHost = texels, rows.srcPitch = rows.WidthInBytes = 4, rows.Height = 2;
    rows.dstMemoryType = CU_MEMORYTYPE_ARRAY, rows.dstArray = resource.res.array.hArray, rows.dstXInBytes = 2;
    OK(cuMemcpy2D(&rows));

    // Columns count bytes at both ends, and only the array's must fall between texels.
    unsigned char back[8] = {};
    CUDA_MEMCPY2D one = {};
    one.srcMemoryType = CU_MEMORYTYPE_ARRAY, one.srcArray = rows.dstArray, one.srcXInBytes = 4, one.srcY = 1;
    one.dstMemoryType = CU_MEMORYTYPE_HOST, one.dstHost = back, one.dstXInBytes = 1, one.dstPitch = 8;
    one.WidthInBytes = 2, one.Height = 1;
    OK(cuMemcpy2D(&one));
    EXPECT(back[2] == 255 && back[3] == 0);
    one.srcXInBytes = 3;
    if (!getenv("CHECKED")) // the checker reports it
        GIVES(cuMemcpy2D(&one), CUDA_ERROR_INVALID_VALUE);

    OK(cuTexObjectCreate(&texture, &resource, &how, nullptr));
    OK(cuMemAllocHost((void **)&out, sizeof *out));
    OK(cuModuleGetFunction(&kernel, module, "sample"));
    void *arguments[] = {&texture, &out};
    OK(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
    OK(cuCtxSynchronize());
    EXPECT(*out == 1);
    OK(cuMemFreeHost(out));
    OK(cuTexObjectDestroy(texture));
    OK(cuArrayDestroy(rows.dstArray));
}

static void use(CUmodule module)
{
    CUfunction scale;
    CUdeviceptr values, factor, calls;
    size_t bytes = 0;
    int count = 100, host[100], one = 1, number = 0, blocks = 0;
    char offset = 1;
    GIVES(cuModuleGetFunction(&scale, module, "absent"), CUDA_ERROR_NOT_FOUND);
    OK(cuModuleGetFunction(&scale, module, "scale"));
    OK(cuModuleGetGlobal(&factor, &bytes, module, "extra"));
    OK(cuMemcpyDtoH(&number, factor, sizeof number));
    EXPECT(number == 5);
    OK(cuMemsetD32(factor, 0, 1));
    OK(cuModuleGetGlobal(&calls, nullptr, module, "calls"));
    OK(cuMemAlloc(&values, sizeof host));
    OK(cuMemsetD32(values, 0x01000203, count));
    void *arguments[] = {&offset, &values, &count};
    OK(cuLaunchKernel(scale, 2, 1, 1, 64, 1, 1, 0, nullptr, arguments, nullptr));
    GIVES(cuLaunchKernel(scale, 2, 1, 1, 2000, 1, 1, 0, nullptr, arguments, nullptr), CUDA_ERROR_INVALID_VALUE);

    struct {
        char offset;
        CUdeviceptr values;
        int count;
    } packed = {2, values, 50};
    size_t size = sizeof packed;
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
    CUstream stream;
    OK(cuStreamCreate(&stream, CU_STREAM_DEFAULT));
    OK(cuMemcpyHtoD(factor, &one, sizeof one));
    if (!getenv("CHECKED")) // a card does not take the padding at the end
        GIVES(cuLaunchKernel(scale, 2, 1, 1, 64, 1, 1, 0, stream, nullptr, extra), CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
    size = offsetof(decltype(packed), count) + sizeof packed.count;
    OK(cuLaunchKernel(scale, 2, 1, 1, 64, 1, 1, 0, stream, nullptr, extra));
    OK(cuMemsetD16Async(values, 0x0102, 2, stream));
    OK(cuStreamDestroy(stream));
    OK(cuMemcpyDtoH(host, values, sizeof host));
    OK(cuMemcpyDtoH(&number, calls, sizeof number));
    EXPECT(bytes == 4 && number == 2 && host[0] == 0x01020102 && host[49] == 0x02000407 * 3 + 2 && host[99] == 0x02000407);

    CUDA_MEMCPY2D rows = {};
    rows.srcMemoryType = CU_MEMORYTYPE_DEVICE, rows.srcDevice = values, rows.srcPitch = 40, rows.srcY = 4, rows.srcXInBytes = 36;
    rows.dstMemoryType = CU_MEMORYTYPE_HOST, rows.dstHost = host, rows.WidthInBytes = rows.dstPitch = 4, rows.Height = 2;
    OK(cuMemcpy2D(&rows));
    EXPECT(host[0] == host[49] && host[1] == host[99]);

    OK(cuOccupancyMaxPotentialBlockSize(&blocks, &number, scale, nullptr, 0, 600));
    EXPECT(number == 512 && blocks >= 4);
    OK(cuFuncGetAttribute(&number, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, scale));
    EXPECT(number == 1024);
    OK(cuMemGetAddressRange(&factor, &bytes, values + 7));
    OK(cuPointerGetAttribute(&number, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, values));
    EXPECT(factor == values && bytes == sizeof host && number == CU_MEMORYTYPE_DEVICE);
    OK(cuMemFree(values));
    OK(cuModuleUnload(module));
    GIVES(cuModuleGetFunction(&scale, module, "scale"), CUDA_ERROR_INVALID_HANDLE);
}

static void contexts(CUcontext first, CUdevice last)
{
    CUcontext second, found;
    CUdevice device;
    OK(cuCtxCreate(&second, CU_CTX_SCHED_AUTO, last));
    OK(cuCtxGetDevice(&device));
    OK(cuCtxPopCurrent(&found));
    EXPECT(device == last && found == second);
    std::thread([&] {
        GIVES(cuCtxSynchronize(), CUDA_ERROR_INVALID_CONTEXT);
        OK(cuCtxPushCurrent(second));
        OK(cuCtxSynchronize());
        OK(cuCtxDestroy(second));
        OK(cudaFree(nullptr));
        OK(cuCtxGetCurrent(&found));
        OK(cuCtxGetDevice(&device));
        OK(cuDevicePrimaryCtxRetain(&second, device));
        EXPECT(found == second);
    }).join();
    OK(cuCtxGetCurrent(&found));
    OK(cuCtxGetDevice(&device));
    EXPECT(found == first && device == 0);
}

int main(int, char **argv)
{
    int count, value;
    const char *name;
    CUcontext context;
    CUmodule module;
    OK(cuInit(0));
    OK(cuDeviceGetCount(&count));
    GIVES(cuDeviceGet(&value, count), CUDA_ERROR_INVALID_DEVICE);
    OK(cuDeviceGetAttribute(&value, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0));
    OK(cuGetErrorName(CUDA_ERROR_OUT_OF_MEMORY, &name));
    EXPECT(value == 1024 && name == std::string("CUDA_ERROR_OUT_OF_MEMORY"));
    GIVES(cuModuleLoad(&module, argv[1]), CUDA_ERROR_INVALID_CONTEXT);
    OK(cuCtxCreate(&context, nullptr, 0, 0));
    contexts(context, count - 1);

    std::string ptx = contents(argv[2]), changed = ptx;
    OK(cuModuleLoad(&module, argv[1]));
    sample(module);
    use(module);
    OK(cuModuleLoadData(&module, ("_" + contents(argv[1])).c_str() + 1));
    use(module);
    GIVES(cuModuleLoad(&module, "absent.ptx"), CUDA_ERROR_FILE_NOT_FOUND);
    GIVES(cuModuleLoadData(&module, changed.replace(changed.find("ret;"), 3, "exit").c_str()), CUDA_ERROR_INVALID_PTX);
    GIVES(cuModuleLoadData(&module, "\177ELF"), CUDA_ERROR_INVALID_IMAGE);

    char log[8] = "stale";
    CUjit_option options[] = {CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)sizeof log}, *linked;
    CUlinkState link;
    OK(cuLinkCreate(2, options, values, &link));
    OK(cuLinkAddData(link, CU_JIT_INPUT_PTX, &ptx[0], ptx.size() + 1, "", 0, nullptr, nullptr));
    OK(cuLinkComplete(link, &linked, nullptr));
    OK(cuModuleLoadData(&module, linked));
    OK(cuLinkDestroy(link));
    use(module);
    EXPECT(!*log && cudaGetLastError() == cudaSuccess);
    OK(cuModuleLoad(&module, argv[1]));
    OK(cuCtxDestroy(context));
    if (!getenv("CHECKED"))
        GIVES(cuModuleUnload(module), CUDA_ERROR_INVALID_HANDLE);
    return finish();
}
