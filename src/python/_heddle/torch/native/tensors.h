/* Helpers for tensors, and for the boxed values that hold them. */
#pragma once

#include <ATen/core/ivalue.h>
#include <ATen/core/stack.h>

namespace heddle
{

using at::Tensor;
using c10::IValue;
using torch::jit::Stack;

inline bool serves_musa; /* which is PyTorch's spare device type */

inline bool is_served(c10::Device device)
{
    return device.is_cuda() || (serves_musa && device.is_privateuseone());
}

inline bool holds_list(const IValue &value)
{
    return value.isList() && (value.isTensorList() || value.isOptionalTensorList());
}

template <class Visit> void each_tensor(const IValue &value, Visit &&visit)
{
    if (value.isTensor() && value.toTensor().defined())
        visit(value.toTensor());
    else if (holds_list(value))
        for (const IValue &element : value.toListRef())
            each_tensor(element, visit);
}

/* A list may be the caller's own, so it is copied. */
template <class Change> void change_tensors(IValue &value, Change &&change)
{
    if (value.isTensor() && value.toTensor().defined()) {
        value = change(value.toTensor());
    } else if (holds_list(value)) {
        c10::impl::GenericList changed(value.toList().elementType());
        for (IValue element : value.toListRef()) {
            change_tensors(element, change);
            changed.push_back(std::move(element));
        }
        value = std::move(changed);
    }
}

inline c10::Storage make_storage(c10::DataPtr memory, size_t bytes, c10::Allocator *allocator)
{
    return {c10::Storage::use_byte_size_t(), bytes, std::move(memory), allocator, allocator != nullptr};
}

inline void copy_layout(const Tensor &to, const Tensor &from)
{
    to.unsafeGetTensorImpl()->set_sizes_and_strides(from.sizes(), from.strides(), from.storage_offset());
    to._set_conj(from.is_conj());
    to._set_neg(from.is_neg());
}

/* The same elements of another storage, on whichever device that is. */
inline Tensor move_to(c10::Storage storage, const Tensor &model)
{
    c10::DispatchKeySet keys(c10::computeDispatchKey(std::nullopt, c10::kStrided, storage.device()));
    Tensor made = at::detail::make_tensor<c10::TensorImpl>(std::move(storage), keys, model.dtype());
    copy_layout(made, model);
    return made;
}

} // namespace heddle
