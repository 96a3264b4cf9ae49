// A local variable that is read or written as a larger type keeps the bytes that it has.
// RUN: %nvcc -w %s -o %t && %both %t
// RUN: %nvcc -w -ptx %s -o - | FileCheck %s
#include "../device/Inputs/check.h"

__device__ long bits_of(const float &number)
{
    return *(const long *)&number;
}

// CHECK-LABEL: .entry read_wide
// CHECK-COUNT-3: st.global
extern "C" __global__ void read_wide(const float *in, int *out)
{
    float direct = in[0], passed = in[1];
    short narrow = (short)in[2];
    int first = (int)*(long *)&direct, second = (int)bits_of(passed), third = *(int *)&narrow & 0xffff;
    out[0] = first;
    out[2] = second;
    out[4] = third;
}

__global__ void write_wide(const float4 *in)
{
    __align__(16) float3 point;
    *(float4 *)&point = *in;
    EXPECT(point.x == 1 && point.y == 2 && point.z == 3);
}

int main()
{
    float4 *in = shared_with_device<float4>(1);
    int *out = shared_with_device<int>(5);
    *in = make_float4(1, 2, 3, 4);
    read_wide<<<1, 1>>>(&in->x, out);
    write_wide<<<1, 32>>>(in);
    wait_for_device();
    EXPECT(out[0] == 0x3f800000 && out[2] == 0x40000000 && out[4] == 3);
    return finish();
}
