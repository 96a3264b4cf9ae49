// Cambricon: a moving average of a signal, launched through CNRT, and again by a plain loop.
//     heddle run examples/smooth.cpp
// This is the style of Cambricon's introductory tutorial, not BANG C: a task is a block of 256 threads.
#include "example.h"

#include <cnrt.h>
#include <vector>

constexpr int WINDOW = 32, THREADS_IN_TASK = 256;

__host__ __device__ float average_at(const float *signal, int i)
{
    float sum = 0;
    for (int j = 0; j < WINDOW; j++)
        sum += signal[i + j];
    return sum / WINDOW;
}

__global__ void smooth(float *averages, const float *signal, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        averages[i] = average_at(signal, i);
}

static void check(cnrtRet_t status)
{
    if (status != CNRT_RET_SUCCESS)
        fail(cnrtGetErrorStr(status));
}

int main()
{
    int count = 1 << 20;
    std::vector<float> signal(count + WINDOW), averages(count), expected(count);
    for (float &sample : signal)
        sample = random_fraction();

    float *device_signal, *device_averages;
    size_t signal_bytes = signal.size() * sizeof(float), average_bytes = count * sizeof(float);
    check(cnrtInit(0));
    check(cnrtMalloc((void **)&device_signal, signal_bytes));
    check(cnrtMalloc((void **)&device_averages, average_bytes));
    check(cnrtMemcpy(device_signal, signal.data(), signal_bytes, CNRT_MEM_TRANS_DIR_HOST2DEV));

    cnrtQueue_t queue;
    cnrtKernelParamsBuffer_t parameters;
    check(cnrtCreateQueue(&queue));
    check(cnrtKernelParamsBufferInit(&parameters));
    check(cnrtKernelParamsBufferAddParam(&parameters, &device_averages, sizeof(device_averages)));
    check(cnrtKernelParamsBufferAddParam(&parameters, &device_signal, sizeof(device_signal)));
    check(cnrtKernelParamsBufferAddParam(&parameters, &count, sizeof(count)));

    cnrtDim3_t tasks = {unsigned(count + THREADS_IN_TASK - 1) / THREADS_IN_TASK, 1, 1};
    double kernel_ms = best_milliseconds([&] {
        check(cnrtLaunchKernel(smooth, tasks, &parameters, CNRT_FUNC_TYPE_BLOCK, queue));
        check(cnrtSyncQueue(queue));
    });

    check(cnrtMemcpy(averages.data(), device_averages, average_bytes, CNRT_MEM_TRANS_DIR_DEV2HOST));
    check(cnrtKernelParamsBufferDestroy(&parameters));
    check(cnrtDestroyQueue(queue));
    check(cnrtFree(device_signal));
    check(cnrtFree(device_averages));

    double loop_ms = best_milliseconds([&] {
        for (int i = 0; i < count; i++)
            expected[i] = average_at(signal.data(), i);
    });

    int right = 0;
    for (int i = 0; i < count; i++)
        right += averages[i] == expected[i];
    return report(right, count, kernel_ms, loop_ms);
}
