// What LLVM 22 gets wrong in PTX unless it is steered: see docs/llvm-errata.md.
// RUN: %nvcc -ptx %s -o - | FileCheck %s --implicit-check-not='mul.wide.s{{.*}}, -'

// A shift into the sign that is then widened is not a product with the most negative number.
// CHECK-LABEL: .entry signs
// CHECK-DAG: shl.b32 {{.*}}, 31;
// CHECK-DAG: shl.b16 {{.*}}, 15;
extern "C" __global__ void signs(int word, short half, long long *wide_word, int *wide_half)
{
    if (word == 0 || word == -1)
        *wide_word = word << 31;
    if (half == 0 || half == -1)
        *wide_half = (short)(half << 15);
}

// -0 is not less than 0, so it stays.
// CHECK-LABEL: .entry clamp
// CHECK: setp.lt.f32
extern "C" __global__ void clamp(float narrow, double *wide)
{
    *wide = narrow < 0 ? 0.0 : (double)narrow;
}

// The sum may wrap, so the second address is not the first plus a step.
// CHECK-LABEL: .entry wraps
// CHECK: add.s32
// CHECK: st.volatile
extern "C" __global__ void wraps(volatile int *middle, unsigned j, unsigned step)
{
    middle[(int)j] = 1;
    middle[(int)(j + step)] = 2;
}
