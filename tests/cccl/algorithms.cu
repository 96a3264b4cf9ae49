// Thrust's and CUB's device-wide algorithms agree with the standard library's.
// RUN: %nvcc -arch=sm_90 --extended-lambda %s -o %t && %t | FileCheck %s
// CHECK: 9 of 9 agree
#include <algorithm>
#include <cub/device/device_histogram.cuh>
#include <numeric>
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/extrema.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/transform_reduce.h>
#include <vector>

static int checks, agreed;

static void check(const char *name, bool agrees)
{
    checks++, agreed += agrees;
    if (!agrees)
        printf("%s differs\n", name);
}

template <class Number> static bool same(const thrust::device_vector<Number> &device, const std::vector<Number> &host)
{
    std::vector<Number> copy(device.size());
    thrust::copy(device.begin(), device.end(), copy.begin());
    return copy == host;
}

int main(int argc, char **argv)
{
    const int n = argc > 1 ? atoi(argv[1]) : 100003;
    std::vector<int> numbers(n), expected(n);
    for (int i = 0; i < n; i++)
        numbers[i] = (int)(i * 2654435761u) >> 20;
    const thrust::device_vector<int> source(numbers.begin(), numbers.end());
    thrust::device_vector<int> result(n);

    check("reduce", thrust::reduce(source.begin(), source.end()) == std::reduce(numbers.begin(), numbers.end()));
    check("max_element", thrust::max_element(source.begin(), source.end()) - source.begin() ==
                             std::max_element(numbers.begin(), numbers.end()) - numbers.begin());
    auto twice = [] __host__ __device__(int i) { return 2.0 * i; };
    check("transform_reduce", thrust::transform_reduce(thrust::counting_iterator<int>(0), thrust::counting_iterator<int>(n),
                                                       twice, 0.0, cuda::std::plus<>()) == (double)n * (n - 1));

    thrust::exclusive_scan(source.begin(), source.end(), result.begin(), 5);
    std::exclusive_scan(numbers.begin(), numbers.end(), expected.begin(), 5);
    check("exclusive_scan", same(result, expected));

    result = source, expected = numbers;
    thrust::sort(result.begin(), result.end());
    std::sort(expected.begin(), expected.end());
    check("radix sort", same(result, expected));

    auto by_last_digit = [] __host__ __device__(int a, int b) { return a % 10 < b % 10; };
    thrust::stable_sort(result.begin(), result.end(), by_last_digit);
    std::stable_sort(expected.begin(), expected.end(), by_last_digit);
    check("merge sort", same(result, expected));

    auto is_odd = [] __host__ __device__(int a) { return a % 2 != 0; };
    result.resize(thrust::copy_if(source.begin(), source.end(), result.begin(), is_odd) - result.begin());
    expected.erase(std::copy_if(numbers.begin(), numbers.end(), expected.begin(), is_odd), expected.end());
    check("copy_if", same(result, expected));

    enum { BINS = 64 };
    thrust::device_vector<int> bins(BINS);
    thrust::device_vector<char> scratch;
    size_t bytes = 0;
    for (int pass = 0; pass < 2; pass++, scratch.resize(bytes))
        cub::DeviceHistogram::HistogramEven(pass ? scratch.data().get() : nullptr, bytes, source.data().get(),
                                            bins.data().get(), BINS + 1, -2048, 2048, n);
    expected.assign(BINS, 0);
    for (int number : numbers)
        expected[(number + 2048) / 64]++;
    check("histogram", same(bins, expected));
    check("status", cudaDeviceSynchronize() == cudaSuccess);
    printf("%d of %d agree\n", agreed, checks);
}
