#include "libraries/rand/draw.h"

#include <cuda/curand/philox.h>
#include <cuda/curand/reals.h>
#include <cuda/curand_mtgp32dc_p_11213.h>

enum { LANES_PER_UNIT = 512, VALUES_PER_UNIT = 1 << 16 };

/* In its turn a twister's lane gives a run of numbers. A unit has the lanes of one stretch of those runs. */
enum { MT19937_RUN = 8, MTGP_RUN = 256, STRETCH = TWISTER_FAR_JUMP * MT19937_RUN };

static bool is_double(const struct draw *draw)
{
    return draw->value_bytes == sizeof(double);
}

static bool is_normal(const struct draw *draw)
{
    return draw->distribution == NORMAL || draw->distribution == LOG_NORMAL;
}

uint64_t draw_turns(const struct draw *draw)
{
    if (draw->engine >= ENGINE_SOBOL32)
        return draw->count / draw->dimensions;
    return draw->engine < ENGINE_PHILOX && is_normal(draw) ? draw->count / 2 : draw->count;
}

/* The numbers that a twister gives while each lane has one turn. */
static uint64_t round_of(const struct draw *draw)
{
    return (uint64_t)draw->lane_count * (draw->engine == ENGINE_MTGP ? MTGP_RUN : MT19937_RUN);
}

uint64_t draw_units(const struct draw *draw)
{
    if (draw_is_twisted(draw))
        return round_of(draw) / STRETCH;
    return draw->lanes ? draw->lane_count / LANES_PER_UNIT : howmany(draw->count, VALUES_PER_UNIT);
}

/* `value` is uniform, or for the normal distributions standard normal. */
static inline void store(const struct draw *draw, size_t index, double value)
{
    if (is_normal(draw))
        value = draw->mean + draw->deviation * value;
    if (draw->distribution == LOG_NORMAL)
        value = exp(value);
    if (draw->distribution == POISSON)
        ((unsigned *)draw->values)[index] = __heddle_poisson(value, draw->mean);
    else if (is_double(draw))
        ((double *)draw->values)[index] = value;
    else
        ((float *)draw->values)[index] = (float)value;
}

static inline double2 normal_pair(const struct draw *draw, double first, double second)
{
    if (is_double(draw))
        return __heddle_normal_pair_double(first, second);
    float2 pair = __heddle_normal_pair((float)first, (float)second);
    return make_double2(pair.x, pair.y);
}

static inline double lane_uniform(const struct draw *draw, union lane *lane)
{
    if (draw->engine == ENGINE_MRG)
        return __heddle_mrg_uniform(&lane->mrg);
    unsigned bits = __heddle_xorwow_next(&lane->xorwow);
    return is_double(draw) ? __heddle_uniform_of_two(bits, __heddle_xorwow_next(&lane->xorwow))
                           : __heddle_uniform(bits);
}

static inline unsigned lane_bits(const struct draw *draw, union lane *lane)
{
    return draw->engine == ENGINE_MRG ? __heddle_mrg_bits(&lane->mrg) : __heddle_xorwow_next(&lane->xorwow);
}

static void start_lanes(const struct draw *draw, unsigned first)
{
    union lane next;
    if (draw->engine == ENGINE_MRG)
        __heddle_mrg_start(&next.mrg, draw->seed, first, draw->position / draw->lane_count);
    else
        __heddle_xorwow_start(&next.xorwow, draw->seed, first, draw->position / draw->lane_count);
    for (unsigned i = first; i < first + LANES_PER_UNIT; i++) {
        draw->lanes[i] = next;
        if (i < draw->position % draw->lane_count)
            lane_bits(draw, &draw->lanes[i]);
        if (draw->engine == ENGINE_MRG)
            __heddle_mrg_skip(&next.mrg, __heddle_mrg_subsequences, 1);
        else
            __heddle_xorwow_jump(next.xorwow.v, __heddle_xorwow_subsequence, 1);
    }
}

static inline void take_turn(const struct draw *draw, union lane *lane, size_t turn)
{
    if (draw->distribution == BITS) {
        ((unsigned *)draw->values)[turn] = lane_bits(draw, lane);
    } else if (is_normal(draw)) {
        double first = lane_uniform(draw, lane);
        double2 pair = normal_pair(draw, first, lane_uniform(draw, lane));
        store(draw, 2 * turn, pair.x);
        store(draw, 2 * turn + 1, pair.y);
    } else {
        store(draw, turn, lane_uniform(draw, lane));
    }
}

