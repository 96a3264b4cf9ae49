// The runtime as a guest in a process: its threads, its memory, and what happens at fork, dlclose and exit.
// TSan keeps a library's exit handlers after dlclose, and then calls them.
// UNSUPPORTED: thread-sanitizer
// RUN: %nvcc %s -o %t -ldl && %nvcc -DPLUGIN -shared -Xcompiler -fPIC %s -o %t.so
// RUN: %nvcc -DPLUGIN -DMANAGED -shared -Xcompiler -fPIC %s -o %t.managed.so
// RUN: env HEDDLE_THREADS=3 timeout 60 %t %t.so %t.managed.so | FileCheck %s
// CHECK: leaving with a kernel running
// CHECK-NEXT: a destructor's kernel gave 6
#include "Inputs/check.h"

#ifdef MANAGED
__managed__ int calls = 5;
__global__ void count(int *out)
{
    bool is_endless = *out < 0;
    for (long long start = clock64(); is_endless || clock64() - start < 20000000;)
        *(volatile int *)out = 0;
    *out = ++calls;
}
extern "C" void run(int *out, cudaStream_t stream) { count<<<1, 1, 0, stream>>>(out); }
#elif defined(PLUGIN)
__device__ int calls = 5;
__device__ char table[16 << 20];
__global__ void count(int *out) { *out = ++calls + table[*out & 1]++; }
extern "C" void run(int *out, cudaStream_t stream) { count<<<1, 1, 0, stream>>>(out); }
#else
#include <dlfcn.h>
#include <filesystem>
#include <fstream>
#include <sys/wait.h>
#include <unistd.h>

__global__ void rotate(int *p)
{
    int t = blockIdx.x * blockDim.x + threadIdx.x, next = p[t ^ 1];
    __syncthreads();
    p[t] = next + 1;
}
__global__ void forever(volatile int *flag) { while (!*flag) {} }

static long status_field(const std::string &file, const std::string &name)
{
    std::ifstream status(file);
    for (std::string line; getline(status, line);)
        if (line.rfind(name, 0) == 0)
            return name == "State:" ? line[7] : atol(line.c_str() + name.size());
    return -1;
}

static bool workers_sleep()
{
    for (auto &task : std::filesystem::directory_iterator("/proc/self/task"))
        if (task.path().filename() != std::to_string(getpid()) && status_field(task.path() / "status", "State:") != 'S')
            return false;
    return true;
}

static void footprint()
{
    const size_t megabytes = 12;
    for (size_t round = 0; round < 6; round++) {
        size_t bytes = (megabytes - round) << 20;
        int *p;
        OK(cudaMalloc(&p, bytes));
        OK(cudaMemset(p, 0, bytes));
        rotate<<<64, 256>>>(p);
        OK(cudaFree(p));
    }
    if (getenv("HEDDLE_SANITIZER")) // it has memory and threads of its own
        return;
    HOLDS(status_field("/proc/self/status", "VmHWM:") < (megabytes + 20) << 10);
    HOLDS(status_field("/proc/self/status", "Threads:") <= 4);
    while (!workers_sleep())
        usleep(1000);
}

static void use_plugin(const char *path, int *out, cudaStream_t stream)
{
    void *library = dlopen(path, RTLD_NOW);
    ((void (*)(int *, cudaStream_t))dlsym(library, "run"))(out, stream);
    dlclose(library);
}

// Its variables are gone by the next wait for the device, or by the time that other code is loaded.
static void plugin(const char *path, int *out)
{
    long before = 0;
    for (int round = 0; round < 12; round++) {
        use_plugin(path, out, 0);
        OK(round < 6 ? cudaDeviceSynchronize() : cudaStreamSynchronize(0));
        EQUAL(*out, 6);
        before = round == 0 ? status_field("/proc/self/status", "VmData:") : before;
        HOLDS(getenv("HEDDLE_SANITIZER") || status_field("/proc/self/status", "VmData:") < before + (48 << 10));
    }
}

// A managed variable lies in the library, so closing that waits for its kernels, and exiting does not.
static void plugin_with_managed(const char *path, int *out)
{
    for (int round = 0; round < 3; round++) {
        use_plugin(path, out, 0);
        EQUAL(*out, 6);
    }
}

static void leave_plugin_running(const char *path)
{
    int *endless;
    cudaStream_t stream;
    OK(cudaMallocHost(&endless, sizeof *endless));
    OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    *endless = -1;
    ((void (*)(int *, cudaStream_t))dlsym(dlopen(path, RTLD_NOW), "run"))(endless, stream);
}

// An executable graph keeps the kernels that it has recorded.
static void plugin_in_graph(const char *path, int *out)
{
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    void *library = dlopen(path, RTLD_NOW);
    OK(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
    use_plugin(path, out, cudaStreamPerThread);
    OK(cudaStreamEndCapture(cudaStreamPerThread, &graph));
    OK(cudaGraphInstantiate(&executable, graph));
    dlclose(library);
    OK(cudaDeviceSynchronize());
    *out = 0;
    OK(cudaGraphLaunch(executable, 0));
    OK(cudaGraphExecDestroy(executable));
    OK(cudaGraphDestroy(graph));
    OK(cudaDeviceSynchronize());
    EQUAL(*out, 6);
}

static void child()
{
    int status = -1;
    if (fork() == 0)
        _exit(cudaDeviceSynchronize());
    wait(&status);
    EQUAL(WEXITSTATUS(status), cudaErrorInitializationError);
}

__managed__ int late = 3;
__global__ void twice(int *p) { *p *= 2; }

static struct Global {
    cudaStream_t stream;
    Global()
    {
        OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
        EQUAL(late, 3);
    }
    ~Global()
    {
        twice<<<1, 1, 0, stream>>>(&late);
        OK(cudaStreamSynchronize(stream));
        printf("a destructor's kernel gave %d\n", late);
    }
} global;

int main(int, char **argv)
{
    int *cell;
    OK(cudaMallocManaged(&cell, sizeof *cell));
    footprint(), plugin(argv[1], cell), plugin_in_graph(argv[1], cell), plugin_with_managed(argv[2], cell), child();
    leave_plugin_running(argv[2]);
    *cell = 0;
    forever<<<8, 32>>>(cell);
    puts("leaving with a kernel running");
    return finish();
}
#endif
