// What waits for what. A gate holds a stream back until the host opens it, so nothing here depends on timing.
// RUN: %nvcc %s -o %t && timeout 60 %t && env HEDDLE_THREADS=1 timeout 60 %t
// RUN: %nvcc --default-stream per-thread %s -o %t.own && timeout 60 %t.own
#include "Inputs/check.h"
#include <atomic>
#include <thread>
#include <vector>

__global__ void append(int *log, int digit) { *log = *log * 10 + digit; }
__global__ void increment(int *p) { ++*p; }

struct Gate {
    std::atomic<bool> is_open{false};
    explicit Gate(cudaStream_t stream)
    {
        OK(cudaLaunchHostFunc(stream, [](void *gate) { while (!((Gate *)gate)->is_open) std::this_thread::yield(); }, this));
    }
    void open()
    {
        is_open = true;
        OK(cudaDeviceSynchronize());
    }
};

static cudaStream_t blocking, other, independent;
static int *logs, *device;

static void default_streams()
{
    Gate gate(blocking);
    append<<<1, 1, 0, blocking>>>(logs, 1);
    append<<<1, 1, 0, other>>>(logs + 1, 1);
    OK(cudaStreamSynchronize(other));
    FAILS(cudaStreamQuery(blocking), NotReady);
    OK(cudaGetLastError());
    FAILS(cudaStreamQuery(cudaStreamLegacy), NotReady);
    OK(cudaStreamQuery(cudaStreamPerThread));
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
    increment<<<1, 1>>>(logs + 3);
    int seen;
    OK(cudaMemcpy(&seen, logs + 3, sizeof seen, cudaMemcpyDefault));
    EQUAL(seen, 1);
#else
    FAILS(cudaStreamQuery(0), NotReady);
#endif
    append<<<1, 1, 0, cudaStreamLegacy>>>(logs, 2);
    append<<<1, 1, 0, other>>>(logs, 3);
    append<<<1, 1, 0, independent>>>(logs + 2, 1);
    OK(cudaStreamSynchronize(independent));
    HOLDS(logs[0] == 0 && logs[1] == 1 && logs[2] == 1);
    gate.open();
    EQUAL(logs[0], 123);
}

static void events()
{
    cudaEvent_t start, event;
    float time;
    OK(cudaEventCreate(&start));
    OK(cudaEventCreate(&event));
    OK(cudaStreamWaitEvent(other, event));
    OK(cudaEventRecord(start, blocking));
    *logs = 0;
    Gate gate(blocking);
    append<<<1, 1, 0, blocking>>>(logs, 1);
    OK(cudaEventRecord(event, blocking));
    FAILS(cudaEventQuery(event), NotReady);
    FAILS(cudaEventElapsedTime(&time, start, event), NotReady);

    // A wait means the record that came before it, whatever becomes of the event or the stream.
    cudaStream_t doomed;
    OK(cudaStreamCreateWithFlags(&doomed, cudaStreamNonBlocking));
    OK(cudaStreamWaitEvent(doomed, event));
    append<<<1, 1, 0, doomed>>>(logs, 2);
    OK(cudaEventRecord(event, independent));
    OK(cudaEventSynchronize(event));
    FAILS(cudaStreamQuery(doomed), NotReady);
    OK(cudaEventRecord(event, doomed));
    OK(cudaEventDestroy(event));
    OK(cudaStreamDestroy(doomed));
    gate.open();
    EQUAL(*logs, 12);

#ifdef __HEDDLE__ // a GPU's runtime may crash on these
    FAILS(cudaStreamDestroy(doomed), InvalidResourceHandle);
    FAILS(cudaStreamSynchronize(doomed), InvalidResourceHandle);
    FAILS(cudaEventRecord(event), InvalidResourceHandle);
    FAILS(cudaEventDestroy(event), InvalidResourceHandle);
    FAILS(cudaEventQuery((cudaEvent_t)blocking), InvalidResourceHandle);
    increment<<<1, 1, 0, (cudaStream_t)0x1230>>>(logs);
    FAILS(cudaGetLastError(), InvalidResourceHandle);
#endif
    FAILS(cudaStreamDestroy(0), InvalidResourceHandle);
    FAILS(cudaEventRecord(nullptr), InvalidResourceHandle);
    FAILS(cudaEventCreateWithFlags(&event, cudaEventInterprocess), InvalidValue);
    FAILS(cudaStreamCreateWithFlags(&doomed, 2), InvalidValue);
}

