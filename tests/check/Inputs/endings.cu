// Races if told to, and then ends in the way that its argument names.
#include <csignal>
#include <cstdio>
#include <cstring>
#include <string>
#include <unistd.h>

template <class T> __global__ void claim(T *winner, bool races)
{
    if (races || blockIdx.x + threadIdx.x == 0)
        *winner = blockIdx.x * blockDim.x + threadIdx.x;
}

int main(int, char **arguments)
{
    std::string how = arguments[1];
    int *winner, result = 0;
    cudaMalloc(&winner, sizeof result);
    if (how != "idle")
        claim<<<16, 256>>>(how == "null" ? nullptr : winner, how != "clean" && how != "fail");
    cudaMemcpy(&result, winner, sizeof result, cudaMemcpyDeviceToHost);
    printf("winner %d\n", result);
    if (how == "abort")
        abort();
    if (how == "exit")
        _exit(0);
    if (how == "interrupt" && kill(getppid(), SIGTERM) == 0)
        sleep(60);
    if (how == "peek")
        *winner = 0;
    if (how == "free")
        free(winner);
    cudaFree(winner);
    return how == "fail" ? 7 : 0;
}
