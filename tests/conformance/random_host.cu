// The order of cuRAND's host generators: offsets, mixed calls, new seeds, and Sobol's dimensions.
// flags: -lcurand
#include <cstdio>
#include <curand.h>
#include <vector>

const size_t MOST = 600000;
bool on_host;
curandGenerator_t generator;
std::vector<double> host(MOST);
void *memory;

template <class T> T *fetch(size_t count) {
  if (!on_host) cudaMemcpy(host.data(), memory, count * sizeof(T), cudaMemcpyDeviceToHost);
  return (T *)host.data();
}

template <class T> void exact(const char *name, curandStatus_t (*generate)(curandGenerator_t, T *, size_t), size_t count) {
  int status = generate(generator, (T *)memory, count);
  unsigned digest = 0, *words = (unsigned *)fetch<T>(count);
  for (size_t i = 0; !status && i < count * sizeof(T) / 4; i++) digest = digest * 31 + words[i];
  printf(" %s%d:%08x", name, status, digest);
}

template <class T> void near(const char *name, curandStatus_t (*generate)(curandGenerator_t, T *, size_t, T, T), size_t count) {
  int status = generate(generator, (T *)memory, count, 1, 0.5);
  T *values = fetch<T>(count);
  printf(" %s%d:%.3f,%.3f", name, status, values[1], values[count - 2]);
}

void mixture(const char *name, size_t count, bool is_wide) {
  printf("  %s", name);
  is_wide ? exact("b", curandGenerateLongLong, count + 3) : exact("b", curandGenerate, count + 3);
  exact("u", curandGenerateUniform, count), exact("U", curandGenerateUniformDouble, count);
  near("n", curandGenerateNormal, count), near("N", curandGenerateNormalDouble, count);
  near("l", curandGenerateLogNormal, 6), near("L", curandGenerateLogNormalDouble, 6);
  puts("");
}

void exercise(const char *name, curandRngType_t type, curandOrdering_t ordering) {
  printf("%s%s\n", name, on_host ? " on the host" : "");
  (on_host ? curandCreateGeneratorHost : curandCreateGenerator)(&generator, type);
  curandSetGeneratorOrdering(generator, ordering);
  bool is_wide = type == CURAND_RNG_QUASI_SOBOL64;
  mixture("fresh", 6, is_wide);
  curandSetPseudoRandomGeneratorSeed(generator, 0x123456789abcdefULL);
  curandSetQuasiRandomGeneratorDimensions(generator, 3);
  curandSetGeneratorOffset(generator, 0);
  mixture("long", on_host ? 9000 : 270000, is_wide);
  curandSetGeneratorOffset(generator, type >= CURAND_RNG_QUASI_DEFAULT ? 100003 : 987654321987ULL);
  mixture("offset", 12, is_wide);
  curandSetPseudoRandomGeneratorSeed(generator, 5);
  mixture("new seed", 12, is_wide);
  curandSetPseudoRandomGeneratorSeed(generator, 5);
  mixture("same seed", 12, is_wide);

  const size_t count = 20001;
  printf("  Poisson");
  for (double lambda : {0.3, 70.0, 9000.0}) {
    curandGeneratePoisson(generator, (unsigned *)memory, count, lambda);
    double mean = 0, variance = 0;
    unsigned *values = fetch<unsigned>(count);
    for (size_t i = 0; i < count; i++) mean += values[i] / lambda / count, variance += (values[i] - lambda) * (values[i] - lambda) / lambda / count;
    printf(" %d", mean > 0.95 && mean < 1.05 && variance > 0.9 && variance < 1.1);
  }
  puts("");
  curandDestroyGenerator(generator);
}

int main() {
  void *device = nullptr;
  cudaMalloc(&device, MOST * sizeof(double));
  for (bool host_only : {true, false}) {
    on_host = host_only;
    memory = on_host ? host.data() : device;
    exercise("XORWOW", CURAND_RNG_PSEUDO_DEFAULT, CURAND_ORDERING_PSEUDO_DEFAULT);
    exercise("Philox", CURAND_RNG_PSEUDO_PHILOX4_32_10, CURAND_ORDERING_PSEUDO_DEFAULT);
    exercise("MRG32k3a", CURAND_RNG_PSEUDO_MRG32K3A, on_host ? CURAND_ORDERING_PSEUDO_LEGACY : CURAND_ORDERING_PSEUDO_DEFAULT);
    exercise("Sobol32", CURAND_RNG_QUASI_SOBOL32, CURAND_ORDERING_QUASI_DEFAULT);
    exercise("Sobol64", CURAND_RNG_QUASI_SOBOL64, CURAND_ORDERING_QUASI_DEFAULT);
  }
  curandDirectionVectors32_t *narrow;
  curandDirectionVectors64_t *wide;
  curandGetDirectionVectors32(&narrow, CURAND_DIRECTION_VECTORS_32_JOEKUO6);
  curandGetDirectionVectors64(&wide, CURAND_DIRECTION_VECTORS_64_JOEKUO6);
  unsigned long long digest = 0;
  for (int i = 0; i < 3667 * 64; i++) digest = digest * 31 + (wide[i / 64][i % 64] >> 20 ^ wide[i / 64][i % 64]) + narrow[i / 64][i % 32];
  printf("directions %016llx\n", digest);
  cudaFree(device);
}
