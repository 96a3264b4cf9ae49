/* Checks of statuses and the choice of a device, for programs that follow the CUDA samples. */
#pragma GCC system_header

/* A project's own copy wins, wherever it is on the path. */
#if __has_include_next(<helper_cuda.h>)
#include_next <helper_cuda.h>
#elif !defined(COMMON_HELPER_CUDA_H_) && !defined(HELPER_CUDA_H)
#define COMMON_HELPER_CUDA_H_
#define HELPER_CUDA_H

#include <cuda_runtime.h>
#include <helper_string.h>
#include <stdint.h>

#ifndef MAX
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#endif

inline const char *_cudaGetErrorEnum(cudaError_t status)
{
    return cudaGetErrorName(status);
}

/* A library's status is named only if the program has included its header first. */
template <class Status> inline const char *_cudaGetErrorEnum(Status)
{
    return "<unknown>";
}

#ifdef CUDA_VERSION
inline const char *_cudaGetErrorEnum(CUresult status)
{
    const char *name = NULL;
    return cuGetErrorName(status, &name) == CUDA_SUCCESS ? name : "<unknown>";
}
#endif

#ifdef CUBLAS_VERSION
inline const char *_cudaGetErrorEnum(cublasStatus_t status)
{
    return cublasGetStatusName(status);
}
#endif

template <class Status> void check(Status status, const char *call, const char *file, int line)
{
    if (!status)
        return;
    fprintf(stderr, "CUDA error at %s:%d code=%d(%s) \"%s\"\n", file, line, (int)status,
            _cudaGetErrorEnum(status), call);
    exit(EXIT_FAILURE);
}

inline bool __printLastCudaError(const char *message, const char *file, int line)
{
    cudaError_t status = cudaGetLastError();
    if (status != cudaSuccess)
        fprintf(stderr, "CUDA error at %s:%d code=%d(%s): %s\n", file, line, (int)status,
                cudaGetErrorString(status), message);
    return status != cudaSuccess;
}

inline void __getLastCudaError(const char *message, const char *file, int line)
{
    if (__printLastCudaError(message, file, line))
        exit(EXIT_FAILURE);
}

#ifndef checkCudaErrors
#define checkCudaErrors(...) check((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
#endif
#define getLastCudaError(message) __getLastCudaError(message, __FILE__, __LINE__)
#define printLastCudaError(message) (void)__printLastCudaError(message, __FILE__, __LINE__)

inline int ftoi(float value)
{
    return (int)(value + (value < 0 ? -0.5 : 0.5));
}

/* The lanes for floats in one multiprocessor of a compute capability. */
inline int _ConvertSMVer2Cores(int major, int minor)
{
    if (major == 3)
        return 192;
    return major == 7 || ((major == 6 || major == 8) && minor == 0) ? 64 : 128;
}

inline const char *_ConvertSMVer2ArchName(int major, int minor)
{
    switch (major) {
    case 3: return "Kepler";
    case 5: return "Maxwell";
    case 6: return "Pascal";
    case 7: return minor == 5 ? "Turing" : minor == 2 ? "Xavier" : "Volta";
    case 8: return minor == 9 ? "Ada" : "Ampere";
    case 9: return "Hopper";
    default: return major >= 10 && major <= 12 ? "Blackwell" : "Graphics Device";
    }
}

inline int __heddle_attribute(cudaDeviceAttr attribute, int device)
{
    int value = 0;
    checkCudaErrors(cudaDeviceGetAttribute(&value, attribute, device));
    return value;
}

inline int __heddle_device_count()
{
    int count = 0;
    checkCudaErrors(cudaGetDeviceCount(&count));
    return count;
}

inline int __heddle_choose_device(int device)
{
    int major = __heddle_attribute(cudaDevAttrComputeCapabilityMajor, device);
    int minor = __heddle_attribute(cudaDevAttrComputeCapabilityMinor, device);
    checkCudaErrors(cudaSetDevice(device));
    printf("GPU Device %d: \"%s\" with compute capability %d.%d\n\n", device,
           _ConvertSMVer2ArchName(major, minor), major, minor);
    return device;
}

/* Returns the device, or its negation if there is no such device. */
inline int gpuDeviceInit(int device)
{
    if (device < __heddle_device_count())
        return __heddle_choose_device(MAX(device, 0));
    fprintf(stderr, "There is no device %d: they are numbered from 0 to %d\n", device,
            __heddle_device_count() - 1);
    return -device;
}

inline int gpuGetMaxGflopsDeviceId()
{
    int best = 0;
    double best_rate = 0;
    for (int device = 0, count = __heddle_device_count(); device < count; device++) {
        double rate = _ConvertSMVer2Cores(__heddle_attribute(cudaDevAttrComputeCapabilityMajor, device),
                                          __heddle_attribute(cudaDevAttrComputeCapabilityMinor, device));
        rate *= __heddle_attribute(cudaDevAttrMultiProcessorCount, device);
        rate *= __heddle_attribute(cudaDevAttrClockRate, device);
        if (rate > best_rate)
            best = device, best_rate = rate;
    }
    return best;
}

/* Makes current the device that -device=N names, or else the fastest. */
inline int findCudaDevice(int count, const char **words)
{
    if (!checkCmdLineFlag(count, words, "device"))
        return __heddle_choose_device(gpuGetMaxGflopsDeviceId());
    int device = getCmdLineArgumentInt(count, words, "device=");
    if (device < 0)
        fprintf(stderr, "There is no device %d\n", device);
    if (device < 0 || gpuDeviceInit(device) < 0)
        exit(EXIT_FAILURE);
    return device;
}

inline int findIntegratedGPU()
{
    for (int device = 0, count = __heddle_device_count(); device < count; device++)
        if (__heddle_attribute(cudaDevAttrIntegrated, device))
            return __heddle_choose_device(device);
    fputs("No device is integrated\n", stderr);
    exit(EXIT_FAILURE);
}

inline bool checkCudaCapabilities(int least_major, int least_minor)
{
    int device = 0;
    checkCudaErrors(cudaGetDevice(&device));
    int major = __heddle_attribute(cudaDevAttrComputeCapabilityMajor, device);
    int minor = __heddle_attribute(cudaDevAttrComputeCapabilityMinor, device);
    bool suffices = major > least_major || (major == least_major && minor >= least_minor);
    printf("Device %d has compute capability %d.%d, and %d.%d is needed\n", device, major, minor, least_major,
           least_minor);
    return suffices;
}

#endif
