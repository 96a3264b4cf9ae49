// A shift into the sign that is then widened is not a product with the most negative number.
// RUN: %nvcc -ptx %s -o - | FileCheck %s --implicit-check-not='mul.wide.s{{.*}}, -'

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
