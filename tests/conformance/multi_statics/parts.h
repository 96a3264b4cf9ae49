#pragma once
__global__ void ramp(int *v);
void applyOther(int *v, int n, int newFactor);
int total(const int *v, int n);
template <int N> __global__ void offset(int *v)
{
    v[threadIdx.x] += N;
}
