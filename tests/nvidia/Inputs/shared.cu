// Two cards use a managed variable, and the one that pinned it is reset. Then a stream gets priorities.
__managed__ int visits;

__global__ void visit() { visits++; }

int main()
{
    for (int device = 0; device < 2; device++) {
        cudaSetDevice(device);
        visit<<<1, 1>>>();
    }
    cudaSetDevice(0);
    cudaDeviceReset();

    cudaStream_t stream;
    cudaStreamAttrValue value = {};
    value.priority = -2;
    cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -9);
    cudaStreamSetAttribute(stream, cudaStreamAttributePriority, &value);
    return cudaGetLastError();
}
