// Warp matrix products of every type, shape and layout, and which thread holds which element. CUDA only.
// flags: -arch=sm_80
#include <cstdio>
#include <mma.h>
#include <type_traits>
using namespace nvcuda::wmma;

const int STRIDE = 48, SIZE = 32 * STRIDE;
__device__ __align__(256) char memory[4][SIZE * 8];
__device__ float held[3][32][16];

template <class T> __device__ T *matrix(int which) { return (T *)memory[which]; }
template <class T, class S> __global__ void fill() {
  for (int i = threadIdx.x; i < SIZE; i += blockDim.x) {
    int low = std::is_unsigned<T>::value ? 0 : 5;
    matrix<T>(0)[i] = (T)(float)(i * i % 11 - low), matrix<T>(1)[i] = (T)(float)(i * 7 % 13 - low);
    matrix<S>(2)[i] = (S)(float)(i % 17), matrix<S>(3)[i] = (S)0.0f;
  }
}
template <class F> __device__ void note(int which, const F &f) {
  for (int i = 0; i < 16; i++) held[which][threadIdx.x][i] = i < f.num_elements ? (float)f.x[i] : -99;
}
template <int M, int N, int K, class E, class T, class S, class A, class B> __global__ void multiply(layout_t layout) {
  fragment<matrix_a, M, N, K, E, A> a;
  fragment<matrix_b, M, N, K, E, B> b;
  fragment<accumulator, M, N, K, S> c, d;
  load_matrix_sync(a, matrix<T>(0), STRIDE);
  load_matrix_sync(b, matrix<T>(1), STRIDE);
  load_matrix_sync(c, matrix<S>(2), STRIDE, layout);
  mma_sync(d, a, b, c);
  store_matrix_sync(matrix<S>(3), d, STRIDE, layout);
  note(0, a), note(1, b), note(2, d);
}
__global__ void extremes() {
  fragment<matrix_a, 16, 16, 16, unsigned char, row_major> a;
  fragment<matrix_b, 16, 16, 16, unsigned char, col_major> b;
  fragment<accumulator, 16, 16, 16, int> c, wrapped, saturated;
  fill_fragment(a, 255), fill_fragment(b, 255), fill_fragment(c, 2147483000);
  mma_sync(wrapped, a, b, c), mma_sync(saturated, a, b, c, true);
  fragment<matrix_a, 16, 16, 8, precision::tf32, row_major> p;
  fragment<matrix_b, 16, 16, 8, precision::tf32, row_major> q;
  fragment<accumulator, 16, 16, 8, float> r;
  fill_fragment(p, 1.0019f), fill_fragment(q, 1.0f), fill_fragment(r, 0.0f);
  mma_sync(r, p, q, r);
  if (threadIdx.x == 0) printf("%d %d %.9g %.9g\n", wrapped.x[0], saturated.x[7], r.x[0], __float_to_tf32(1.00048828125f));
}

template <int M, int N, int K, class E, class S, class A, class B, class T = E> void run(const char *name, layout_t layout) {
  fill<T, S><<<1, 256>>>();
  multiply<M, N, K, E, T, S, A, B><<<1, 32>>>(layout);
  static S d[SIZE];
  float h[3][32][16];
  double sum = 0, holdings[3] = {};
  cudaMemcpyFromSymbol(d, memory, sizeof d, 3 * SIZE * 8);
  cudaMemcpyFromSymbol(h, held, sizeof h);
  for (int i = 0; i < SIZE; i++) sum += (float)d[i] * (i + 1.0);
  for (int i = 0; i < 3 * 512; i++) holdings[i / 512] += h[i / 512][i / 16 % 32][i % 16] * (i % 512 + 1.0);
  printf("%s %dx%dx%d: product %.0f, held as %.0f %.0f %.0f\n", name, M, N, K, sum, holdings[0], holdings[1], holdings[2]);
}
template <class E, class S> void run_shapes(const char *name) {
  run<16, 16, 16, E, S, row_major, row_major>(name, mem_row_major);
  run<32, 8, 16, E, S, col_major, col_major>(name, mem_col_major);
  run<8, 32, 16, E, S, row_major, col_major>(name, mem_row_major);
}

int main() {
  run_shapes<half, float>("half");
  run_shapes<__nv_bfloat16, float>("bfloat16");
  run_shapes<signed char, int>("int8");
  run<16, 16, 16, half, half, col_major, col_major>("half sums", mem_row_major);
  run<8, 32, 16, half, half, col_major, row_major>("half sums", mem_col_major);
  run<16, 16, 16, unsigned char, int, col_major, col_major>("uint8", mem_col_major);
  run<16, 16, 8, precision::tf32, float, row_major, col_major, float>("tf32", mem_row_major);
  run<8, 8, 4, double, double, col_major, row_major>("double", mem_col_major);
  extremes<<<1, 32>>>();
  printf("error %d\n", cudaDeviceSynchronize());
}
