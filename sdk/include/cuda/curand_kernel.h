/* cuRAND's device API. The host may call it too. */
#ifndef CURAND_KERNEL_H_
#define CURAND_KERNEL_H_

#include "curand.h"
#include "curand/mrg32k3a.h"
#include "curand/mtgp32.h"
#include "curand/philox.h"
#include "curand/reals.h"
#include "curand/sobol.h"
#include "curand/xorwow.h"

#define __RANDOM static __HEDDLE_ANYWHERE

/* Starting, skipping, and bits */

#define __RANDOM_ENGINE(State, start, next)                                            \
    __RANDOM void curand_init(unsigned long long seed, unsigned long long subsequence, \
                              unsigned long long offset, State *state)                 \
    {                                                                                  \
        start(state, seed, subsequence, offset);                                       \
    }                                                                                  \
    __RANDOM unsigned curand(State *state)                                             \
    {                                                                                  \
        return next(state);                                                            \
    }

__RANDOM_ENGINE(curandStateXORWOW_t, __heddle_xorwow_start, __heddle_xorwow_next)
__RANDOM_ENGINE(curandStatePhilox4_32_10_t, __heddle_philox_start, __heddle_philox_next)
__RANDOM_ENGINE(curandStateMRG32k3a_t, __heddle_mrg_start, __heddle_mrg_bits)

#define __RANDOM_SKIP(name, State, ...)                        \
    __RANDOM void name(unsigned long long count, State *state) \
    {                                                          \
        __VA_ARGS__;                                           \
    }

__RANDOM_SKIP(skipahead, curandStateXORWOW_t, __heddle_xorwow_skip(state, count))
__RANDOM_SKIP(skipahead_sequence, curandStateXORWOW_t,
              __heddle_xorwow_jump(state->v, __heddle_xorwow_subsequence, count))
__RANDOM_SKIP(skipahead_sequence, curandStatePhilox4_32_10_t, __heddle_philox_advance(state, count, 0))
__RANDOM_SKIP(skipahead, curandStateMRG32k3a_t, __heddle_mrg_skip(state, __heddle_mrg_steps, count))
__RANDOM_SKIP(skipahead_subsequence, curandStateMRG32k3a_t,
              __heddle_mrg_skip(state, __heddle_mrg_subsequences, count))
__RANDOM_SKIP(skipahead_sequence, curandStateMRG32k3a_t,
              __heddle_mrg_skip(state, __heddle_mrg_sequences, count))

__RANDOM void skipahead(unsigned long long count, curandStatePhilox4_32_10_t *state)
{
    unsigned used = state->STATE + count % 4;
    state->STATE = used % 4;
    __heddle_philox_advance(state, 0, count / 4 + used / 4);
}

__RANDOM uint4 curand4(curandStatePhilox4_32_10_t *state)
{
    uint4 old = state->output;
    __heddle_philox_advance(state, 0, 1);
    unsigned words[4];
    for (unsigned i = 0, index = state->STATE; i < 4; i++, index++)
        words[i] =
            index < 4 ? __heddle_philox_word(old, index) : __heddle_philox_word(state->output, index - 4);
    return make_uint4(words[0], words[1], words[2], words[3]);
}

/* Uniform numbers */

template <class State> __RANDOM double __heddle_fine_uniform(State *state)
{
    unsigned first = curand(state);
    return __heddle_uniform_of_two(first, curand(state));
}

__RANDOM double __heddle_fine_uniform(curandStateMRG32k3a_t *state)
{
    return __heddle_mrg_uniform(state);
}

#define __RANDOM_UNIFORM(State, as_float, as_double)    \
    __RANDOM float curand_uniform(State *state)         \
    {                                                   \
        return as_float;                                \
    }                                                   \
    __RANDOM double curand_uniform_double(State *state) \
    {                                                   \
        return as_double;                               \
    }

__RANDOM_UNIFORM(curandStateXORWOW_t, __heddle_uniform(curand(state)), __heddle_fine_uniform(state))
__RANDOM_UNIFORM(curandStatePhilox4_32_10_t, __heddle_uniform(curand(state)),
                 __heddle_uniform_of_32(curand(state)))
__RANDOM_UNIFORM(curandStateMRG32k3a_t, (float)__heddle_mrg_uniform(state), __heddle_mrg_uniform(state))

/* Pseudorandom numbers of the other distributions */

