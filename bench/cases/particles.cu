// Moves an array of structures one step, with a bounce at the floor.
typedef struct {
    float x, y, z;
    float vx, vy, vz;
} Particle;

__global__ void particles(GLOBAL const Particle *in, GLOBAL Particle *out, float dt, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    Particle p = in[i];
    if (p.y < 0.0f && p.vy < 0.0f)
        p.vy *= -0.8f;
    p.vy -= 9.8f * dt;
    p.x += p.vx * dt;
    p.y += p.vy * dt;
    p.z += p.vz * dt;
    out[i] = p;
}
