/* Prices of European options: mostly transcendental functions. */
#include "case.h"
#include <math.h>

static const float RATE = 0.03f, VOL = 0.25f;
static int n;
static float *spot, *strike, *years, *call, *put;

static float normal_cdf(float x)
{
    float t = 1 / (1 + 0.2316419f * fabsf(x));
    float poly =
        t * (0.31938153f + t * (-0.35656378f + t * (1.7814779f + t * (-1.821256f + t * 1.3302744f))));
    float tail = 0.39894228f * expf(-0.5f * x * x) * poly;
    return x > 0 ? 1 - tail : tail;
}

static void reference(void)
{
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        float s = spot[i], k = strike[i], t = years[i];
        float spread = VOL * sqrtf(t);
        float d1 = (logf(s / k) + (RATE + 0.5f * VOL * VOL) * t) / spread;
        float n1 = normal_cdf(d1), n2 = normal_cdf(d1 - spread);
        float present = k * expf(-RATE * t);
        call[i] = s * n1 - present * n2;
        put[i] = present * (1 - n2) - s * (1 - n1);
    }
}

void blackscholes_case(Case *c)
{
    n = 4000000 * c->scale;
    spot = random_floats(c, n, 50, 150);
    strike = random_floats(c, n, 50, 150);
    years = random_floats(c, n, 0.25f, 5);
    call = float_buffer(c, n);
    put = float_buffer(c, n);
    float_arg(c, RATE);
    float_arg(c, VOL);
    int_arg(c, n);
    cover(c, (Dim){n, 1, 1}, (Dim){256, 1, 1});
    c->reference = reference;
    c->abs_tol = 3e-4;
}
