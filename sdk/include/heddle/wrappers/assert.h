/* The C library's header, with its functions declared for both sides. Under NDEBUG libcu++ declares
 * __assert_fail so, and clang lets no two declarations differ; yet a source may define NDEBUG halfway. Only
 * sources with kernels find this folder. Like the header that it wraps, it has no guard. */
#pragma clang force_cuda_host_device begin
#include_next <assert.h>
#pragma clang force_cuda_host_device end
