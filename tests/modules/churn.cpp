// Modules and libraries come and go on several threads, thousands of times, and the process does not grow.
// RUN: for n in 0 1 2; do %nvcc -fatbin -DNUMBER=$n %S/Inputs/numbered.cu -o %t.$n || exit; done
// RUN: %nvcc -x c++ %s -lcuda -o %t && env GLIBC_TUNABLES=glibc.malloc.tcache_count=0 %t %t.0 %t.1 %t.2

// The library can be loaded late, when others have taken most of the static thread-local storage.
// RUN: test $(($(llvm-readelf -lW %home/libheddle.so.1 | awk '$1 == "TLS" { print $6 }'))) -le 288
#include "Inputs/expect.h"

#include <algorithm>
#include <cuda.h>
#include <filesystem>
#include <fstream>
#include <malloc.h>
#include <sstream>
#include <thread>
#include <vector>
#define XXH_INLINE_ALL
#include <xxhash.h>
extern "C" {
#include "../../src/common/image.h"
}

extern "C" __attribute__((weak)) size_t __sanitizer_get_current_allocated_bytes();

const int THREADS = 4;
static std::vector<std::string> images;
static CUcontext context;

static std::string contents(const char *path)
{
    std::stringstream text;
    text << std::ifstream(path).rdbuf();
    return text.str();
}

// No two modules are the same: each has its own value in place of the mark.
static void use_once(int serial, CUstream stream, int *result)
{
    std::string code = images[serial % images.size()];
    code.replace(code.find("MARK"), sizeof serial, (char *)&serial, sizeof serial);
    image_header *header = (image_header *)code.data();
    XXH128_hash_t hash = XXH3_128bits(header + 1, header->size - sizeof *header);
    header->hash[0] = hash.low64, header->hash[1] = hash.high64;
    CUmodule module;
    CUlibrary library = nullptr;
    CUfunction function;
    if (serial / THREADS % 2) {
        OK(cuLibraryLoadData(&library, code.data(), nullptr, nullptr, 0, nullptr, nullptr, 0));
        OK(cuLibraryGetModule(&module, library));
    } else {
        OK(cuModuleLoadData(&module, code.data()));
    }
    OK(cuModuleGetFunction(&function, module, "tell"));
    void *arguments[] = {&result};
    OK(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream, arguments, nullptr));
    OK(library ? cuLibraryUnload(library) : cuModuleUnload(module));
    OK(cuStreamSynchronize(stream));
    EXPECT(*result == serial * (int)(serial % images.size() + 2));
}

static void churn(int first, int end, int step)
{
    CUstream stream;
    int *result;
    OK(cuCtxPushCurrent(context));
    OK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    OK(cuMemAllocHost((void **)&result, sizeof *result));
    for (int serial = first; serial < end; serial += step)
        use_once(serial, stream, result);
    OK(cuMemFreeHost(result));
    OK(cuStreamDestroy(stream));
}

struct Size {
    long heap, mappings, kernels, files;
};

// An unloaded kernel's code goes when the next is loaded, so one thread has the last word.
static Size size_after(int count)
{
    std::vector<std::thread> threads;
    for (int i = 0; i < THREADS; i++)
        threads.emplace_back(churn, i, count, THREADS);
    for (std::thread &thread : threads)
        thread.join();
    churn(0, 2, 1);
    auto sanitizer = __sanitizer_get_current_allocated_bytes;
    Size size = {long(sanitizer ? sanitizer() : mallinfo2().uordblks)};
    std::ifstream maps("/proc/self/maps");
    for (std::string line; getline(maps, line); size.mappings++)
        size.kernels += line.find("/kernels/") != line.npos;
    size.files = std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
    printf("%ld bytes, %ld mappings, %ld of kernels, %ld files\n", size.heap, size.mappings, size.kernels, size.files);
    return size;
}

int main(int count, char **arguments)
{
    std::transform(arguments + 1, arguments + count, std::back_inserter(images), contents);
    OK(cuInit(0));
    OK(cuDevicePrimaryCtxRetain(&context, 0));
    Size before = size_after(200), after = size_after(2000);
    // Workers and the allocator's arenas start when they are first needed.
    EXPECT(after.heap - before.heap < 2000 * 16);
    EXPECT(after.mappings - before.mappings < 100 + 20 * (long)std::thread::hardware_concurrency());
    EXPECT(after.kernels == before.kernels && after.files == before.files);
    return finish();
}
