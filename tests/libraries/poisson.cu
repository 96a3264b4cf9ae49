// Poisson numbers are not NVIDIA's, so they are held to the distribution: by Pearson's test, and by their largest.
// RUN: %nvcc -O1 %s -lcurand -o %t && %t
#include "../runtime/Inputs/check.h"

#include <curand.h>
#include <curand_kernel.h>

const int COUNT = 1 << 16, THREADS = 32;
const double MEANS[] = {0.1, 1, 10, 63, 64, 500, 3999, 4001, 20000}; // either side of each change of method

static double probability(double outcome, double mean)
{
    return exp(outcome * log(mean) - mean - lgamma(outcome + 1));
}

static void judge(const unsigned *values, double mean)
{
    OK(cudaDeviceSynchronize());
    unsigned largest = 0;
    for (int i = 0; i < COUNT; i++)
        largest = max(largest, values[i]);
    HOLDS(probability(largest, mean) > 1e-11);
    int *counts = new int[largest + 1](), bins = 0;
    for (int i = 0; i < COUNT; i++)
        counts[values[i]]++;
    double expected = 0, seen = 0, sum = 0;
    for (unsigned outcome = 0; outcome <= largest; outcome++) {
        expected += COUNT * probability(outcome, mean);
        seen += counts[outcome];
        if (expected < 200)
            continue;
        sum += (seen - expected) * (seen - expected) / expected;
        expected = seen = 0;
        bins++;
    }
    HOLDS(sum < bins + 5 * sqrt(2.0 * bins));
    delete[] counts;
}

__global__ void draw(unsigned *values, double mean)
{
    curandStatePhilox4_32_10_t state;
    curand_init(7, threadIdx.x, 0, &state);
    for (int i = threadIdx.x; i < COUNT; i += THREADS)
        values[i] = curand_poisson(&state, mean);
}

int main()
{
    unsigned *values;
    OK(cudaMallocManaged(&values, COUNT * sizeof *values));
    for (double mean : MEANS) {
        draw<<<1, THREADS>>>(values, mean);
        judge(values, mean);
    }
    const curandRngType_t types[] = {CURAND_RNG_PSEUDO_XORWOW, CURAND_RNG_PSEUDO_MTGP32, CURAND_RNG_QUASI_SOBOL32};
    for (curandRngType_t type : types) {
        curandGenerator_t generator;
        OK(curandCreateGenerator(&generator, type));
        for (double mean : MEANS) {
            OK(curandGeneratePoisson(generator, values, COUNT, mean));
            judge(values, mean);
        }
        OK(curandDestroyGenerator(generator));
    }
    HOLDS(probability(__heddle_poisson(1, 1), 1) > 1e-11); // a uniform float is 1 once in 2^25 draws
    return finish();
}
