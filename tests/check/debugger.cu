// A kernel built with -G can be stepped, with its variables in view.
// RUN: %nvcc -G %s -o %t && env HEDDLE_EXECUTOR=vector %t
// RUN: %heddle check --ignore leak %t
// RUN: env HEDDLE_THREADS=1 gdb -nx -batch -ex 'set breakpoint pending on' \
// RUN:   -ex 'break debugger.cu:19 -force-condition if threadIdx.x == 3 && blockIdx.x == 1' -ex run -ex 'print threadIdx' \
// RUN:   -ex 'print mine' -ex 'print scale' -ex 'print tile[4]' -ex next -ex 'print other' -ex step -ex 'print value' \
// RUN:   -ex backtrace %t | FileCheck %s
__device__ int twice(int value)
{
    return 2 * value;
}

__global__ void mirror(int *out, int scale, int *lock)
{
    __shared__ int tile[8];
    int mine = scale * threadIdx.x;
    tile[threadIdx.x] = mine;
    __syncthreads();
    int other = tile[7 - threadIdx.x];
    int result = twice(other);
    for (bool done = false; !done;)
        if (atomicCAS(lock, 0, 1) == 0) {
            int (*scaled)(int) = twice;
            *out += scaled(result) / 2;
            __threadfence();
            done = atomicExch(lock, 0);
        }
}

// CHECK: $1 = {x = 3, y = 0, z = 0}
// CHECK-NEXT: $2 = 30
// CHECK-NEXT: $3 = 10
// CHECK-NEXT: $4 = 40
// CHECK-NEXT: int result =
// CHECK-NEXT: $5 = 40
// CHECK: $6 = 40
// CHECK: #0 {{.*}}twice (value=40)
// CHECK: #1 {{.*}}mirror (out=
int main()
{
    int *state;
    cudaMallocManaged(&state, 8);
    state[0] = state[1] = 0;
    mirror<<<2, 8>>>(state, 10, state + 1);
    cudaDeviceSynchronize();
    return state[0] != 1120;
}