static void run_lanes(const struct draw *draw, unsigned first)
{
    if (draw->starts_lanes)
        start_lanes(draw, first);
    int64_t turns = (int64_t)draw_turns(draw), lead = (int64_t)(draw->position % draw->lane_count);
    for (int64_t start = first - lead; start < turns; start += draw->lane_count)
        for (int64_t turn = MAX(start, 0); turn < MIN(start + LANES_PER_UNIT, turns); turn++)
            take_turn(draw, &draw->lanes[first + turn - start], turn);
}

/* A turn is four values, which for doubles takes two blocks. */
static void philox_four(const struct draw *draw, unsigned lane, unsigned *bits, double *values)
{
    curandStatePhilox4_32_10_t state;
    __heddle_philox_start(&state, draw->seed, lane, 4 * draw->lanes[lane].philox);
    memcpy(bits, &state.output, sizeof state.output);
    if (is_double(draw)) {
        __heddle_philox_advance(&state, 0, 1);
        memcpy(bits + 4, &state.output, sizeof state.output);
    }
    for (int i = 0; i < 4; i++)
        values[i] = is_double(draw) ? __heddle_uniform_of_two(bits[2 * i], bits[2 * i + 1])
                                    : __heddle_uniform(bits[i]);
    for (int i = 0; i < 4 && is_normal(draw); i += 2) {
        double2 pair = normal_pair(draw, values[i], values[i + 1]);
        values[i] = pair.x, values[i + 1] = pair.y;
    }
}

/* A lane moves on only when its fourth value has been taken. */
static void philox_turn(const struct draw *draw, unsigned lane, int64_t first)
{
    unsigned bits[8];
    double values[4];
    philox_four(draw, lane, bits, values);
    for (int64_t i = MAX(first, 0); i < MIN(first + 4, (int64_t)draw->count); i++) {
        if (draw->distribution == BITS)
            ((unsigned *)draw->values)[i] = bits[i - first];
        else
            store(draw, i, values[i - first]);
    }
    if (first + 4 <= (int64_t)draw->count)
        draw->lanes[lane].philox += is_double(draw) ? 2 : 1;
}

static void run_philox(const struct draw *draw, unsigned first)
{
    uint64_t turn = draw->position / 4, round = 4 * draw->lane_count;
    for (unsigned i = first; draw->starts_lanes && i < first + LANES_PER_UNIT; i++)
        draw->lanes[i].philox = turn / draw->lane_count + (i < turn % draw->lane_count);
    int64_t count = (int64_t)draw->count;
    for (int64_t start = 4 * first - (int64_t)(draw->position % round); start < count;
         start += (int64_t)round)
        for (int64_t i = start < 0 ? -start / 4 : 0; i < LANES_PER_UNIT && start + 4 * i < count; i++)
            philox_turn(draw, first + i, start + 4 * i);
}

/* NVIDIA's MT19937 takes a state's words out of order. Its first turn has those that lie between eleven
 * blocks of 56, and then each block lasts for seven turns. */
static unsigned place_in_state(unsigned turn, unsigned index)
{
    static const uint16_t between[MT19937_RUN] = {0, 113, 170, 283, 340, 397, 510, 567};
    static const uint16_t blocks[] = {1, 57, 114, 171, 227, 284, 341, 398, 454, 511, 568};
    return turn == 0 ? between[index] : blocks[(turn - 1) / 7] + (turn - 1) % 7 + 7 * index;
}

/* Jumps are slow, so a lane starts only at its first turn. The lane before has then just had its own. */
static bool start_twister(const struct draw *draw, unsigned lane)
{
    struct twister *twister = &draw->twisters[lane];
    if (lane % TWISTER_FAR_JUMP) {
        *twister = twister[-1];
        return twister_jump(twister, false);
    }
    twister_seed(twister, (uint32_t)draw->seed);
    twister_twist(twister);
    for (unsigned jumps = lane / TWISTER_FAR_JUMP; jumps > 0; jumps--)
        REQUIRE(twister_jump(twister, true), false);
    return true;
}

/* `place` is within a round. Returns false if memory ran out. */
static inline bool mt19937_next(const struct draw *draw, uint64_t round, unsigned place, unsigned *bits)
{
    unsigned lane = place / MT19937_RUN, index = place % MT19937_RUN,
             turn = round % (TWISTER_WORDS / MT19937_RUN);
    if (round == 0 && index == 0)
        REQUIRE(start_twister(draw, lane), false);
    else if (turn == 0 && index == 0)
        twister_twist(&draw->twisters[lane]);
    *bits = twister_temper(draw->twisters[lane].words[place_in_state(turn, index)]);
    return true;
}

