#include <csignal>
#include <cstdlib>

template <class T> __global__ void k(T *data, int stride)
{
    data[threadIdx.x * stride] = 1; // </script><img src=x onerror="document.title='run'"> <!-- @REPORT@ 转置
}

int main(int count, char **arguments)
{
    float *data;
    musaMalloc(&data, 1 << 20);
    k<float><<<100, 64>>>(data, atoi(arguments[1]));
    k<char><<<100, 64>>>((char *)data, 1);
    musaDeviceSynchronize();
    if (count > 2)
        raise(SIGKILL);
}
