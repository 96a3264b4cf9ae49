__device__ int mark = 'M' | 'A' << 8 | 'R' << 16 | 'K' << 24;
__managed__ int calls;

extern "C" __global__ void tell(int *result) { *result = mark * (NUMBER + 2) + calls++; }
