/* Valid as C, as C++ and as CUDA. Exits with 0 if the results are right. */
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <math_constants.h>

#ifdef __cplusplus
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#endif

int main(void)
{
    __half_raw one = {0x3c00};
#ifdef __cplusplus
    if (__half2float(half(one) / half(3)) != 0.333251953125f || (int)nv_bfloat16(259) != 260)
        return 1;
#endif
    return sizeof one != 2 || cuCabs(make_cuDoubleComplex(3, 4)) != 5 || make_int3(1, 2, 3).z != 3 ||
           (float)CUDART_PI != CUDART_PI_F;
}