static inline unsigned mtgp_next(const struct draw *draw, uint64_t round, unsigned place)
{
    const mtgp32_params_fast_t *set = &mtgp32dc_params_fast_11213[place / MTGP_RUN];
    struct mtgp_lane *lane = &draw->mtgp_lanes[place / MTGP_RUN];
    if (round == 0 && place % MTGP_RUN == 0) {
        __heddle_mtgp_start(lane->words, set, draw->seed, place / MTGP_RUN);
        lane->oldest = 0;
    }
    return __heddle_mtgp_step(lane->words, lane->oldest++, set->pos, set->sh1, set->sh2, set->mask, set->tbl,
                              set->tmp_tbl);
}

/* Each value comes from one word, even a double. */
static inline void store_word(const struct draw *draw, size_t index, unsigned bits)
{
    if (draw->distribution == BITS)
        ((unsigned *)draw->values)[index] = bits;
    else if (is_normal(draw))
        store(draw, index, __heddle_normal_of_bits((uint64_t)bits << 32, 32));
    else if (!is_double(draw))
        store(draw, index, __heddle_uniform(bits));
    else
        store(draw, index, (bits + (draw->engine == ENGINE_MTGP ? 1 : 0.5)) * CURAND_2POW32_INV_DOUBLE);
}

static bool run_twisters(const struct draw *draw, unsigned first)
{
    int64_t count = (int64_t)draw->count, length = (int64_t)round_of(draw);
    uint64_t round = draw->position / length;
    for (int64_t start = first - (int64_t)(draw->position % length); start < count; start += length, round++)
        for (int64_t i = MAX(start, 0); i < MIN(start + STRETCH, count); i++) {
            unsigned bits;
            if (draw->engine == ENGINE_MTGP)
                bits = mtgp_next(draw, round, first + i - start);
            else
                REQUIRE(mt19937_next(draw, round, first + i - start, &bits), false);
            store_word(draw, i, bits);
        }
    return true;
}

static inline void store_point(const struct draw *draw, size_t index, uint64_t bits)
{
    unsigned top = bits >> 32;
    bool is_fine = is_double(draw) && draw->engine == ENGINE_SOBOL64;
    if (draw->distribution == BITS && is_fine)
        ((uint64_t *)draw->values)[index] = bits;
    else if (draw->distribution == BITS)
        ((unsigned *)draw->values)[index] = top;
    else if (is_normal(draw))
        store(draw, index, __heddle_normal_of_bits(bits, is_fine ? 53 : 32));
    else
        store(draw, index,
              is_fine           ? __heddle_uniform_of_53(bits >> 11)
              : is_double(draw) ? __heddle_uniform_of_32(top)
                                : __heddle_uniform(top));
}

/* All the points' first coordinates come first. */
static void run_sobol(const struct draw *draw, size_t first, size_t end)
{
    uint64_t points = draw_turns(draw), wrap = draw->engine == ENGINE_SOBOL32 ? UINT32_MAX : UINT64_MAX;
    while (first < end) {
        const unsigned long long *directions = draw->directions[first / points];
        uint64_t index = draw->position + first % points, bits = 0, gray = 0;
        for (size_t stop = MIN(end, (first / points + 1) * points); first < stop; first++, index++) {
            uint64_t changes = gray ^ (index & wrap) ^ (index & wrap) >> 1;
            for (gray ^= changes; changes; changes &= changes - 1)
                bits ^= directions[__builtin_ctzll(changes)];
            store_point(draw, first, bits);
        }
    }
}

bool draw_run(const void *arguments, uint64_t unit)
{
    struct draw draw = *(const struct draw *)arguments;
    if (!draw.is_for_host)
        draw.values =
            heddle_reach((struct heddle_patch){draw.values, draw.count * draw.value_bytes, 1, 0, true});
    if (draw_is_twisted(&draw))
        return run_twisters(&draw, unit * STRETCH);
    if (draw.engine == ENGINE_PHILOX)
        run_philox(&draw, unit * LANES_PER_UNIT);
    else if (draw.lanes)
        run_lanes(&draw, unit * LANES_PER_UNIT);
    else
        run_sobol(&draw, unit * VALUES_PER_UNIT, MIN((unit + 1) * VALUES_PER_UNIT, draw.count));
    return true;
}
