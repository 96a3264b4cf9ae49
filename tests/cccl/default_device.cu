// CCCL under NVRTC, which it is written for: it needs none of the host's headers there, and gives no warning.
// RUN: %nvcc %S/../modules/Inputs/compile.cpp -lnvrtc -o %t && %t -default-device <%s 2>&1 | FileCheck %s
// CHECK-NOT: warning:
// CHECK: .entry answer
// CHECK: st.global{{.*}}, 42;
#include <cuda/std/__expected/bad_expected_access.h>
#include <cuda/std/utility>

typedef long long int64_t; // which glibc's is not

int64_t twice(cuda::std::pair<int, int> values)
{
    return values.first + values.second;
}

extern "C" __global__ void answer(int *value)
{
    *value = twice({21, +cuda::std::integral_constant<int, 21>::value});
}
