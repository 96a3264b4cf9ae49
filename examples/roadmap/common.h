// What these three programs share.
#pragma once

#include "../example.h"

#include <cuda_runtime.h>
#include <string>
#include <vector>

inline void check(cudaError_t status)
{
    if (status != cudaSuccess)
        fail(cudaGetErrorString(status));
}

inline void finish_kernels()
{
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
}

// An array in the device's memory. Kernels take it as a plain pointer.
template <typename T> class DeviceArray
{
    T *memory = nullptr;
    size_t count;

  public:
    explicit DeviceArray(size_t count) : count(count)
    {
        check(cudaMalloc(&memory, count * sizeof(T)));
        clear();
    }
    explicit DeviceArray(const std::vector<T> &values) : DeviceArray(values.size())
    {
        check(cudaMemcpy(memory, values.data(), count * sizeof(T), cudaMemcpyHostToDevice));
    }
    DeviceArray(const DeviceArray &) = delete;
    ~DeviceArray()
    {
        cudaFree(memory);
    }
    operator T *() const
    {
        return memory;
    }
    void clear()
    {
        check(cudaMemset(memory, 0, count * sizeof(T)));
    }
    std::vector<T> to_host() const
    {
        std::vector<T> values(count);
        check(cudaMemcpy(values.data(), memory, count * sizeof(T), cudaMemcpyDeviceToHost));
        return values;
    }
};

inline int parse_number(const char *text, const std::string &what, int least, int most)
{
    char *end;
    long number = strtol(text, &end, 10);
    if (end == text || *end || number < least || number > most)
        fail((what + " must be a number from " + std::to_string(least) + " to " + std::to_string(most))
                 .c_str());
    return int(number);
}

inline void print_device()
{
    cudaDeviceProp device;
    check(cudaGetDeviceProperties(&device, 0));
    printf("device      %s\n", device.name);
}