// A pageable source is read before the call returns, and a pinned one when the stream gets there.
static void asynchronous_copies()
{
    int pageable = 5, results[2];
    Gate gate(blocking);
    OK(cudaMemcpyAsync(device, &pageable, sizeof(int), cudaMemcpyHostToDevice, blocking));
    OK(cudaMemcpyAsync(device + 1, logs, sizeof(int), cudaMemcpyHostToDevice, blocking));
    pageable = *logs = 6;
    gate.is_open = true;
    OK(cudaMemcpyAsync(results, device, sizeof results, cudaMemcpyDeviceToHost, blocking));
    HOLDS(results[0] == 5 && results[1] == 6);
}

static void many_streams()
{
    cudaEvent_t baton;
    OK(cudaEventCreate(&baton));
    *logs = 0;
    Gate gate(blocking);
    OK(cudaEventRecord(baton, blocking));
    for (int i = 0; i < 200; i++) {
        cudaStream_t stream;
        OK(cudaStreamCreate(&stream));
        OK(cudaStreamWaitEvent(stream, baton));
        increment<<<1, 1, 0, stream>>>(logs);
        OK(cudaEventRecord(baton, stream));
        OK(cudaStreamDestroy(stream));
    }
    EQUAL(*logs, 0);
    gate.open();
    EQUAL(*logs, 200);
}

static void callbacks()
{
    static cudaStream_t seen;
    static cudaError_t waited;
    OK(cudaStreamAddCallback(other, [](cudaStream_t stream, cudaError_t status, void *) {
        OK(status);
        seen = stream;
        waited = cudaDeviceSynchronize();
    }, nullptr, 0));
    OK(cudaStreamSynchronize(other));
    HOLDS(seen == other);
    FAILS(waited, NotPermitted);

    int least, greatest, priority;
    unsigned flags;
    OK(cudaDeviceGetStreamPriorityRange(&least, &greatest));
    OK(cudaStreamCreateWithPriority(&seen, cudaStreamNonBlocking, -1000));
    OK(cudaStreamGetPriority(seen, &priority));
    OK(cudaStreamGetFlags(seen, &flags));
    HOLDS(greatest < least && priority == greatest && flags == cudaStreamNonBlocking);
}

static void many_threads()
{
    FAILS(cudaSetDevice(-1), InvalidDevice);
    std::vector<std::thread> threads;
    for (int t = 0; t < 6; t++)
        threads.emplace_back([t] {
            for (int round = 0; round < 20; round++) {
                cudaStream_t own, stream;
                int *count, result, launches = round ? 50 : 5000;
                OK(cudaStreamCreate(&own));
                stream = t % 3 == 0 ? own : t % 3 == 1 ? cudaStreamPerThread : cudaStreamLegacy;
                OK(cudaMalloc(&count, sizeof *count));
                OK(cudaMemsetAsync(count, 0, sizeof *count, stream));
                for (int i = 0; i < launches; i++)
                    increment<<<1, 1, 0, stream>>>(count);
                OK(cudaMemcpyAsync(&result, count, sizeof result, cudaMemcpyDefault, stream));
                EQUAL(result, launches);
                OK(cudaFree(count));
                OK(cudaStreamDestroy(own));
            }
            OK(cudaGetLastError());
        });
    for (auto &thread : threads)
        thread.join();
    FAILS(cudaGetLastError(), InvalidDevice);
}

int main()
{
    OK(cudaStreamCreate(&blocking));
    OK(cudaStreamCreate(&other));
    OK(cudaStreamCreateWithFlags(&independent, cudaStreamNonBlocking));
    OK(cudaMallocHost(&logs, 16));
    OK(cudaMalloc(&device, 16));
    append<<<1, 1>>>(logs, 0), increment<<<1, 1>>>(logs); // a GPU waits for all work when it first loads a kernel
    OK(cudaMemset(logs, 0, 16));
    default_streams(), events(), asynchronous_copies(), many_streams(), callbacks(), many_threads();
    return finish();
}
