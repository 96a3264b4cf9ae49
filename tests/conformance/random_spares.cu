// cuRAND in kernels: which call may use the spare half of a pair of normal numbers, and with whose parameters. CUDA only.
#include <cstdio>
#include <curand_kernel.h>

const char *const SCRIPTS[] = {"nlnl", "llln", "nnll", "NLNL", "LLLN", "nNnN", "lLlL", "n2n", "nbsn", "Npn", "nin"};

template <class State> __global__ void play(const char *script, double *values) {
  State state;
  curand_init(11, 2, 1, &state);
  for (int i = 0; script[i]; i++) {
    switch (script[i]) {
    case 'n': values[i] = curand_normal(&state); break;
    case 'N': values[i] = curand_normal_double(&state); break;
    case 'l': values[i] = curand_log_normal(&state, 0.25f * i, 0.5f); break;
    case 'L': values[i] = curand_log_normal_double(&state, 0.25 * i, 0.5); break;
    case '2': values[i] = curand_normal2(&state).x; break;
    case 'b': values[i] = curand(&state) % 100; break;
    case 'p': values[i] = curand_poisson(&state, 9000); break;
    case 's': values[i] = 0, skipahead(5, &state); break;
    case 'i': values[i] = 0, curand_init(3, 0, 0, &state); break;
    }
  }
}

template <class State> void exercise(const char *name) {
  char *script;
  double *values;
  cudaMallocManaged(&script, 8), cudaMallocManaged(&values, 8 * sizeof *values);
  printf("%s, of %zu bytes\n", name, sizeof(State));
  for (const char *text : SCRIPTS) {
    int length = sprintf(script, "%s", text);
    play<State><<<1, 1>>>(script, values);
    cudaDeviceSynchronize();
    printf("  %s", text);
    for (int i = 0; i < length; i++) printf(" %.2f", values[i]);
    puts("");
  }
}

int main() {
  exercise<curandStateXORWOW_t>("XORWOW");
  exercise<curandStatePhilox4_32_10_t>("Philox");
  exercise<curandStateMRG32k3a_t>("MRG32k3a");
}
