/* The device's tensors as the CPU's, for one call. Each tensor and each storage has a single alias, so an
 * operator still sees which of its arguments overlap. */
#pragma once

#include "allocator.h"
#include "tensors.h"

#include <heddle/routines.h>

namespace heddle
{

class Aliases
{
  public:
    /* With a `filler`, the call is a trial: the aliases hold that byte, and no data moves either way. */
    explicit Aliases(c10::Device device, std::optional<char> filler = {}) : device(device), filler(filler)
    {
    }

    Tensor alias(const Tensor &own, bool is_written)
    {
        if (own.is_cpu())
            return filler && is_written ? own.clone() : own;
        if (is_written)
            own.storage().mutable_data(); /* which ends any copy-on-write */
        size_t index = tensors.find(own);
        if (index == tensors.size())
            tensors.add(own, move_to(alias(own.storage()), own));
        tensors[index].is_written |= is_written;
        return tensors[index].alias;
    }

    /* An operator may have given what it wrote a new size, and more memory. */
    void write_back()
    {
        for (auto &[own, alias, is_written] : tensors) {
            if (!is_written)
                continue;
            c10::Storage storage = adopt(alias.storage());
            if (alias.storage().nbytes() != storage.nbytes())
                replace_memory(storage, alias.storage());
            if (!storage.is_alias_of(own.storage()))
                own.unsafeGetTensorImpl()->set_storage_keep_dtype(storage);
            if (!own.sizes().equals(alias.sizes()) || !own.strides().equals(alias.strides()) ||
                own.storage_offset() != alias.storage_offset() || own.is_conj() != alias.is_conj() ||
                own.is_neg() != alias.is_neg())
                copy_layout(own, alias);
            note_written(own);
        }
    }

    /* The device's tensor for one of the results. */
    Tensor adopt(const Tensor &result)
    {
        size_t index = tensors.find(result);
        if (index < tensors.size())
            return tensors[index].own;
        TORCH_CHECK_NOT_IMPLEMENTED(result.layout() == c10::kStrided && !result.is_quantized() &&
                                        !result.is_nested(),
                                    "Heddle has no quantized or nested tensors on the device");
        return move_to(adopt(result.storage()), result);
    }

  private:
    /* Either half of a pair finds it. Most calls have a few, and an optimiser's has thousands. */
    template <class T> class Pairs
    {
      public:
        struct Pair {
            T own, alias;
            bool is_written = false;
        };

        size_t find(const T &half) const
        {
            for (size_t i = 0; i < std::min(size(), FEW); i++)
                if (identity(pairs[i].own) == identity(half) || identity(pairs[i].alias) == identity(half))
                    return i;
            auto later = places.find(identity(half));
            return later == places.end() ? size() : later->second;
        }

        void add(T own, T alias)
        {
            if (size() >= FEW)
                places[identity(own)] = places[identity(alias)] = size();
            pairs.push_back({std::move(own), std::move(alias)});
        }

        size_t size() const
        {
            return pairs.size();
        }
        Pair &operator[](size_t index)
        {
            return pairs[index];
        }
        Pair *begin()
        {
            return pairs.begin();
        }
        Pair *end()
        {
            return pairs.end();
        }

      private:
        static constexpr size_t FEW = 8;
        c10::SmallVector<Pair, FEW> pairs;
        std::unordered_map<const void *, size_t> places;

        static const void *identity(const Tensor &tensor)
        {
            return tensor.unsafeGetTensorImpl();
        }
        static const void *identity(const c10::Storage &storage)
        {
            return storage.unsafeGetStorageImpl();
        }
    };

    c10::Device device;
    std::optional<char> filler;
    Pairs<Tensor> tensors;
    Pairs<c10::Storage> storages;

    static void *locate(const void *start, size_t bytes, bool is_written)
    {
        void *address = heddle_locate({start, bytes, 1, 0, is_written});
        TORCH_CHECK(address || bytes == 0, "a tensor does not lie in the device's memory");
        return address;
    }

    void note_written(const Tensor &own) const
    {
        if (filler || own.numel() == 0)
            return;
        size_t extent = 1;
        for (int64_t axis = 0; axis < own.dim(); axis++)
            extent += (own.size(axis) - 1) * own.stride(axis);
        locate(own.const_data_ptr(), extent * own.itemsize(), true);
    }

    c10::Storage alias(const c10::Storage &own)
    {
        size_t index = storages.find(own), bytes = own.nbytes();
        if (index < storages.size())
            return storages[index].alias;
        c10::DataPtr memory = filler ? Allocator::get().allocate(bytes)
                                     : c10::DataPtr(locate(own.data(), bytes, false), c10::kCPU);
        if (filler && bytes > 0)
            memset(memory.get(), *filler, bytes);
        storages.add(own,
                     make_storage(std::move(memory), bytes, own.resizable() ? &Allocator::get() : nullptr));
        return storages[index].alias;
    }

    c10::Storage adopt(const c10::Storage &storage)
    {
        size_t index = storages.find(storage);
        if (index == storages.size())
            storages.add(
                make_storage(take_memory(storage), storage.nbytes(), c10::GetAllocator(device.type())),
                storage);
        return storages[index].own;
    }

    /* A scalar is the host's, as is what a helping thread allocated, and under the checker everything is. */
    c10::DataPtr take_memory(const c10::Storage &storage) const
    {
        size_t bytes = storage.nbytes();
        c10::DataPtr memory = Allocator::get().take(storage.mutable_data_ptr());
        if (!memory) {
            memory = c10::cuda::CUDACachingAllocator::get()->allocate(bytes);
            if (!filler && bytes > 0)
                memcpy(locate(memory.get(), bytes, true), storage.data(), bytes);
        }
        memory.unsafe_set_device(device);
        return memory;
    }

    void replace_memory(const c10::Storage &own, const c10::Storage &alias) const
    {
        own.set_data_ptr_noswap(take_memory(alias));
        own.set_nbytes(alias.nbytes());
    }
};

} // namespace heddle
