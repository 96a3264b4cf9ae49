/* PyTorch's allocator for the CPU. While a thread runs an operator for the device it draws on the device's
 * memory, so that a result is already where it belongs. */
#pragma once

#include <c10/core/CPUAllocator.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/util/flat_hash_map.h>
#include <mutex>

namespace heddle
{

class Allocator final : public c10::Allocator
{
  public:
    struct OnDevice {
        bool before;
        explicit OnDevice(bool wanted) : before(std::exchange(draws_on_device, wanted))
        {
        }
        ~OnDevice()
        {
            draws_on_device = before;
        }
    };

    /* Tensors may be freed after every destructor has run. */
    static Allocator &get()
    {
        static Allocator *only = new Allocator;
        return *only;
    }

    c10::DataPtr allocate(size_t bytes) override
    {
        if (!draws_on_device || bytes <= SCALAR_BYTES)
            return plain->allocate(bytes);
        c10::DataPtr memory = c10::cuda::CUDACachingAllocator::get()->allocate(bytes);
        void *address = memory.get();
        std::lock_guard held(lock);
        loans.emplace(address, std::move(memory));
        return {address, address, release, c10::kCPU};
    }

    /* Takes over the device's memory that `memory` stands for, and leaves that a mere address. The result is
     * null if it is the host's. */
    c10::DataPtr take(c10::DataPtr &memory)
    {
        return memory.get_deleter() == release ? end_loan(memory.release_context()) : c10::DataPtr();
    }

    c10::DeleterFnPtr raw_deleter() const override
    {
        return release;
    }

    void copy_data(void *to, const void *from, size_t bytes) const override
    {
        default_copy_data(to, from, bytes);
    }

  private:
    static constexpr size_t SCALAR_BYTES = 16; /* most of which are temporary */
    static inline thread_local bool draws_on_device;
    c10::Allocator *plain = c10::GetCPUAllocator();
    std::mutex lock;
    ska::flat_hash_map<void *, c10::DataPtr> loans;

    c10::DataPtr end_loan(void *address)
    {
        std::lock_guard held(lock);
        auto loan = loans.find(address);
        if (loan == loans.end())
            return {};
        c10::DataPtr memory = std::move(loan->second);
        loans.erase(loan);
        return memory;
    }

    static void release(void *address)
    {
        if (!get().end_loan(address))
            get().plain->raw_deallocate(address);
    }
};

} // namespace heddle