/* A spare number is kept finished, and serves only the distribution that it was made for. */
#define __RANDOM_SINGLE(State, Real, name, pair_of, flag, spare, has_spare, ...) \
    __RANDOM Real name(State *state, ##__VA_ARGS__)                              \
    {                                                                            \
        if (state->has_spare == flag) {                                          \
            state->has_spare = 0;                                                \
            return state->spare;                                                 \
        }                                                                        \
        Real##2 pair = pair_of;                                                  \
        state->has_spare = flag;                                                 \
        state->spare = pair.y;                                                   \
        return pair.x;                                                           \
    }

#define __RANDOM_NORMAL(State, Real, suffix, uniform, spare, has_spare)                                   \
    __RANDOM Real##2 curand_normal2##suffix(State *state)                                                 \
    {                                                                                                     \
        Real first = uniform(state);                                                                      \
        return __heddle_normal_pair##suffix(first, uniform(state));                                       \
    }                                                                                                     \
    __RANDOM Real##2 curand_log_normal2##suffix(State *state, Real mean, Real deviation)                  \
    {                                                                                                     \
        Real##2 pair = curand_normal2##suffix(state);                                                     \
        return make_##Real##2(exp(mean + deviation * pair.x), exp(mean + deviation * pair.y));            \
    }                                                                                                     \
    __RANDOM_SINGLE(State, Real, curand_normal##suffix, curand_normal2##suffix(state), EXTRA_FLAG_NORMAL, \
                    spare, has_spare)                                                                     \
    __RANDOM_SINGLE(State, Real, curand_log_normal##suffix,                                               \
                    curand_log_normal2##suffix(state, mean, deviation), EXTRA_FLAG_LOG_NORMAL, spare,     \
                    has_spare, Real mean, Real deviation)

#define __RANDOM_DISCRETE(State)                                                               \
    __RANDOM unsigned curand_discrete(State *state, curandDiscreteDistribution_t distribution) \
    {                                                                                          \
        return __heddle_poisson(curand_uniform_double(state), distribution->lambda);           \
    }

/* A small mean takes Knuth's product of uniform numbers. */
#define __RANDOM_PSEUDO(State)                                                             \
    __RANDOM_NORMAL(State, float, , curand_uniform, boxmuller_extra, boxmuller_flag)       \
    __RANDOM_NORMAL(State, double, _double, __heddle_fine_uniform, boxmuller_extra_double, \
                    boxmuller_flag_double)                                                 \
    __RANDOM_DISCRETE(State)                                                               \
    __RANDOM unsigned curand_poisson(State *state, double lambda)                          \
    {                                                                                      \
        if (lambda > (double)__heddle_poisson_is_normal)                                   \
            return (unsigned)(sqrt(lambda) * curand_normal_double(state) + lambda + 0.5);  \
        if (lambda >= 64)                                                                  \
            return __heddle_poisson(__heddle_uniform_of_32(curand(state)), lambda);        \
        unsigned count = 0;                                                                \
        for (float left = expf((float)lambda); (left *= curand_uniform(state)) > 1;)       \
            count++;                                                                       \
        return count;                                                                      \
    }

__RANDOM_PSEUDO(curandStateXORWOW_t)
__RANDOM_PSEUDO(curandStatePhilox4_32_10_t)
__RANDOM_PSEUDO(curandStateMRG32k3a_t)

/* Philox's numbers by fours */

__RANDOM float4 curand_uniform4(curandStatePhilox4_32_10_t *state)
{
    uint4 bits = curand4(state);
    return make_float4(__heddle_uniform(bits.x), __heddle_uniform(bits.y), __heddle_uniform(bits.z),
                       __heddle_uniform(bits.w));
}

__RANDOM double2 curand_uniform2_double(curandStatePhilox4_32_10_t *state)
{
    uint4 bits = curand4(state);
    return make_double2(__heddle_uniform_of_two(bits.x, bits.y), __heddle_uniform_of_two(bits.z, bits.w));
}

__RANDOM float4 curand_normal4(curandStatePhilox4_32_10_t *state)
{
    float4 uniform = curand_uniform4(state);
    float2 first = __heddle_normal_pair(uniform.x, uniform.y),
           second = __heddle_normal_pair(uniform.z, uniform.w);
    return make_float4(first.x, first.y, second.x, second.y);
}

#define __RANDOM_TWO_PAIRS(Real, name, pair, ...)                           \
    __RANDOM Real##4 name(curandStatePhilox4_32_10_t *state, ##__VA_ARGS__) \
    {                                                                       \
        Real##2 first = pair, second = pair;                                \
        return make_##Real##4(first.x, first.y, second.x, second.y);        \
    }

__RANDOM_TWO_PAIRS(double, curand_uniform4_double, curand_uniform2_double(state))
__RANDOM_TWO_PAIRS(double, curand_normal4_double, curand_normal2_double(state))
__RANDOM_TWO_PAIRS(float, curand_log_normal4, curand_log_normal2(state, mean, deviation), float mean,
                   float deviation)
__RANDOM_TWO_PAIRS(double, curand_log_normal4_double, curand_log_normal2_double(state, mean, deviation),
                   double mean, double deviation)

#define __RANDOM_FOUR_COUNTS(name, Parameter)                                                        \
    __RANDOM uint4 name##4(curandStatePhilox4_32_10_t * state, Parameter parameter)                  \
    {                                                                                                \
        unsigned x = name(state, parameter), y = name(state, parameter), z = name(state, parameter); \
        return make_uint4(x, y, z, name(state, parameter));                                          \
    }

__RANDOM_FOUR_COUNTS(curand_poisson, double)
__RANDOM_FOUR_COUNTS(curand_discrete, curandDiscreteDistribution_t)

/* MTGP32. All the threads of a block, at most 256, make each call together. The host is a block of one. */

__RANDOM unsigned __heddle_mtgp_next(curandStateMtgp32_t *state, unsigned index, unsigned count)
{
    const mtgp32_kernel_params_t *sets = state->k;
    int set = state->pIdx;
    unsigned word =
        __heddle_mtgp_step(state->s, state->offset + index, sets->pos_tbl[set], sets->sh1_tbl[set],
                           sets->sh2_tbl[set], sets->mask[0], sets->param_tbl[set], sets->temper_tbl[set]);
#ifdef __CUDA_ARCH__
    __syncthreads();
#endif
    if (index == 0)
        state->offset = (state->offset + count) & MTGP32_STATE_MASK;
#ifdef __CUDA_ARCH__
    __syncthreads();
#endif
    return word;
}

__RANDOM unsigned curand(curandStateMtgp32_t *state)
{
#ifdef __CUDA_ARCH__
    return __heddle_mtgp_next(state, (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x,
                              blockDim.x * blockDim.y * blockDim.z);
#else
    return __heddle_mtgp_next(state, 0, 1);
#endif
}

__RANDOM unsigned curand_mtgp32_specific(curandStateMtgp32_t *state, unsigned char index, unsigned char count)
{
    return __heddle_mtgp_next(state, index, count);
}

/* These two are at least 1 and less than 2. */
__RANDOM float curand_mtgp32_single(curandStateMtgp32_t *state)
{
    return 1 + (float)(curand(state) >> 9) / (1 << 23);
}

__RANDOM float curand_mtgp32_single_specific(curandStateMtgp32_t *state, unsigned char index,
                                             unsigned char count)
{
    return 1 + (float)(__heddle_mtgp_next(state, index, count) >> 9) / (1 << 23);
}

/* For a state that must give exactly one word to each number. */
#define __RANDOM_INVERTED(State, top_bits, double_bits)                                   \
    __RANDOM float curand_normal(State *state)                                            \
    {                                                                                     \
        return (float)__heddle_normal_of_bits(top_bits, 32);                              \
    }                                                                                     \
    __RANDOM double curand_normal_double(State *state)                                    \
    {                                                                                     \
        return __heddle_normal_of_bits(top_bits, double_bits);                            \
    }                                                                                     \
    __RANDOM float curand_log_normal(State *state, float mean, float deviation)           \
    {                                                                                     \
        return expf(mean + deviation * curand_normal(state));                             \
    }                                                                                     \
    __RANDOM double curand_log_normal_double(State *state, double mean, double deviation) \
    {                                                                                     \
        return exp(mean + deviation * curand_normal_double(state));                       \
    }                                                                                     \
    __RANDOM unsigned curand_poisson(State *state, double lambda)                         \
    {                                                                                     \
        return __heddle_poisson(curand_uniform_double(state), lambda);                    \
    }                                                                                     \
    __RANDOM_DISCRETE(State)

__RANDOM_UNIFORM(curandStateMtgp32_t, __heddle_uniform(curand(state)), __heddle_uniform_of_32(curand(state)))
__RANDOM_INVERTED(curandStateMtgp32_t, (unsigned long long)curand(state) << 32, 32)

/* Quasirandom numbers. Each comes from one point, so that the points stay spread evenly. */

#define __RANDOM_QUASI(bits, Word, double_bits, as_double)                                                 \
    __RANDOM void curand_init(const Word *vectors, Word offset, curandStateSobol##bits *state)             \
    {                                                                                                      \
        state->start(vectors, 0, offset);                                                                  \
    }                                                                                                      \
    __RANDOM void curand_init(const Word *vectors, Word scramble, Word offset,                             \
                              curandStateScrambledSobol##bits *state)                                      \
    {                                                                                                      \
        state->start(vectors, scramble, offset);                                                           \
    }                                                                                                      \
    __RANDOM_SKIP(skipahead, __heddle::sobol_state<Word>, state->move_to(state->i + (Word)count))          \
    __RANDOM Word curand(__heddle::sobol_state<Word> *state)                                               \
    {                                                                                                      \
        return state->next();                                                                              \
    }                                                                                                      \
    __RANDOM_UNIFORM(__heddle::sobol_state<Word>, __heddle_uniform(state->next_at_top() >> 32), as_double) \
    __RANDOM_INVERTED(__heddle::sobol_state<Word>, state->next_at_top(), double_bits)

__RANDOM_QUASI(32, unsigned, 32, __heddle_uniform_of_32(state->next()))
__RANDOM_QUASI(64, unsigned long long, 53, __heddle_uniform_of_53(state->next() >> 11))

#endif
