/* The inputs, the timing rule and the check, shared by all hosts.
 * Usage: HOST [--scale N] [CASE...]. Prints "name best-ms ok|WRONG|unsupported" per case. */
#include "case.h"
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { TAIL_BYTES = 4096, MAX_SCALE = 64, MIN_TIMINGS = 3 };
static const double WARM_UP_MS = 30, TIMING_MS = 150;

#define CASE(name) void name##_case(Case *);
#include "cases.inc"
#undef CASE

static const struct {
    const char *name;
    void (*describe)(Case *);
} cases[] = {
#define CASE(name) {#name, name##_case},
#include "cases.inc"
};
enum { CASES = sizeof cases / sizeof *cases };

static void *allocate(size_t bytes)
{
    void *p;
    if (posix_memalign(&p, 256, bytes)) {
        fputs("out of memory\n", stderr);
        exit(2);
    }
    return p;
}

static void *add_buffer(Case *c, size_t count, int is_float)
{
    size_t bytes = count * 4 + TAIL_BYTES;
    void *data = memset(allocate(bytes), 0x70 + c->args, bytes);
    c->arg[c->args++] = (Arg){.data = data, .bytes = bytes, .is_float = is_float};
    return data;
}

float *float_buffer(Case *c, size_t count)
{
    return add_buffer(c, count, 1);
}
int *int_buffer(Case *c, size_t count)
{
    return add_buffer(c, count, 0);
}
void int_arg(Case *c, int value)
{
    c->arg[c->args++].scalar.i = value;
}
void float_arg(Case *c, float value)
{
    c->arg[c->args++].scalar.f = value;
}

unsigned random_bits(Case *c)
{
    unsigned long long x = ++c->seed * 0x9e3779b97f4a7c15ull;
    return (x ^ x >> 29) * 0xd1342543de82ef95ull >> 32;
}

float *random_floats(Case *c, size_t count, float low, float high)
{
    float *p = float_buffer(c, count);
    for (size_t i = 0; i < count; i++)
        p[i] = low + (high - low) * (int)(random_bits(c) >> 8) * 0x1p-24f;
    return p;
}

int scaled_side(const Case *c, int base, int power)
{
    return base + 128 * (int)lround(base * (pow(c->scale, 1.0 / power) - 1) / 128);
}

void cover(Case *c, Dim threads, Dim block)
{
    c->block = block;
    c->grid = (Dim){(threads.x + block.x - 1) / block.x, (threads.y + block.y - 1) / block.y,
                    (threads.z + block.z - 1) / block.z};
}

/* On a busy machine, one worker's processor time is steadier than the clock. */
static double now_ms(void)
{
    struct timespec t;
    clock_gettime(getenv("BENCH_CPU_TIME") ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_MONOTONIC, &t);
    return t.tv_sec * 1e3 + t.tv_nsec * 1e-6;
}

/* The best time of one launch, over at least `timings` timings and `budget` milliseconds. */
static double best_ms(const Case *c, int timings, double budget)
{
    double best = INFINITY;
    for (double end = now_ms() + budget; timings > 0 || now_ms() < end; timings--) {
        double start = now_ms();
        for (int i = 0; i < c->batch; i++)
            device_launch(c);
        best = fmin(best, (now_ms() - start) / c->batch);
    }
    return best;
}

static int matches(const Case *c, const Arg *want, const void *got)
{
    const float *gf = got, *wf = want->data;
    const int *gi = got, *wi = want->data;
    size_t count = (want->bytes - TAIL_BYTES) / 4, misses = 0;
    if (want->is_float)
        for (size_t i = 0; i < count; i++)
            misses += !(fabsf(gf[i] - wf[i]) <= c->abs_tol + c->rel_tol * fabsf(wf[i]));
    else
        for (size_t i = 0; i < count; i++)
            misses += gi[i] != wi[i];
    return misses <= c->outliers * count && !memcmp(gi + count, wi + count, TAIL_BYTES);
}

#define EACH_BUFFER(c, i)               \
    for (int i = 0; i < (c)->args; i++) \
        if ((c)->arg[i].data)

/* Times the case, then checks one more launch from fresh inputs. Returns 0 if it is wrong. */
static int measure(const Case *c)
{
    void *fresh[MAX_ARGS] = {0}, *got[MAX_ARGS] = {0};
    EACH_BUFFER (c, i) {
        fresh[i] = memcpy(allocate(c->arg[i].bytes), c->arg[i].data, c->arg[i].bytes);
        device_write(c, i, fresh[i]);
    }
    device_launch(c);
    best_ms(c, 0, WARM_UP_MS);
    double ms = best_ms(c, MIN_TIMINGS, TIMING_MS);

    EACH_BUFFER (c, i)
        device_write(c, i, fresh[i]);
    device_launch(c);
    for (int i = 0; i < MAX_ARGS; i++) {
        if (!fresh[i])
            continue;
        device_read(c, i, got[i] = allocate(c->arg[i].bytes));
        memcpy(c->arg[i].data, fresh[i], c->arg[i].bytes);
        free(fresh[i]);
    }
    c->reference();
    int ok = 1;
    for (int i = 0; i < MAX_ARGS; i++) {
        ok &= !got[i] || matches(c, &c->arg[i], got[i]);
        free(got[i]);
    }
    printf("%-16s %12.6f %s\n", c->name, ms, ok ? "ok" : "WRONG");
    return ok;
}

static int run(int index, int scale)
{
    Case c = {.name = cases[index].name, .scale = scale, .batch = 1};
    cases[index].describe(&c);
    int ok = 1;
    if (device_open(&c)) {
        ok = measure(&c);
        device_close(&c);
    } else {
        printf("%-16s %12s unsupported\n", c.name, "nan");
    }
    fflush(stdout);
    EACH_BUFFER (&c, i)
        free(c.arg[i].data);
    return ok;
}

static int find_case(const char *name)
{
    for (int i = 0; i < CASES; i++)
        if (strcmp(name, cases[i].name) == 0)
            return i;
    fprintf(stderr, "there is no case %s\n", name);
    exit(2);
}

int main(int argc, char **argv)
{
    long scale = 1;
    int first = 1, ok = 1;
    if (argc > 1 && strcmp(argv[1], "--scale") == 0) {
        scale = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
        first = 3;
    }
    if (scale < 1 || scale > MAX_SCALE) {
        fprintf(stderr, "usage: %s [--scale 1..%d] [CASE...]\n", argv[0], MAX_SCALE);
        return 2;
    }
    for (int i = first; i < argc; i++)
        ok &= run(find_case(argv[i]), scale);
    for (int i = 0; first == argc && i < CASES; i++)
        ok &= run(i, scale);
    return !ok;
}
