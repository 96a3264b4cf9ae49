// Objects with members of their own to copy and destroy them, as arguments and within nvstd::function.
// RUN: %nvcc %s -o %t && %t | FileCheck %s --match-full-lines
#include <nvfunctional>

struct Owner {
    int *count;
    __device__ explicit Owner(int *count) : count(count)
    {
    }
    __device__ Owner(Owner &&other) : count(other.count)
    {
        other.count = nullptr;
    }
    __device__ ~Owner()
    {
        if (count)
            ++*count;
    }
};

struct Inward {
    int value, *self;
    __device__ explicit Inward(int value) : value(value), self(&this->value)
    {
    }
    __device__ Inward(const Inward &other) : Inward(other.value)
    {
    }
};

__device__ __noinline__ void consume(Owner owner)
{
    Owner kept(static_cast<Owner &&>(owner));
}

__device__ int increase(Inward copy)
{
    copy.value++;
    return *copy.self;
}

// CHECK: destroyed 2, increased 5 from 4
__global__ void arguments(void (*none)(Owner))
{
    int count = 0;
    consume(Owner(&count));
    (none ? none : consume)(Owner(&count));
    Inward first(4);
    printf("destroyed %d, increased %d from %d\n", count, increase(first), first.value);
}

struct Large {
    int all[20];
    __device__ int operator()() const
    {
        return all[19];
    }
};

__device__ int one()
{
    return 1;
}

__host__ __device__ int two()
{
    return 2;
}

// CHECK-NEXT: 1 2 10 7 1
// CHECK-NEXT: 7 1 1 1 7
__global__ void functions(int ten)
{
    Large large;
    large.all[19] = 7;
    nvstd::function<int()> a = one, b = two, c = [&] { return ten; }, d = large, e;
    printf("%d %d %d %d %d\n", a(), b(), c(), d(), e == nullptr);
    e = d;
    swap(a, d);
    c = nullptr;
    b = one;
    printf("%d %d %d %d %d\n", a(), b(), !c, d(), e());
}

// CHECK-NEXT: host 2 4
int main()
{
    arguments<<<1, 1>>>(nullptr);
    functions<<<1, 1>>>(10);
    cudaError_t status = cudaDeviceSynchronize();
    nvstd::function<int()> named = two, unnamed = [] { return 4; };
    printf("host %d %d\n", named(), unnamed());
    return status;
}
