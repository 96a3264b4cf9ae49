// The PTX names the oldest card and version that have all of its instructions.
// DEFINE: %{target} = %nvcc -ptx %s -o - 2>/dev/null
// DEFINE: %{header} = grep -E '^.(version|target)' | xargs | grep -x
// DEFINE: %{list} = -gencode arch=compute_75,code=sm_75 -gencode arch=compute_80,code=sm_80
// RUN: %{target} -arch=all | %{header} '.version 7.8 .target sm_75'
// RUN: %{target} %{list} -DGUARDED | %{header} '.version 7.8 .target sm_80'
// RUN: %{target} %{list} -DMATRICES | %{header} '.version 7.8 .target sm_80'
// RUN: %{target} -DWIDE | %{header} '.version 8.3 .target sm_75'
// RUN: %{target} -arch=sm_90 | %{header} '.version 8.0 .target sm_90'
// RUN: %{target} -arch=sm_90a | %{header} '.version 8.0 .target sm_90a'
// RUN: %{target} -Xptxas -v,-dlcm=cg,-maxrregcount=40 | FileCheck %s
// CHECK: .maxnreg 40
// CHECK: ld.global.cg.b32
#ifdef MATRICES
#include <mma.h>
#endif

__global__ void kernel(int *p)
{
    int x = *p;
    if (sizeof x == 1)
        asm volatile("griddepcontrol.wait;");
    asm volatile("// not redux.sync.add.u32\n");
#if defined GUARDED && __CUDA_ARCH__ >= 800
    asm volatile("redux.sync.add.u32 %0, %0, -1;" : "+r"(x));
#elif defined MATRICES && __CUDA_ARCH__ >= 800
    nvcuda::wmma::fragment<nvcuda::wmma::accumulator, 8, 8, 4, double> sum;
    nvcuda::wmma::fill_fragment(sum, 1);
    nvcuda::wmma::store_matrix_sync((double *)p + 8, sum, 8, nvcuda::wmma::mem_row_major);
#elif defined WIDE
    asm volatile("{ .reg .b128 all; ld.global.b128 all, [%0]; st.global.b128 [%0 + 16], all; }" : : "l"(p));
#elif defined __CUDA_ARCH_FEAT_SM90_ALL
    asm volatile("wgmma.fence.sync.aligned;");
#elif __CUDA_ARCH__ >= 900
    asm volatile("{ .reg .pred first; elect.sync _|first, -1; selp.s32 %0, 1, %0, first; }" : "+r"(x));
#endif
    *p = x + 1;
}
