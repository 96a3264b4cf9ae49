// Launches two kernels, each until it starts, and prints what they computed.
#include <csignal>
#include <cstdio>
#include <initializer_list>

__managed__ int answer;
__global__ void six() { answer = 6; }
__global__ void times_seven() { answer *= 7; }

static volatile sig_atomic_t interrupted;

int main(int argc, char **)
{
    if (argc > 1)
        signal(SIGINT, [](int) { interrupted = 1; });
    for (void (*kernel)() : {six, times_seven})
        for (int attempt = 0; attempt < 2; attempt++) {
            kernel<<<1, 1>>>();
            cudaError_t status = cudaGetLastError();
            if (!status)
                break;
            fprintf(stderr, "the launch failed with %s\n", cudaGetErrorName(status));
        }
    cudaDeviceSynchronize();
    fprintf(stderr, "the answer is %d%s\n", answer, interrupted ? ", despite Control-C" : "");
    return answer != 42;
}
