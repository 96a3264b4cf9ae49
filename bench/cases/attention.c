/* Heads of 32 over sequences of 512. */
#include "case.h"
#include <math.h>

enum { SIZE = 32, LENGTH = 512 };
static const float SCALE = 0.17677669f; /* 1 / sqrt(SIZE) */
static int heads;
static float (*queries)[SIZE], (*keys)[SIZE], (*values)[SIZE], (*out)[SIZE];

/* Scores stay within 6 of zero here, so the softmax needs no shift. */
static void reference(void)
{
#pragma omp parallel for
    for (int i = 0; i < heads * LENGTH; i++) {
        int first = i - i % LENGTH;
        float mix[SIZE] = {0}, total = 0;
        for (int j = first; j < first + LENGTH; j++) {
            float score = 0;
#pragma omp simd reduction(+ : score)
            for (int d = 0; d < SIZE; d++)
                score += queries[i][d] * keys[j][d];
            float weight = expf(score * SCALE);
            total += weight;
            for (int d = 0; d < SIZE; d++)
                mix[d] += weight * values[j][d];
        }
        for (int d = 0; d < SIZE; d++)
            out[i][d] = mix[d] / total;
    }
}

void attention_case(Case *c)
{
    heads = 8 * c->scale;
    int count = heads * LENGTH * SIZE;
    queries = (float (*)[SIZE])random_floats(c, count, -1, 1);
    keys = (float (*)[SIZE])random_floats(c, count, -1, 1);
    values = (float (*)[SIZE])random_floats(c, count, -1, 1);
    out = (float (*)[SIZE])float_buffer(c, count);
    int_arg(c, LENGTH);
    float_arg(c, SCALE);
    cover(c, (Dim){LENGTH, heads, 1}, (Dim){64, 1, 1});
    c->reference = reference;
    c->abs_tol = 5e-6;
}
