/* A card's generator is a seed and an offset, which each random operator advances. Here they seed a Mersenne
 * twister for that one call, so seeds, saved states and graphs work as on a card, but give other numbers. */
#pragma once

#include "tensors.h"

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/cuda/CUDAGeneratorImpl.h>
#include <heddle/routines.h>

namespace heddle
{

class Draw
{
  public:
    Draw(const IValue &given, c10::Device device)
    {
        enum { STEP = 4 }; /* of which an offset must be a multiple */
        auto *generator = at::get_generator_or_default<at::CUDAGeneratorImpl>(
            given.toOptional<at::Generator>(), at::cuda::detail::getDefaultCUDAGenerator(device.index()));
        std::lock_guard held(generator->mutex_);
        state = generator->philox_cuda_state(STEP);
    }

    at::Generator generator(bool is_trial) const
    {
        at::Generator made = at::detail::createCPUGenerator();
        if (is_trial)
            return made;
        /* The twister's own seeding keeps 32 bits, which would repeat within a long training run. */
        uint64_t key = mix(mix(read(state.seed_)) + read(state.offset_) + state.offset_intragraph_);
        auto *twister = made.get<at::CPUGeneratorImpl>();
        at::mt19937 engine = twister->engine();
        at::mt19937_data_pod data = engine.data();
        for (uint32_t &word : data.state_)
            word = mix(key += 0x9e3779b97f4a7c15);
        engine.set_data(data);
        twister->set_engine(engine);
        return made;
    }

  private:
    at::PhiloxCudaState state;

    /* SplitMix64's finaliser (Steele, Lea and Flood, 2014). */
    static uint64_t mix(uint64_t x)
    {
        x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
        x = (x ^ x >> 27) * 0x94d049bb133111eb;
        return x ^ x >> 31;
    }

    /* A graph finds them in the device's memory, where PyTorch puts them before each replay. */
    uint64_t read(at::PhiloxCudaState::Payload payload) const
    {
        return state.captured_ ? *(uint64_t *)heddle_reach({payload.ptr, sizeof *payload.ptr, 1, 0, false})
                               : payload.val;
    }
};

} // namespace heddle
