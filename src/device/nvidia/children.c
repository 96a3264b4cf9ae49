/* Launches from kernels on an NVIDIA GPU. The functions declared here are in NVIDIA's libcudadevrt, which the
 * runtime links to any code that calls them. */
#include <heddle/device/primitives.h>
#include <heddle/requests.h>

#define INLINE __attribute__((always_inline))

struct sides {
    unsigned x, y, z;
};

void *__cudaCDP2GetParameterBufferV2(const void *kernel, struct sides grid, struct sides block,
                                     unsigned shared_bytes);
int __cudaCDP2LaunchDeviceV2(void *parameters, void *stream);
int __cudaCDP2GetLastError(void);
int __cudaCDP2PeekAtLastError(void);
int __cudaCDP2StreamCreateWithFlags(void *stream, unsigned flags);
int __cudaCDP2StreamDestroy(unsigned long stream);
int __cudaCDP2EventCreateWithFlags(void *event, unsigned flags);
int __cudaCDP2EventDestroy(unsigned long event);
int __cudaCDP2EventRecord(unsigned long event, unsigned long stream);
int __cudaCDP2StreamWaitEvent(unsigned long stream, unsigned long event, unsigned flags);
int __cudaCDP2GetDevice(void *device);
int __cudaCDP2GetDeviceCount(void *count);
int __cudaCDP2DeviceGetAttribute(void *value, int attribute, int device);
int __cudaCDP2DeviceGetLimit(void *value, int limit);
int __cudaCDP2OccupancyMaxActiveBlocksPerMultiprocessor(void *blocks, unsigned long kernel, int threads,
                                                        unsigned long shared_bytes);

/* The library's older pair of calls would save the copy, but it cannot make a tail launch. */
INLINE int __heddle_launch(unsigned long thread, const void *kernel, void *parameters, unsigned grid_x,
                           unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y,
                           unsigned block_z, unsigned shared_bytes, void *stream)
{
    (void)thread;
    void *buffer = __cudaCDP2GetParameterBufferV2(kernel, (struct sides){grid_x, grid_y, grid_z},
                                                  (struct sides){block_x, block_y, block_z}, shared_bytes);
    if (!buffer)
        return __cudaCDP2PeekAtLastError();
    __builtin_memcpy(__builtin_assume_aligned(buffer, 8), parameters, ((unsigned long *)parameters)[-1]);
    return __cudaCDP2LaunchDeviceV2(buffer, stream);
}

/* An answer of 32 bits fills the low half. */
INLINE int __heddle_request(unsigned kind, unsigned long *answer, unsigned long thread, unsigned long a,
                            unsigned long b, unsigned long c)
{
    (void)thread;
    switch ((enum __heddle_request_kind)kind) {
    case __HEDDLE_TAKE_ERROR: return __cudaCDP2GetLastError();
    case __HEDDLE_PEEK_ERROR: return __cudaCDP2PeekAtLastError();
    case __HEDDLE_CREATE_STREAM: return __cudaCDP2StreamCreateWithFlags(answer, a);
    case __HEDDLE_DESTROY_STREAM: return __cudaCDP2StreamDestroy(a);
    case __HEDDLE_CREATE_EVENT: return __cudaCDP2EventCreateWithFlags(answer, a);
    case __HEDDLE_DESTROY_EVENT: return __cudaCDP2EventDestroy(a);
    case __HEDDLE_RECORD_EVENT: return __cudaCDP2EventRecord(b, a);
    case __HEDDLE_FOLLOW_EVENT: return __cudaCDP2StreamWaitEvent(a, b, 0);
    case __HEDDLE_DEVICE_NUMBER: return __cudaCDP2GetDevice(answer);
    case __HEDDLE_DEVICE_COUNT: return __cudaCDP2GetDeviceCount(answer);
    case __HEDDLE_GET_ATTRIBUTE: return __cudaCDP2DeviceGetAttribute(answer, (int)a, (int)b);
    case __HEDDLE_GET_LIMIT: return __cudaCDP2DeviceGetLimit(answer, (int)a);
    case __HEDDLE_OCCUPANCY: return __cudaCDP2OccupancyMaxActiveBlocksPerMultiprocessor(answer, a, (int)b, c);
    case __HEDDLE_FAIL: break;
    }
    return (int)a;
}
