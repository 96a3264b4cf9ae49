// A small vector sum that reports what it cost, as "name value" lines, for the targets script.
// Usage: probe ELEMENTS [idle]
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

__global__ void add(float *sum, const float *x, const float *y, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        sum[i] = x[i] + y[i];
}

static void require(bool condition, const char *message)
{
    if (!condition) {
        fprintf(stderr, "probe: %s\n", message);
        exit(1);
    }
}

static void check(cudaError_t status)
{
    require(status == cudaSuccess, cudaGetErrorString(status));
}

static double milliseconds(clockid_t clock)
{
    timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1e3 + now.tv_nsec * 1e-6;
}

// getrusage would also count the memory of the process that started this one.
static double peak_bytes()
{
    FILE *status = fopen("/proc/self/status", "r");
    double kibibytes = 0;
    for (char line[256]; status && fgets(line, sizeof line, status);)
        sscanf(line, "VmHWM: %lf", &kibibytes);
    require(kibibytes > 0, "cannot read the peak memory");
    fclose(status);
    return kibibytes * 1024;
}

// Processor time in one second of sleep. Workers may spin briefly after a launch, so it first lets them
// settle.
static double idle_milliseconds()
{
    usleep(100000);
    double start = milliseconds(CLOCK_PROCESS_CPUTIME_ID);
    sleep(1);
    return milliseconds(CLOCK_PROCESS_CPUTIME_ID) - start;
}

int main(int argc, char **argv)
{
    int count = argc > 1 ? atoi(argv[1]) : 0;
    require(count > 0, "usage: probe ELEMENTS [idle]");
    size_t bytes = count * sizeof(float);
    float *host = (float *)malloc(bytes), *x, *y, *sum;
    require(host, "out of memory");
    for (int i = 0; i < count; i++)
        host[i] = i % 1000;
    check(cudaMalloc(&x, bytes));
    check(cudaMalloc(&y, bytes));
    check(cudaMalloc(&sum, bytes));
    check(cudaMemcpy(x, host, bytes, cudaMemcpyHostToDevice));
    check(cudaMemcpy(y, host, bytes, cudaMemcpyHostToDevice));

    double start = milliseconds(CLOCK_MONOTONIC);
    add<<<(count + 255) / 256, 256>>>(sum, x, y, count);
    check(cudaDeviceSynchronize());
    printf("launch_ms %f\n", milliseconds(CLOCK_MONOTONIC) - start);

    check(cudaMemcpy(host, sum, bytes, cudaMemcpyDeviceToHost));
    for (int i = 0; i < count; i++)
        require(host[i] == 2 * (i % 1000), "wrong result");

    rusage children;
    getrusage(RUSAGE_CHILDREN, &children);
    printf("started_process %d\n", children.ru_minflt > 0);
    printf("overhead_mb %f\n", (peak_bytes() - 4.0 * bytes) / 1e6);
    if (argc > 2)
        printf("idle_ms %f\n", idle_milliseconds());
}
