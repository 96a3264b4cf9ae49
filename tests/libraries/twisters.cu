// cuRAND's Mersenne Twisters, and what restarts a generator. Inputs/twisters.out has what NVIDIA's library gave on
// an H100, but for MTGP32 what its generator on the host gave: the one on the card mishandles a restart.
// RUN: %nvcc %s -lcurand -o %t && %t | diff - %S/Inputs/twisters.out
#include <cstdio>
#include <curand_kernel.h>
#include <curand_mtgp32_host.h>
#include <curand_mtgp32dc_p_11213.h>

curandGenerator_t generator;
void *memory;

template <class T> void exact(const char *name, curandStatus_t (*generate)(curandGenerator_t, T *, size_t), size_t count) {
  int status = generate(generator, (T *)memory, count);
  cudaDeviceSynchronize();
  unsigned digest = 0, *words = (unsigned *)memory;
  for (size_t i = 0; i < count * sizeof(T) / 4; i++) digest = digest * 31 + words[i];
  printf("  %s %d: %08x %08x %08x\n", name, status, words[0], words[1], digest);
}

template <class T> void near(const char *name, curandStatus_t (*generate)(curandGenerator_t, T *, size_t, T, T)) {
  int status = generate(generator, (T *)memory, 3, 1, 0.5);
  cudaDeviceSynchronize();
  printf("  %s %d: %.3f %.3f\n", name, status, ((T *)memory)[0], ((T *)memory)[2]);
}

void after(const char *name, int status) {
  printf("  %s: %d;", name, status);
  exact("bits", curandGenerate, 9);
}

void restarts() {
  after("same seed", curandSetPseudoRandomGeneratorSeed(generator, 5));
  after("same order", curandSetGeneratorOrdering(generator, CURAND_ORDERING_PSEUDO_DEFAULT));
  after("legacy order", curandSetGeneratorOrdering(generator, CURAND_ORDERING_PSEUDO_LEGACY));
  after("seeds", curandGenerateSeeds(generator));
  after("wide seed", curandSetPseudoRandomGeneratorSeed(generator, 0x700000005));
  after("offset", curandSetGeneratorOffset(generator, 3));
}

void exercise(const char *name, curandRngType_t type, size_t many) {
  puts(name);
  (type == CURAND_RNG_PSEUDO_MTGP32 ? curandCreateGeneratorHost : curandCreateGenerator)(&generator, type);
  exact("fresh", curandGenerate, 21);
  curandSetPseudoRandomGeneratorSeed(generator, 5);
  exact("bits", curandGenerate, 5), exact("floats", curandGenerateUniform, 7);
  if (many) {
    exact("doubles", curandGenerateUniformDouble, 3);
    near("normal", curandGenerateNormal), near("normal", curandGenerateNormalDouble);
    near("log-normal", curandGenerateLogNormal), near("log-normal", curandGenerateLogNormalDouble);
    curandGeneratePoisson(generator, (unsigned *)memory, 3, 20);
    exact("many", curandGenerate, many);
  }
  restarts();
  if (type == CURAND_RNG_PSEUDO_MTGP32) exact("many", curandGenerate, many);
  curandDestroyGenerator(generator);
}

__global__ void draw(curandStateMtgp32_t *states, double *values) {
  curandStateMtgp32_t *state = states + blockIdx.x;
  unsigned thread = threadIdx.y * blockDim.x + threadIdx.x, digest = 0;
  values += 10 * (blockIdx.x * blockDim.x * blockDim.y + thread);
  for (int i = 0; i < 9; i++) digest = digest * 31 + curand(state);
  values[0] = digest;
  values[1] = curand_uniform(state) * 1e6;
  values[2] = curand_uniform_double(state) * 0x1p32;
  values[3] = curand_normal(state);
  values[4] = curand_normal_double(state);
  values[5] = curand_log_normal(state, 1, 0.5f);
  values[6] = curand_log_normal_double(state, 1, 0.5);
  curand_mtgp32_single(state);
  values[7] = curand_mtgp32_specific(state, 199 - thread, 200);
  values[8] = curand_mtgp32_single_specific(state, thread, 200) * 1e6;
}

void in_kernels() {
  const int BLOCKS = 200;
  curandStateMtgp32_t *states;
  mtgp32_kernel_params *parameters;
  cudaMalloc(&states, BLOCKS * sizeof *states), cudaMalloc(&parameters, sizeof *parameters);
  int made = curandMakeMTGP32Constants(mtgp32dc_params_fast_11213, parameters);
  int started = curandMakeMTGP32KernelState(states, mtgp32dc_params_fast_11213, parameters, BLOCKS, 0x700000005);
  printf("in kernels %d %d, sizes %zu %zu %zu\n", made, started, sizeof *states, sizeof *parameters, sizeof(mtgp32_params_fast_t));
  draw<<<BLOCKS, dim3(50, 4)>>>(states, (double *)memory);
  cudaDeviceSynchronize();
  for (int thread : {0, 199, 200, BLOCKS * 200 - 1}) {
    for (int i = 0; i < (thread > 200 ? 9 : 7); i++) printf(" %.2f", ((double *)memory)[10 * thread + i]);
    puts("");
  }
}

int main() {
  const size_t ROUND = 624 * 8192;
  cudaMallocManaged(&memory, ROUND * sizeof(unsigned));
  exercise("MT19937", CURAND_RNG_PSEUDO_MT19937, ROUND);
  exercise("MTGP32", CURAND_RNG_PSEUDO_MTGP32, 200000);
  exercise("Philox", CURAND_RNG_PSEUDO_PHILOX4_32_10, 0);
  exercise("XORWOW", CURAND_RNG_PSEUDO_XORWOW, 0);
  exercise("MRG32k3a", CURAND_RNG_PSEUDO_MRG32K3A, 0);
  in_kernels();
}
