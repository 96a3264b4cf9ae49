/* What the runtime API of kernels is made of, in any dialect. */
#ifndef HEDDLE_DEVICE_REQUESTS_H
#define HEDDLE_DEVICE_REQUESTS_H

#include <heddle/launch.h>
#include <heddle/requests.h>

namespace __heddle
{

__HEDDLE_DEVICE int ask(__heddle_request_kind kind, size_t a = 0, size_t b = 0)
{
    size_t unused = 0;
    return __heddle_request(kind, &unused, thread_number(), a, b, 0);
}

template <class Answer>
__HEDDLE_DEVICE int ask_for(__heddle_request_kind kind, Answer *answer, size_t a = 0, size_t b = 0,
                            size_t c = 0)
{
    size_t value = 0;
    int status = __heddle_request(kind, &value, thread_number(), a, b, c);
    if (status == 0)
        *answer = (Answer)value;
    return status;
}

/* A fill if `from` is null. */
struct rows {
    char *to;
    const char *from;
    size_t to_pitch, from_pitch, width, height;
    char value;
};

/* An image keeps a kernel of this namespace only if another launches it. */
template <int> __global__ void transfer_rows(rows r)
{
    for (size_t y = blockIdx.y; y < r.height; y += gridDim.y)
        for (size_t x = (size_t)blockIdx.x * blockDim.x + threadIdx.x; x < r.width;
             x += gridDim.x * blockDim.x)
            r.to[y * r.to_pitch + x] = r.from ? r.from[y * r.from_pitch + x] : r.value;
}

__HEDDLE_DEVICE int transfer(rows r, void *stream)
{
    const size_t threads = 256, most_blocks = 1024;
    if (r.width == 0 || r.height == 0)
        return 0;
    rows *parameters = (rows *)cudaGetParameterBuffer(alignof(rows), sizeof(rows));
    *parameters = r;
    dim3 grid(min((r.width + threads - 1) / threads, most_blocks), min(r.height, most_blocks));
    return cudaLaunchDevice((void *)transfer_rows<0>, parameters, grid, threads, 0, stream);
}

} // namespace __heddle

#endif
