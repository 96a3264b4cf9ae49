/* cuRAND's host API. */
#include "libraries/rand/directions.h"
#include "libraries/rand/draw.h"
#include "libraries/vendor.h"

enum { XORWOW_LANES = 4096, MRG_LANES = 81920, PHILOX_LANES = 65536, MT19937_LANES = 8192 };
enum { MTGP_LANES = 192, LEGACY_MTGP_LANES = 64, MAX_LAMBDA = 400000 };

struct curandGenerator_st {
    struct draw next;
    uint64_t offset; /* where a new seed starts */
    curandOrdering_t ordering;
    int device;
    cudaStream_t stream;
    curandGenerator_t vendor;
};

#define VENDOR(...) HAND_OVER(VENDOR_RAND, CURAND_STATUS_INITIALIZATION_FAILED, __VA_ARGS__)

/* Begins each call that takes a generator. */
#define ENTER(name, ...)                               \
    REQUIRE(generator, CURAND_STATUS_NOT_INITIALIZED); \
    if (generator->vendor)                             \
    return vendor_enter() ? VENDOR(name, generator->vendor, ##__VA_ARGS__) : CURAND_STATUS_PREEXISTING_FAILURE

static curandStatus_t refuse_scrambling(curandStatus_t status)
{
    SAY_ONCE("on a CPU, cuRAND has no scrambled Sobol sequences: use the plain ones");
    return status;
}

static curandStatus_t choose_engine(struct draw *draw, curandRngType_t type)
{
    switch (type) {
    case CURAND_RNG_PSEUDO_DEFAULT:
    case CURAND_RNG_PSEUDO_XORWOW: draw->engine = ENGINE_XORWOW, draw->lane_count = XORWOW_LANES; break;
    case CURAND_RNG_PSEUDO_MRG32K3A: draw->engine = ENGINE_MRG, draw->lane_count = MRG_LANES; break;
    case CURAND_RNG_PSEUDO_MTGP32: draw->engine = ENGINE_MTGP, draw->lane_count = MTGP_LANES; break;
    case CURAND_RNG_PSEUDO_MT19937: draw->engine = ENGINE_MT19937, draw->lane_count = MT19937_LANES; break;
    case CURAND_RNG_PSEUDO_PHILOX4_32_10:
        draw->engine = ENGINE_PHILOX, draw->lane_count = PHILOX_LANES;
        break;
    case CURAND_RNG_QUASI_DEFAULT:
    case CURAND_RNG_QUASI_SOBOL32: draw->engine = ENGINE_SOBOL32; break;
    case CURAND_RNG_QUASI_SOBOL64: draw->engine = ENGINE_SOBOL64; break;
    case CURAND_RNG_QUASI_SCRAMBLED_SOBOL32:
    case CURAND_RNG_QUASI_SCRAMBLED_SOBOL64: return refuse_scrambling(CURAND_STATUS_TYPE_ERROR);
    default: return CURAND_STATUS_TYPE_ERROR;
    }
    return CURAND_STATUS_SUCCESS;
}

static size_t lane_bytes(enum engine engine)
{
    return engine == ENGINE_MT19937 ? sizeof(struct twister)
           : engine == ENGINE_MTGP  ? sizeof(struct mtgp_lane)
                                    : sizeof(union lane);
}

static bool is_on_gpu(void)
{
    return !heddle_device_is_cpu() && vendor_enter();
}

static curandStatus_t create(curandGenerator_t *generator, curandRngType_t type, bool is_for_host)
{
    REQUIRE(generator, CURAND_STATUS_NOT_INITIALIZED);
    struct curandGenerator_st made = {
        .next = {.dimensions = 1, .starts_lanes = true, .is_for_host = is_for_host},
        .ordering = CURAND_ORDERING_PSEUDO_DEFAULT};
    REQUIRE(is_for_host || device_workers() > 0, CURAND_STATUS_INITIALIZATION_FAILED);
    if (!is_on_gpu())
        TRY(choose_engine(&made.next, type));
    else
        TRY(is_for_host ? VENDOR(curandCreateGeneratorHost, &made.vendor, type)
                        : VENDOR(curandCreateGenerator, &made.vendor, type));
    *generator = malloc(sizeof made + made.next.lane_count * lane_bytes(made.next.engine));
    REQUIRE(*generator, CURAND_STATUS_ALLOCATION_FAILED);
    cudaGetDevice(&made.device);
    made.next.lanes = made.next.lane_count ? (union lane *)(*generator + 1) : NULL;
    **generator = made;
    return CURAND_STATUS_SUCCESS;
}

EXPORT curandStatus_t curandCreateGenerator(curandGenerator_t *generator, curandRngType_t type)
{
    return create(generator, type, false);
}

EXPORT curandStatus_t curandCreateGeneratorHost(curandGenerator_t *generator, curandRngType_t type)
{
    return create(generator, type, true);
}

EXPORT curandStatus_t curandDestroyGenerator(curandGenerator_t generator)
{
    AUTO_FREE curandGenerator_t freed = generator;
    ENTER(curandDestroyGenerator);
    if (!generator->next.is_for_host)
        heddle_wait_for_device(generator->device);
    return CURAND_STATUS_SUCCESS;
}

EXPORT curandStatus_t curandSetStream(curandGenerator_t generator, cudaStream_t stream)
{
    REQUIRE(generator, CURAND_STATUS_NOT_INITIALIZED);
    generator->stream = stream;
    return CURAND_STATUS_SUCCESS;
}

static bool is_quasi(curandGenerator_t generator)
{
    return generator->next.engine >= ENGINE_SOBOL32;
}

/* With no offset, NVIDIA's Philox keeps its place among the first four numbers. */
static void restart(curandGenerator_t generator)
{
    struct draw *next = &generator->next;
    next->position =
        next->engine == ENGINE_PHILOX && !generator->offset ? next->position % 4 : generator->offset;
    next->starts_lanes = true;
}

EXPORT curandStatus_t curandSetPseudoRandomGeneratorSeed(curandGenerator_t generator, unsigned long long seed)
{
    ENTER(curandSetPseudoRandomGeneratorSeed, seed);
    REQUIRE(!is_quasi(generator), CURAND_STATUS_TYPE_ERROR);
    if (seed != generator->next.seed)
        restart(generator);
    generator->next.seed = seed;
    return CURAND_STATUS_SUCCESS;
}

EXPORT curandStatus_t curandSetGeneratorOffset(curandGenerator_t generator, unsigned long long offset)
{
    ENTER(curandSetGeneratorOffset, offset);
    REQUIRE(!draw_is_twisted(&generator->next), CURAND_STATUS_TYPE_ERROR);
    generator->offset = generator->next.position = offset;
    restart(generator);
    return CURAND_STATUS_SUCCESS;
}

/* NVIDIA's orders that suit a card are free to differ between cards, and are here the default one. */
static bool takes_ordering(const struct draw *draw, curandOrdering_t ordering)
{
    if (draw->engine >= ENGINE_SOBOL32)
        return ordering == CURAND_ORDERING_QUASI_DEFAULT;
    switch (ordering) {
    case CURAND_ORDERING_PSEUDO_DEFAULT:
    case CURAND_ORDERING_PSEUDO_LEGACY: return true;
    case CURAND_ORDERING_PSEUDO_BEST: return !draw->is_for_host || draw->engine != ENGINE_MT19937;
    case CURAND_ORDERING_PSEUDO_DYNAMIC: return !draw->is_for_host && draw->engine != ENGINE_MT19937;
    default: return false;
    }
}

EXPORT curandStatus_t curandSetGeneratorOrdering(curandGenerator_t generator, curandOrdering_t ordering)
{
    ENTER(curandSetGeneratorOrdering, ordering);
    struct draw *next = &generator->next;
    if (ordering == CURAND_ORDERING_PSEUDO_SEEDED && next->engine == ENGINE_XORWOW)
        SAY_ONCE("on a CPU, cuRAND does not support CURAND_ORDERING_PSEUDO_SEEDED");
    REQUIRE(takes_ordering(next, ordering), CURAND_STATUS_OUT_OF_RANGE);
    bool is_legacy = ordering == CURAND_ORDERING_PSEUDO_LEGACY;
    if (next->engine == ENGINE_MRG)
        next->lane_count = is_legacy ? XORWOW_LANES : MRG_LANES;
    if (next->engine == ENGINE_MTGP)
        next->lane_count = is_legacy ? LEGACY_MTGP_LANES : MTGP_LANES;
    if (ordering != generator->ordering && !is_quasi(generator))
        restart(generator);
    generator->ordering = ordering;
    return CURAND_STATUS_SUCCESS;
}

EXPORT curandStatus_t curandSetQuasiRandomGeneratorDimensions(curandGenerator_t generator,
                                                              unsigned dimensions)
{
    ENTER(curandSetQuasiRandomGeneratorDimensions, dimensions);
    REQUIRE(is_quasi(generator), CURAND_STATUS_TYPE_ERROR);
    REQUIRE(dimensions >= 1 && dimensions <= MAX_DIMENSIONS, CURAND_STATUS_OUT_OF_RANGE);
    generator->next.dimensions = dimensions;
    return CURAND_STATUS_SUCCESS;
}

static curandStatus_t check(const struct draw *draw)
{
    bool is_wide = draw->value_bytes == sizeof(uint64_t);
    if (draw->distribution == BITS && draw->count > 0)
        REQUIRE(is_wide == (draw->engine == ENGINE_SOBOL64), CURAND_STATUS_TYPE_ERROR);
    bool is_paired =
        (draw->distribution == NORMAL || draw->distribution == LOG_NORMAL) && draw->engine < ENGINE_PHILOX;
    REQUIRE(draw->count % (is_paired ? 2 : draw->dimensions) == 0, CURAND_STATUS_LENGTH_NOT_MULTIPLE);
    REQUIRE(draw->distribution != POISSON || (draw->mean > 0 && draw->mean <= MAX_LAMBDA),
            CURAND_STATUS_OUT_OF_RANGE);
    return CURAND_STATUS_SUCCESS;
}

/* The generator holds the request. */
static curandStatus_t generate(curandGenerator_t generator, const char *name)
{
    struct draw *draw = &generator->next;
    TRY(check(draw));
    if (is_quasi(generator))
        draw->directions = (const curandDirectionVectors64_t *)directions_64(draw->dimensions);
    struct heddle_routine routine = {name, draw_run, draw_units(draw), draw, sizeof *draw};
    for (uint64_t unit = 0; draw->is_for_host && unit < routine.units; unit++)
        REQUIRE(draw_run(draw, unit), CURAND_STATUS_ALLOCATION_FAILED);
    REQUIRE(draw->is_for_host || !heddle_launch_routine(generator->stream, &routine),
            CURAND_STATUS_PREEXISTING_FAILURE);
    uint64_t turns = draw_turns(draw);
    /* NVIDIA's Philox counts its offset up by fours, though it reads it by ones. A twister has none. */
    if (!draw_is_twisted(draw))
        generator->offset += draw->engine == ENGINE_PHILOX ? (draw->position % 4 + turns) / 4 : turns;
    draw->position += turns;
    draw->starts_lanes = false;
    return CURAND_STATUS_SUCCESS;
}

static curandStatus_t request(curandGenerator_t generator, const char *name, enum distribution distribution,
                              void *values, size_t value_bytes, size_t count, double mean, double deviation)
{
    struct draw *draw = &generator->next;
    draw->distribution = distribution;
    draw->values = values, draw->value_bytes = value_bytes, draw->count = count;
    draw->mean = mean, draw->deviation = deviation;
    return generate(generator, name);
}

/* Begins each call that puts work into the stream. */
#define ENTER_STREAM(name, ...)                                              \
    REQUIRE(generator, CURAND_STATUS_NOT_INITIALIZED);                       \
    if (generator->vendor) {                                                 \
        BORROW_STREAM(generator->stream, CURAND_STATUS_PREEXISTING_FAILURE); \
        TRY(VENDOR(curandSetStream, generator->vendor, native));             \
        return VENDOR(name, generator->vendor, ##__VA_ARGS__);               \
    }

EXPORT curandStatus_t curandGenerateSeeds(curandGenerator_t generator)
{
    ENTER_STREAM(curandGenerateSeeds)
    restart(generator);
    return request(generator, __func__, BITS, NULL, 0, 0, 0, 0);
}

#define PLAIN(name, distribution, Type)                                                      \
    EXPORT curandStatus_t name(curandGenerator_t generator, Type *values, size_t count)      \
    {                                                                                        \
        ENTER_STREAM(name, values, count)                                                    \
        return request(generator, #name, distribution, values, sizeof *values, count, 0, 0); \
    }

#define SHAPED(name, distribution, Type)                                                                \
    EXPORT curandStatus_t name(curandGenerator_t generator, Type *values, size_t count, Type mean,      \
                               Type deviation)                                                          \
    {                                                                                                   \
        ENTER_STREAM(name, values, count, mean, deviation)                                              \
        return request(generator, #name, distribution, values, sizeof *values, count, mean, deviation); \
    }

PLAIN(curandGenerate, BITS, unsigned)
PLAIN(curandGenerateLongLong, BITS, unsigned long long)
PLAIN(curandGenerateUniform, UNIFORM, float)
PLAIN(curandGenerateUniformDouble, UNIFORM, double)
SHAPED(curandGenerateNormal, NORMAL, float)
SHAPED(curandGenerateNormalDouble, NORMAL, double)
SHAPED(curandGenerateLogNormal, LOG_NORMAL, float)
SHAPED(curandGenerateLogNormalDouble, LOG_NORMAL, double)

EXPORT curandStatus_t curandGeneratePoisson(curandGenerator_t generator, unsigned *values, size_t count,
                                            double lambda)
{
    ENTER_STREAM(curandGeneratePoisson, values, count, lambda)
    return request(generator, __func__, POISSON, values, sizeof *values, count, lambda, 0);
}

/* Kernels read it with our headers, so it is ours on a GPU too. */
EXPORT curandStatus_t curandCreatePoissonDistribution(double lambda,
                                                      curandDiscreteDistribution_t *distribution)
{
    REQUIRE(distribution, CURAND_STATUS_NOT_INITIALIZED);
    REQUIRE(lambda > 0 && lambda <= MAX_LAMBDA, CURAND_STATUS_OUT_OF_RANGE);
    REQUIRE(!cudaMalloc((void **)distribution, sizeof **distribution), CURAND_STATUS_ALLOCATION_FAILED);
    return cudaMemcpy(*distribution, &lambda, sizeof lambda, cudaMemcpyHostToDevice)
               ? CURAND_STATUS_PREEXISTING_FAILURE
               : CURAND_STATUS_SUCCESS;
}

EXPORT curandStatus_t curandDestroyDistribution(curandDiscreteDistribution_t distribution)
{
    return distribution && !cudaFree(distribution) ? CURAND_STATUS_SUCCESS : CURAND_STATUS_NOT_INITIALIZED;
}

#define TABLES(bits, Word)                                                                                \
    EXPORT curandStatus_t curandGetDirectionVectors##bits(curandDirectionVectors##bits##_t *vectors[],    \
                                                          curandDirectionVectorSet_t set)                 \
    {                                                                                                     \
        if (is_on_gpu())                                                                                  \
            return VENDOR(curandGetDirectionVectors##bits, vectors, set);                                 \
        if (set == CURAND_SCRAMBLED_DIRECTION_VECTORS_##bits##_JOEKUO6)                                   \
            return refuse_scrambling(CURAND_STATUS_OUT_OF_RANGE);                                         \
        REQUIRE(vectors && set == CURAND_DIRECTION_VECTORS_##bits##_JOEKUO6, CURAND_STATUS_OUT_OF_RANGE); \
        *vectors = directions_##bits(MAX_DIMENSIONS);                                                     \
        return CURAND_STATUS_SUCCESS;                                                                     \
    }                                                                                                     \
    EXPORT curandStatus_t curandGetScrambleConstants##bits(Word **constants)                              \
    {                                                                                                     \
        return is_on_gpu() ? VENDOR(curandGetScrambleConstants##bits, constants)                          \
                           : refuse_scrambling(CURAND_STATUS_TYPE_ERROR);                                 \
    }

TABLES(32, unsigned)
TABLES(64, unsigned long long)

EXPORT curandStatus_t curandGetVersion(int *version)
{
    REQUIRE(version, CURAND_STATUS_OUT_OF_RANGE);
    *version = CURAND_VERSION;
    return CURAND_STATUS_SUCCESS;
}

EXPORT curandStatus_t curandGetProperty(libraryPropertyType property, int *value)
{
    REQUIRE(give_version_part(value, property, CURAND_VER_MAJOR, CURAND_VER_MINOR, CURAND_VER_PATCH),
            CURAND_STATUS_OUT_OF_RANGE);
    return CURAND_STATUS_SUCCESS;
}
