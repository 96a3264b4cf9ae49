// CCCL, and the C++ library that it includes, under NVRTC's -default-device.
// RUN: %nvcc %S/../modules/Inputs/compile.cpp -lnvrtc -o %t && %t -default-device <%s | FileCheck %s
// CHECK: .entry answer
// CHECK: st.global{{.*}}, 42;
#include <algorithm>
#include <cuda/std/__expected/bad_expected_access.h>
#include <cuda/std/type_traits>

int twice(int value)
{
    return 2 * value;
}

extern "C" __global__ void answer(int *value)
{
    *value = twice(cuda::std::integral_constant<int, 21>::value);
}
