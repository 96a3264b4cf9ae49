// Tries each case of the table that CASES names against its scalar reference. A trial lays operands out in an
// arena, runs the intrinsic on a copy in NRAM, and compares every element of the arena: so it also sees a
// write past the end. The reference reads the untouched original, which is what overlap must amount to.
//
//     CASE(types, call, reference)    `types` is a condition on T; `reference` is a statement
//     NEAR(types, call, reference)    the same, within a few units in the last place
//
// Both see d, a, b, c, the scalar s, the length n, and a lesser length k.
#include <bang.h>

#include <limits>
#include <random>
#include <vector>

enum { ARENA = 6144, APART = 1400 };

struct trial {
    int d, a, b, c, n, k;
};

template <class T> constexpr bool is_real = !std::is_integral<T>::value;
template <class T> constexpr bool is_float = std::is_same<T, float>::value;
template <class T> constexpr bool is_half = std::is_same<T, half>::value;
template <class T> constexpr bool is_int = std::is_same<T, int>::value;

#define EACH(i, count) for (int i = 0; i < (count); i++)
#define MAP(...)                                              \
    EACH(i, n)                                                \
    {                                                         \
        [[maybe_unused]] double x = a[i], y = b[i], z = c[i]; \
        d[i] = make<T>(__VA_ARGS__);                          \
    }
#define NEAR CASE
#define OPERANDS(results, sources)                                                                     \
    [[maybe_unused]] T *d = results + t.d, *a = sources + t.a, *b = sources + t.b, *c = sources + t.c; \
    [[maybe_unused]] T s = (T)3;                                                                       \
    [[maybe_unused]] int n = t.n, k = t.k

template <class T> T make(double value)
{
    return is_real<T> ? (T)value : (T)(long)value;
}

template <class T> __mlu_global__ void run(T *memory, int line, trial t)
{
    __nram__ T arena[ARENA];
    __memcpy(arena, memory, sizeof arena, GDRAM2NRAM);
    OPERANDS(arena, arena);
    switch (line) {
#define CASE(types, call, ...) \
    case __LINE__:             \
        if constexpr (types)   \
            call;              \
        break;
#include CASES
#undef CASE
    }
    __memcpy(memory, arena, sizeof arena, NRAM2GDRAM);
}

static int failures, cases;

static std::vector<trial> trials()
{
    std::vector<trial> all;
    for (int n : {1, 7, 16, 33, 64, 130, 301}) {
        int k = n / 3 + 1, far = 3 * APART;
        all.push_back({0, APART, 2 * APART, far, n, k});
        all.push_back({3, APART + 1, 2 * APART + 2, far + 5, n, k});
        all.push_back({APART, APART, 2 * APART, far, n, k});
        all.push_back({APART, 0, APART, APART, n, k});
        all.push_back({APART, APART + 1, APART + n / 2, far, n, k});
        all.push_back({APART, APART - 1, APART - n / 2, APART - 2, n, k});
    }
    return all;
}

template <class T> bool agree(T got, T wanted, double tolerance)
{
    double x = got, y = wanted;
    return x == y || !memcmp(&got, &wanted, sizeof got) ||
           (tolerance && ((x != x && y != y) || fabs(x - y) <= tolerance * (fabs(y) + 0.25)));
}

template <class T, class Reference>
void try_case(std::vector<T> &original, int line, const char *call, double tolerance, Reference reference)
{
    static T *memory;
    if (!memory)
        CNRT_CHECK(cnrtMalloc(&memory, ARENA * sizeof(T)));
    cases++;
    for (trial t : trials()) {
        std::vector<T> wanted = original, got(ARENA);
        reference(wanted.data(), original.data(), t);
        CNRT_CHECK(cnrtMemcpy(memory, original.data(), ARENA * sizeof(T), cnrtMemcpyHostToDev));
        run<T><<<cnrtDim3_t{1, 1, 1}, cnrtFuncTypeBlock, 0>>>(memory, line, t);
        CNRT_CHECK(cnrtGetLastError());
        CNRT_CHECK(cnrtMemcpy(got.data(), memory, ARENA * sizeof(T), cnrtMemcpyDevToHost));
        if (!memcmp(got.data(), wanted.data(), ARENA * sizeof(T)))
            continue;
        EACH(i, ARENA)
        if (!agree(got[i], wanted[i], tolerance)) {
            printf("%s, size %zu, d=%d a=%d b=%d n=%d: d[%d] is %a, not %a\n", call, sizeof(T), t.d, t.a, t.b,
                   t.n, i - t.d, (double)got[i], (double)wanted[i]);
            failures++;
            return;
        }
    }
}

// Small multiples of a quarter, so that sums and products are exact and elements often equal or zero.
template <class T> T tame(std::mt19937 &random)
{
    int value = random() % 5 ? (int)(random() % 25) - 12 : 0;
    return is_real<T> ? (T)(value / 4.0f) : (T)value;
}

template <class T> void try_type(T (*draw)(std::mt19937 &) = tame<T>)
{
    std::mt19937 random;
    std::vector<T> original(ARENA);
    for (T &element : original)
        element = draw(random);
    [[maybe_unused]] double tolerance = is_float<T> ? 1e-6 : is_half<T> ? 1e-3 : 8e-3;
#define CHECK(within, types, text, ...)                                                  \
    if constexpr (types)                                                                 \
        try_case(original, __LINE__, text, within, [](T *results, T *sources, trial t) { \
            OPERANDS(results, sources);                                                  \
            __VA_ARGS__;                                                                 \
        });
#undef NEAR
#define CASE(types, call, ...) CHECK(0, types, #call, __VA_ARGS__)
#define NEAR(types, call, ...) CHECK(tolerance, types, #call, __VA_ARGS__)
#include CASES
}

static int report()
{
    printf("%d cases, %d failures\n", cases, failures);
    return failures != 0;
}
