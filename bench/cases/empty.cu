__global__ void empty(int unused)
{
}
