/* CUDA's spelling in OpenCL C. USES_WARPS is defined for kernels that shuffle. */
#define GLOBAL __global
#define SHARED __local
#define __device__
#define __shared__ __local
#define __constant__ __constant
#define __restrict__ restrict
#define __syncthreads() barrier(CLK_LOCAL_MEM_FENCE)

/* Signed 32-bit indices: the peers vectorise these better than unsigned ones or get_global_id. */
#define XYZ(f) ((int3)(f(0), f(1), f(2)))
#define threadIdx XYZ(get_local_id)
#define blockIdx XYZ(get_group_id)
#define blockDim XYZ(get_local_size)
#define gridDim XYZ(get_num_groups)

#define expf exp
#define logf log
#define sqrtf sqrt
#define rsqrtf rsqrt
#define fabsf fabs
#define fmaxf fmax
#define make_float4(x, y, z, w) ((float4)(x, y, z, w))

#define INTEGER_ATOMIC_ADD(space, type)                                               \
    __attribute__((overloadable)) type atomicAdd(volatile space type *sum, type term) \
    {                                                                                 \
        return atomic_add(sum, term);                                                 \
    }
INTEGER_ATOMIC_ADD(__global, int)
INTEGER_ATOMIC_ADD(__global, uint)
INTEGER_ATOMIC_ADD(__local, int)
INTEGER_ATOMIC_ADD(__local, uint)

/* OpenCL C has no atomic addition of floats. */
__attribute__((overloadable)) float atomicAdd(volatile __global float *sum, float term)
{
    volatile __global int *bits = (volatile __global int *)sum;
    int seen = *bits, expected;
    do {
        expected = seen;
        seen = atomic_cmpxchg(bits, expected, as_int(as_float(expected) + term));
    } while (seen != expected);
    return as_float(seen);
}

#ifndef USES_WARPS
#define __global__ __kernel
#elif defined cl_khr_subgroup_shuffle && defined cl_intel_required_subgroup_size
/* The kernels work with any warpSize from 16 up; the peers are much faster at 16 than at 32. */
#define warpSize 16
#define __global__ __kernel __attribute__((intel_reqd_sub_group_size(warpSize)))
#define __shfl_xor_sync(mask, v, bits) sub_group_shuffle_xor(v, bits)
#define __shfl_down_sync(mask, v, delta) sub_group_shuffle(v, (get_sub_group_local_id() + (delta)) % warpSize)
#else
#error no sub-group shuffles
#endif
