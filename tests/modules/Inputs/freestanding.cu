#include <cooperative_groups.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#if defined M_PI || defined INT_MAX || defined NAN || defined EOF
#error "a header of the host's is here"
#endif

typedef long long int64_t;
typedef unsigned long long uint64_t;
struct FILE;

namespace std
{
template <class Type> struct remove_reference;
double abs(double x)
{
    return x < 0 ? -x : x;
}
} // namespace std

static_assert(sizeof pow(2.0f, 2) == 8 && sizeof pow(2.0f, 2.0f) == 4 && sizeof abs(1.0f) == 4, "");
static_assert(sizeof sqrt(2) == 8 && sizeof fmax(1.0f, 0) == 8, "");

template <class Type> int64_t sum(Type &&values)
{
    int64_t total = 0;
    for (int value : std::forward<Type>(values))
        total += value;
    return total;
}

extern "C" __global__ void names(int64_t *results)
{
    assert(results != NULL);
    std::initializer_list<int> list = {1, 2, 3};
    int *heap = new int[2];
    results[0] = sum(std::move(list));
    results[1] = *new (heap) int(7) + cooperative_groups::this_thread_block().size();
    results[2] = 4 * (std::abs(-1.5) + abs(-0.25f));
    results[3] = isnan(nanf("")) + isinf(1.0) + isfinite(1) + signbit(-0.0f);
    results[4] = 4 * ((float)(__half(1.5f) * __half(3)) + (float)__nv_bfloat16(0.25f));
    delete[] heap;
}
