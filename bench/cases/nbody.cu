// All-pairs gravity. A block passes the bodies (x, y, z and mass) through shared memory, a tile at a time.
#define NBODY_TILE 128

__global__ void nbody(GLOBAL const float4 *bodies, GLOBAL float4 *pull, int n, float softening)
{
    __shared__ float4 tile[NBODY_TILE];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 self = bodies[i];
    float ax = 0.0f, ay = 0.0f, az = 0.0f;
    for (int base = 0; base < n; base += NBODY_TILE) {
        tile[threadIdx.x] = bodies[base + threadIdx.x];
        __syncthreads();
        for (int j = 0; j < NBODY_TILE; j++) {
            float4 other = tile[j];
            float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
            float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + softening);
            float strength = other.w * inverse * inverse * inverse;
            ax += dx * strength;
            ay += dy * strength;
            az += dz * strength;
        }
        __syncthreads();
    }
    pull[i] = make_float4(ax, ay, az, 0.0f);
}
