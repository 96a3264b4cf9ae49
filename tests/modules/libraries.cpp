// A library belongs to no context, its kernels run in any, and unloading it leaves nothing behind.
// RUN: %nvcc -fatbin %S/Inputs/kernels.cu -o %t.fatbin
// RUN: g++ -I%home/cuda/include %s -L%home/cuda/lib64 -lcuda -lcudart -Wl,-rpath,%home/cuda/lib64 -o %t
// RUN: env HEDDLE_CPU_DEVICES=2 GLIBC_TUNABLES=glibc.malloc.tcache_count=0 %t %t.fatbin 2>&1 | FileCheck %s
// CHECK: cuLibraryLoadData: tables of universal functions and data are not supported
// CHECK: all passed
#include "Inputs/expect.h"

#include <cuda.h>
#include <fstream>
#include <malloc.h>
#include <sstream>

const CUfunction_attribute LIMIT = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
const int MUCH = 60000; // of shared memory: more than a kernel has unasked
static std::string code;
static CUlibrary library;
static CUkernel kernel;
static CUcontext contexts[3]; // the last is of another device
static int *cell;

static CUresult load(CUlibraryOption option = CU_LIBRARY_BINARY_IS_PRESERVED)
{
    void *value = nullptr;
    CUresult result = cuLibraryLoadData(&library, code.data(), nullptr, nullptr, 0, &option, &value, 1);
    return result ? result : cuLibraryGetKernel(&kernel, library, "scale");
}

// Leaves factor + 5 in the cell.
static CUresult submit(unsigned shared_bytes, CUstream stream)
{
    char offset = 0;
    int count = *cell = 1;
    void *arguments[] = {&offset, &cell, &count};
    CUlaunchConfig config = {1, 1, 1, 1, 1, 1, shared_bytes, stream};
    return cuLaunchKernelEx(&config, (CUfunction)kernel, arguments, nullptr);
}

static CUresult launch(unsigned shared_bytes = 0, CUstream stream = nullptr)
{
    CUresult result = submit(shared_bytes, stream);
    return result ? result : cuStreamSynchronize(stream);
}

static CUdeviceptr variable(const char *name)
{
    CUdeviceptr address = 0;
    size_t bytes = 0;
    EXPECT(!cuLibraryGetGlobal(&address, &bytes, library, name) && bytes == sizeof(int));
    return address;
}

static void ask_without_context()
{
    const char *name = "";
    size_t offset, bytes;
    int value;
    CUkernel other;
    CUfunction function;
    EXPECT(!cuKernelGetName(&name, kernel) && name == std::string("scale"));
    EXPECT(!cuKernelGetParamInfo(kernel, 2, &offset, &bytes) && offset == 16 && bytes == 4);
    GIVES(cuKernelGetParamInfo(kernel, 3, &offset, nullptr), CUDA_ERROR_INVALID_VALUE);
    EXPECT(!cuKernelGetAttribute(&value, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel, 1) && value == 1024);
    GIVES(cuKernelGetAttribute(&value, LIMIT, kernel, 2), CUDA_ERROR_INVALID_DEVICE);
    GIVES(cuKernelSetAttribute(CU_FUNC_ATTRIBUTE_NUM_REGS, 1, kernel, 0), CUDA_ERROR_INVALID_VALUE);
    OK(cuKernelSetAttribute(LIMIT, MUCH, kernel, 0));
    OK(cuDevicePrimaryCtxReset(0)); // which the attribute outlives
    GIVES(cuLibraryGetKernel(&other, library, "absent"), CUDA_ERROR_NOT_FOUND);
    GIVES(cuKernelGetFunction(&function, kernel), CUDA_ERROR_INVALID_CONTEXT);
    GIVES(cuLibraryGetGlobal(nullptr, &bytes, library, "factor"), CUDA_ERROR_INVALID_CONTEXT);
}

static void use_in_each_context()
{
    CUstream stream;
    OK(cuCtxSetCurrent(contexts[0]));
    OK(cuStreamCreate(&stream, 0));
    OK(cuMemsetD32(variable("factor"), 10, 1));
    EXPECT(!launch(MUCH) && *cell == 15);
    OK(cuCtxSetCurrent(contexts[2]));
    GIVES(launch(MUCH), CUDA_ERROR_INVALID_VALUE);
    EXPECT(!launch() && *cell == 7);
    OK(cuCtxSetCurrent(contexts[1]));
    EXPECT(!launch(MUCH) && *cell == 7);
    EXPECT(!launch(0, stream) && *cell == 15);
    EXPECT(*(int *)variable("calls") == 4);

    OK(cuCtxDestroy(contexts[0]));
    OK(cuCtxCreate(&contexts[0], 0, 0));
    EXPECT(!launch(MUCH) && *cell == 7);
}

