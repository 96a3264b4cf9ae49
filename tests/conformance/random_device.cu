// cuRAND in kernels: each engine's bits after every kind of skip, and each distribution's share of the sequence. CUDA only.
// flags: -lcurand -std=c++17
#include <cstdio>
#include <curand_kernel.h>

const int THREADS = 40, SLOTS = 16;
struct Row {
  unsigned long long digest;
  double values[SLOTS];
};

struct Notes {
  Row *row;
  int count = 0;
  __device__ Notes(Row *rows) : row(rows + threadIdx.x) { *row = {}; }
  __device__ void exact(unsigned long long bits) { row->digest = row->digest * 1000003 + bits; }
  __device__ void exact_real(double value) { exact(__double_as_longlong(value)); }
  __device__ void near(double value) { row->values[count++] = value; }
};

template <class State> __device__ void distributions(Notes &notes, State *state) {
  notes.exact(curand(state));
  notes.exact_real(curand_uniform(state)), notes.exact_real(curand_uniform_double(state));
  for (int i = 0; i < 2; i++) notes.near(curand_normal(state));
  for (int i = 0; i < 2; i++) notes.near(curand_normal_double(state));
  for (int i = 0; i < 2; i++) notes.near(curand_log_normal(state, 0.5f, 0.25f));
  notes.near(curand_log_normal_double(state, 0.5, 0.25));
  notes.exact(curand(state));
}

template <class State> __global__ void pseudo(Row *rows, int shortening) {
  Notes notes(rows);
  State state;
  unsigned long long scattered = threadIdx.x * 0x9e3779b97f4a7c15ULL;
  curand_init(scattered, scattered >> (threadIdx.x + shortening), ~scattered >> (threadIdx.x & 63), &state);
  notes.exact(curand(&state));
  skipahead(threadIdx.x * 77ULL, &state), notes.exact(curand(&state));
  skipahead_sequence(threadIdx.x, &state), notes.exact(curand(&state));
  notes.near(curand_poisson(&state, 3.5));
  notes.near(curand_normal2(&state).y), notes.near(curand_normal2_double(&state).y);
  distributions(notes, &state);
}

__global__ void fours(Row *rows) {
  Notes notes(rows);
  curandStatePhilox4_32_10_t state;
  curand_init(7, 1, threadIdx.x, &state);
  uint4 bits = curand4(&state);
  notes.exact(bits.x), notes.exact(bits.y), notes.exact(bits.z), notes.exact(bits.w);
  notes.exact_real(curand_uniform4(&state).z), notes.exact_real(curand_uniform2_double(&state).y);
  notes.near(curand_normal4(&state).w), notes.near(curand_log_normal4(&state, 0, 1).z);
  notes.near(curand_normal4_double(&state).z), notes.exact(curand(&state));
}

template <class State, class Vectors> __global__ void quasi(Row *rows, Vectors *vectors) {
  Notes notes(rows);
  State state;
  curand_init(vectors[threadIdx.x], threadIdx.x * 1001 + 5, &state);
  notes.exact(curand(&state));
  skipahead(77, &state);
  distributions(notes, &state);
}

__global__ void counts(Row *rows, curandDiscreteDistribution_t distribution) {
  Notes notes(rows);
  curandState state;
  curand_init(1, threadIdx.x, 0, &state);
  double sums[3] = {};
  for (int i = 0; i < 200; i++)
    sums[0] += curand_poisson(&state, 100), sums[1] += curand_poisson(&state, 5000), sums[2] += curand_discrete(&state, distribution);
  notes.exact(fabs(sums[0] / 200 - 100) < 4), notes.exact(fabs(sums[1] / 200 - 5000) < 25), notes.exact(fabs(sums[2] / 200 - 20) < 2);
}

void print(const char *name, Row *rows, int values) {
  Row h[THREADS];
  cudaMemcpy(h, rows, sizeof h, cudaMemcpyDeviceToHost);
  unsigned long long digest = 0;
  for (Row &row : h) digest = digest * 31 + row.digest;
  printf("%s %016llx", name, digest);
  for (int i = 0; i < values; i++) printf(" %.3f", h[THREADS - 1].values[i]);
  puts("");
}

int main() {
  setlinebuf(stdout);
  Row *rows;
  void *vectors;
  cudaMalloc(&rows, THREADS * sizeof(Row)), cudaMalloc(&vectors, THREADS * sizeof(curandDirectionVectors64_t));
  printf("sizes %zu %zu %zu %zu %zu\n", sizeof(curandState), sizeof(curandStatePhilox4_32_10_t), sizeof(curandStateMRG32k3a),
         sizeof(curandStateSobol32), sizeof(curandStateScrambledSobol64));
  pseudo<curandStateXORWOW_t><<<1, THREADS>>>(rows, 0), print("XORWOW", rows, 10);
  pseudo<curandStatePhilox4_32_10_t><<<1, THREADS>>>(rows, 0), print("Philox", rows, 10);
  pseudo<curandStateMRG32k3a_t><<<1, THREADS>>>(rows, 14), print("MRG32k3a", rows, 10);
  fours<<<1, THREADS>>>(rows), print("fours", rows, 3);

  curandDirectionVectors32_t *narrow;
  curandGetDirectionVectors32(&narrow, CURAND_DIRECTION_VECTORS_32_JOEKUO6);
  cudaMemcpy(vectors, narrow, THREADS * sizeof *narrow, cudaMemcpyHostToDevice);
  quasi<curandStateSobol32><<<1, THREADS>>>(rows, (curandDirectionVectors32_t *)vectors), print("Sobol32", rows, 7);
  curandDirectionVectors64_t *wide;
  curandGetDirectionVectors64(&wide, CURAND_DIRECTION_VECTORS_64_JOEKUO6);
  cudaMemcpy(vectors, wide, THREADS * sizeof *wide, cudaMemcpyHostToDevice);
  quasi<curandStateSobol64><<<1, THREADS>>>(rows, (curandDirectionVectors64_t *)vectors), print("Sobol64", rows, 7);

  curandDiscreteDistribution_t distribution;
  curandCreatePoissonDistribution(20, &distribution);
  counts<<<1, THREADS>>>(rows, distribution), print("Poisson", rows, 0);
  curandDestroyDistribution(distribution), cudaFree(rows), cudaFree(vectors);
}
