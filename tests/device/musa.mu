// MUSA's names for the same device code, and its own few additions.
// RUN: %mcc --offload-arch=mp_31 -Wall -Werror %s -o %t
// RUN: %both %t | FileCheck %s
// CHECK: sum 2016, root 3, half 0.333252, bfloat16 0.333984 in 8 bytes, length 5, inf
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <math_constants.h>
#include <muComplex.h>
#include <musa_bf16.h>
#include <musa_fp16_mtgpu.h>

// Programs that are ported from CUDA define its names themselves.
typedef __mt_bfloat16 nv_bfloat16, __nv_bfloat16;

__global__ void kernel(float third)
{
    namespace cg = cooperative_groups;
    __shared__ int sums[2];
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    sums[warp.meta_group_rank()] = cg::reduce(warp, (int)threadIdx.x, cg::plus<int>());
    __syncthreads_lm();
    if (threadIdx.x == 0)
        printf("sum %d, root %g, half %g, bfloat16 %g in %d bytes, length %g, %g\n", sums[0] + sums[1], __sqrtf(9),
               (float)half(third), (float)mt_bfloat16(third), (int)sizeof(__mt_bfloat164),
               muCabsf(make_muComplex(3, 4)), MUSART_INF_F);
}

int main()
{
    kernel<<<1, 64>>>(1 / 3.0f);
    return musaDeviceSynchronize();
}