static void use_as_module()
{
    CUmodule module;
    CUfunction function, same;
    CUdeviceptr address;
    size_t offset, bytes;
    int value;
    OK(cuLibraryGetModule(&module, library));
    OK(cuKernelGetFunction(&function, kernel));
    EXPECT(!cuModuleGetFunction(&same, module, "scale") && same == function);
    EXPECT(!cuModuleGetGlobal(&address, nullptr, module, "factor") && address == variable("factor"));
    EXPECT(!cuFuncGetParamInfo(function, 1, &offset, &bytes) && offset == 8 && bytes == 8);
    GIVES(cuModuleUnload(module), CUDA_ERROR_NOT_PERMITTED);

    EXPECT(!cuFuncGetAttribute(&value, LIMIT, function) && value == MUCH);
    OK(cuFuncSetAttribute(function, LIMIT, 100));
    OK(cuKernelSetAttribute(LIMIT, MUCH + 1, kernel, 0));
    EXPECT(!cuFuncGetAttribute(&value, LIMIT, function) && value == 100);
    EXPECT(!cuKernelGetAttribute(&value, LIMIT, kernel, 0) && value == MUCH + 1);
}

// Unloading waits for the graph's launch, and the next one fails.
static void unload_under_graph()
{
    CUstream stream;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    OK(load());
    OK(cuStreamCreate(&stream, 0));
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(submit(0, stream));
    OK(cudaStreamEndCapture(stream, &graph));
    OK(cudaGraphInstantiate(&executable, graph, 0));
    OK(cudaGraphLaunch(executable, stream));
    EXPECT(!cuLibraryUnload(library) && *cell == 7);
    GIVES(cudaGraphLaunch(executable, stream), cudaErrorInvalidResourceHandle);
    OK(cudaGraphExecDestroy(executable));
    OK(cudaGraphDestroy(graph));
    OK(cuCtxSynchronize());
}

static size_t heap_after(int rounds)
{
    for (int i = 0; i < rounds; i++) {
        OK(load());
        for (CUcontext context : contexts) {
            OK(cuCtxSetCurrent(context));
            OK(i % 100 ? cuMemsetD32(variable("factor"), 0, 1) : launch());
        }
        OK(cuLibraryUnload(library));
    }
    return mallinfo2().uordblks;
}

int main(int, char **argv)
{
    std::ostringstream file;
    file << std::ifstream(argv[1]).rdbuf();
    code = file.str();
    GIVES(load(), CUDA_ERROR_NOT_INITIALIZED);
    OK(cuInit(0));
    GIVES(load(CU_LIBRARY_HOST_UNIVERSAL_FUNCTION_AND_DATA_TABLE), CUDA_ERROR_NOT_SUPPORTED);
    GIVES(load(CU_LIBRARY_NUM_OPTIONS), CUDA_ERROR_INVALID_VALUE);
    OK(cuLibraryLoadFromFile(&library, argv[1], nullptr, nullptr, 0, nullptr, nullptr, 0));
    OK(cuLibraryGetKernel(&kernel, library, "scale"));
    ask_without_context();
    for (int i = 0; i < 3; i++)
        OK(cuCtxCreate(&contexts[i], 0, i / 2));
    OK(cuMemHostAlloc((void **)&cell, sizeof *cell, CU_MEMHOSTALLOC_PORTABLE));
    use_in_each_context();
    use_as_module();

    OK(cuLibraryUnload(library));
    GIVES(launch(), CUDA_ERROR_INVALID_HANDLE);
    GIVES(cuLibraryGetKernel(&kernel, library, "scale"), CUDA_ERROR_INVALID_HANDLE);
    GIVES(cuLibraryUnload(library), CUDA_ERROR_INVALID_VALUE);
    unload_under_graph();

    // The smallest block that a round could lose has 32 bytes.
    const int ROUNDS = 2000;
    size_t before = heap_after(200);
    EXPECT(heap_after(ROUNDS) < before + 16 * ROUNDS);
    OK(cuMemFreeHost(cell));
    return finish();
}
