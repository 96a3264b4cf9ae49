// What device code has of the C and C++ libraries, with overloads chosen as nvcc chooses them.
// RUN: %nvcc %s -o %t
// RUN: %both %t | FileCheck %s
#include "Inputs/check.h"

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <cuComplex.h>
#include <limits>
#include <math_constants.h>
#include <tuple>
#include <type_traits>
#include <utility>

template <class Expected, class Value> __host__ __device__ bool is(Value value, double expected)
{
    return std::is_same<Expected, Value>::value && fabs(value - expected) <= 1e-6 * fabs(expected);
}

__host__ __device__ void overloads(int two)
{
    float single = two;
    double twice = two;
    EXPECT(is<float>(sqrt(single), M_SQRT2) && is<double>(sqrt(two), M_SQRT2) && is<float>(std::exp(single), M_E * M_E));
    EXPECT(is<double>(std::log(two), M_LN2) && is<float>(std::atan2(single, single), M_PI_4) && is<double>(atan2(two, single), M_PI_4));
    EXPECT(is<double>(pow(two, 3), 8) && is<double>(std::pow(twice, 3), 8) && is<double>(pow(single, 0.5), M_SQRT2) && pow(single, 3) == 8);
    EXPECT(is<double>(std::fmod(7, twice), 1) && is<double>(std::fma(two, single, 1), 5) && is<double>(fmax(single, 3.0), 3));
    EXPECT(is<float>(abs(-single), 2) && is<double>(std::abs(-twice), 2) && is<int>(std::abs(-two), 2) && is<long long>(std::abs(-2LL * two), 4));
    EXPECT(is<float>(std::floor(single / 3), 0) && is<double>(ceil(two), 2) && is<long>(std::lround(single), 2) && is<float>(std::ldexp(single, 2), 8));
    EXPECT(is<float>(std::erf(single), 0.995322265) && is<float>(std::tanh(single), 0.96402758) && is<double>(std::hypot(3, 2 * twice), 5));
    EXPECT(std::isnan(sqrtf(-single)) && isinf(1 / (twice - 2)) && std::isfinite(single) && std::signbit(-twice) && !isnan(single));
    EXPECT(is<unsigned>(min(two, 3U), 2) && is<double>(max(single, 1.0), 2) && is<float>(max(NAN, single), 2) && is<unsigned long>(min(sizeof two, 9L), 4));
    EXPECT(is<float>(rsqrtf(single), M_SQRT1_2) && is<double>(rcbrt(4 * twice), 0.5) && is<float>(sinpif(single / 8), M_SQRT1_2));
    EXPECT(is<double>(normcdf(twice), 0.977249868) && is<double>(normcdfinv(normcdf(-twice)), -2) && is<double>(erfinv(erf(twice)), 2));
    EXPECT(is<double>(erfcx(20 * twice), 0.0141003360) && is<float>(erfcinvf(erfcf(single)), 2) && is<double>(cospi(twice + 1), -1));

    std::array<int, 3> array = {1, two, 3};
    std::pair<int, float> pair(std::move(two), 1);
    EXPECT(std::max(array[1], 1) == 2 && std::min({5, two, 3}) == 2 && std::clamp(7, 0, two) == 2 && std::get<0>(std::make_tuple(pair.first)) == 2);
    EXPECT(std::numeric_limits<float>::max() == FLT_MAX && CUDART_PI == M_PI && -CUDART_INF_F < -FLT_MAX);

    cuComplex a = make_cuComplex(1, single), b = make_cuFloatComplex(3, -4), product = cuCmulf(a, b);
    EXPECT(cuCrealf(product) == 11 && cuCimagf(product) == 2 && cuCabsf(b) == 5 && cuCfmaf(a, b, cuConjf(a)).y == 0);
    cuDoubleComplex huge = make_cuDoubleComplex(3e300, -4e300), quotient = cuCdiv(cuCmul(cuComplexFloatToDouble(a), huge), huge);
    EXPECT(is<double>(quotient.x, 1) && is<double>(quotient.y, 2));
}

__global__ void on_device(int two) { overloads(two); }

static_assert(sizeof(char3) == 3 && alignof(uchar4) == 4 && alignof(short2) == 4 && sizeof(float3) == 12 && alignof(float4) == 16);
static_assert(alignof(double2) == 16 && alignof(double4) == 16 && alignof(double4_32a) == 32 && alignof(longlong3) == 8 && dim3(5).z == 1);

__global__ void cache_hints(float4 *vectors)
{
    __shared__ int shared;
    __stcs(&vectors[1], make_float4(1, 2, 3, 4));
    __stwt(&vectors[0].y, 5);
    EXPECT(__ldg(&vectors[1]).z == 3 && __ldcv(&vectors[1]).w == 4 && __ldcg(&vectors[0].y) == 5);
    EXPECT(__isShared(&shared) && !__isShared(vectors) && __isGlobal(vectors));
}

struct Node {
    Node *next = nullptr;
    int *values = new int[8]();
    __device__ Node() {}
    __device__ ~Node() { delete[] values; }
};

__global__ void allocate(Node **nodes)
{
    Node *node = nodes[threadIdx.x] = new Node;
    node->next = new (malloc(sizeof(Node))) Node;
    memset(node->values, 1, 4 * sizeof(int));
    memcpy(node->next->values + 4, node->values, threadIdx.x % 5 * sizeof(int));
    EXPECT((size_t)node % 16 == 0 && malloc(1UL << 40) == nullptr);
}

__global__ void release(Node **nodes)
{
    Node *node = nodes[threadIdx.x];
    EXPECT(node->next->values[5] == (threadIdx.x % 5 >= 2 ? 0x01010101 : 0));
    node->next->~Node();
    free(node->next);
    delete node;
}

// CHECK: [  7] [2.50] [text] [-5000000000] [x] [ff]
// CHECK: from std
__global__ void print()
{
    printf("[%3d] [%.2f] [%s] [%lld] [%c] [%x]\n", 7, 2.5f, "text", -5000000000LL, 'x', (unsigned char)255);
    std::printf("from std\n");
}

int main()
{
    overloads(2);
    on_device<<<1, 1>>>(2);
    cache_hints<<<1, 1>>>(shared_with_device<float4>(2));
    Node **nodes = shared_with_device<Node *>(50);
    allocate<<<1, 50>>>(nodes);
    release<<<1, 50>>>(nodes);
    print<<<1, 1>>>();
    return finish();
}
