// The normal distribution function, by formula 26.2.17 of Abramowitz and Stegun.
__device__ float normal_cdf(float x)
{
    float t = 1.0f / (1.0f + 0.2316419f * fabsf(x));
    float poly =
        t * (0.31938153f + t * (-0.35656378f + t * (1.7814779f + t * (-1.821256f + t * 1.3302744f))));
    float tail = 0.39894228f * expf(-0.5f * x * x) * poly;
    return x > 0.0f ? 1.0f - tail : tail;
}

__global__ void blackscholes(GLOBAL const float *spot, GLOBAL const float *strike, GLOBAL const float *years,
                             GLOBAL float *call, GLOBAL float *put, float rate, float vol, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float s = spot[i], k = strike[i], t = years[i];
    float spread = vol * sqrtf(t);
    float d1 = (logf(s / k) + (rate + 0.5f * vol * vol) * t) / spread;
    float n1 = normal_cdf(d1), n2 = normal_cdf(d1 - spread);
    float present = k * expf(-rate * t);
    call[i] = s * n1 - present * n2;
    put[i] = present * (1.0f - n2) - s * (1.0f - n1);
}
