/* An operator on the device. It waits for the current stream, and runs PyTorch's CPU kernel on aliases of its
 * arguments. During a capture it becomes a node that does the same at each replay. */
#pragma once

#include "aliases.h"
#include "kernels.h"
#include "random.h"

#include <c10/cuda/CUDAGuard.h>

namespace heddle
{

inline bool is_checked;

class Operator : public c10::OperatorKernel
{
  public:
    explicit Operator(const c10::OperatorHandle &handle)
        : schema(handle.schema()), kernel(handle), name(strdup(schema.name().c_str())),
          is_copy(is_among(short_name(handle), {"copy_", "_foreach_copy_"})),
          has_dynamic_shape(handle.hasTag(at::Tag::dynamic_output_shape) && short_name(handle) != "index")
    {
        for (size_t i = 0; i < schema.arguments().size(); i++)
            if (*schema.arguments()[i].type() == *c10::OptionalType::get(c10::GeneratorType::get()))
                generator_index = i;
    }

    void operator()(const c10::OperatorHandle &, c10::DispatchKeySet, Stack *whole) const
    {
        if (whole->size() == schema.arguments().size())
            return call(*whole);
        auto first = whole->end() - schema.arguments().size();
        Stack stack(std::make_move_iterator(first), std::make_move_iterator(whole->end()));
        whole->erase(first, whole->end());
        call(stack);
        whole->insert(whole->end(), std::make_move_iterator(stack.begin()),
                      std::make_move_iterator(stack.end()));
    }

    struct Call {
        Stack &stack;
        c10::Device device;
        std::optional<Draw> draw;
    };

    /* Leaves the CPU's tensors on the stack. */
    void run(const Call &call, Aliases &aliases, bool is_trial = false) const
    {
        for (size_t i = 0; i < call.stack.size(); i++) {
            IValue &value = call.stack[i];
            bool written = is_written(schema.arguments()[i]);
            if (value.isDevice())
                value = c10::Device(c10::kCPU);
            change_tensors(value, [&](const Tensor &tensor) { return aliases.alias(tensor, written); });
        }
        if (call.draw)
            call.stack[*generator_index] = call.draw->generator(is_trial);
        kernel(call.stack);
    }

    /* Whatever modes the caller is in have had their turn. */
    struct BelowModes : c10::impl::ForceDispatchKeyGuard {
        BelowModes()
            : ForceDispatchKeyGuard(c10::default_included_set,
                                    c10::autograd_dispatch_keyset_with_ADInplaceOrView |
                                        c10::default_excluded_set)
        {
        }
    };

    const c10::FunctionSchema &schema;
    const CpuKernel kernel;
    const char *const name; /* for the tools, which may read it at exit */
    const bool is_copy, has_dynamic_shape;

  private:
    std::optional<size_t> generator_index;

    void capture(const Call &call, cudaStream_t stream) const;

    /* As on a card: a scalar that is only read, an index, and the lengths and factors that go with a list. */
    bool may_be_on_host(const Tensor &tensor, const c10::Argument &argument) const
    {
        return (tensor.dim() == 0 && !is_written(argument)) ||
               is_among(argument.name(), {"input_lengths", "target_lengths", "scalars"}) ||
               *argument.type() == *c10::ListType::ofOptionalTensors();
    }

    c10::Device find_device(const Stack &stack) const
    {
        std::optional<c10::Device> found;
        for (const IValue &value : stack) {
            if (!found && value.isDevice())
                found = value.toDevice();
            each_tensor(value, [&](const Tensor &tensor) {
                if (!found && is_served(tensor.device()))
                    found = tensor.device();
            });
        }
        c10::Device device = found.value_or(c10::kCUDA);
        return device.has_index() ? device : c10::Device(device.type(), c10::cuda::current_device());
    }

    void check_devices(const Stack &stack, c10::Device device) const
    {
        for (size_t i = 0; i < stack.size(); i++)
            each_tensor(stack[i], [&](const Tensor &tensor) {
                const c10::Argument &argument = schema.arguments()[i];
                if (is_copy && is_served(tensor.device()) && tensor.get_device() != device.index())
                    c10::cuda::getCurrentCUDAStream(tensor.get_device()).synchronize();
                TORCH_CHECK(tensor.device() == device || is_copy ||
                                (tensor.is_cpu() && may_be_on_host(tensor, argument)),
                            "Expected all tensors to be on the same device, but found at least two devices, ",
                            device, " and ", tensor.device(), "! (when checking argument ", argument.name(),
                            " of ", name, ")");
            });
    }

    /* PyTorch leaves it to a kernel to count the changes of tensors that are in lists. */
    void count_changes(const Stack &stack) const
    {
        for (size_t i = 0; i < stack.size(); i++)
            if (is_written(schema.arguments()[i]) && holds_list(stack[i]))
                each_tensor(stack[i], [](const Tensor &tensor) {
                    if (!tensor.is_inference())
                        tensor.unsafeGetTensorImpl()->bump_version();
                });
    }

    void run_and_adopt(const Call &call, std::optional<char> filler = {}) const
    {
        Aliases aliases(call.device, filler);
        Allocator::OnDevice drawing(!is_checked && !filler);
        run(call, aliases, filler.has_value());
        aliases.write_back();
        for (IValue &result : call.stack)
            change_tensors(result, [&](const Tensor &tensor) { return aliases.adopt(tensor); });
    }

    void call(Stack &stack) const
    {
        Call call{stack, find_device(stack), {}};
        check_devices(stack, call.device);
        count_changes(stack);
        c10::cuda::OptionalCUDAGuard on_device;
        if (c10::cuda::device_count() > 1)
            on_device.set_index(call.device.index());
        cudaStream_t stream = c10::cuda::getCurrentCUDAStream(call.device.index());
        if (generator_index)
            call.draw.emplace(stack[*generator_index], call.device);
        BelowModes below;
        std::exception_ptr failure;
        auto work = [&]() noexcept {
            try {
                run_and_adopt(call);
            } catch (...) {
                failure = std::current_exception();
            }
        };
        int status = heddle_run_here(stream, name, [](void *data) { (*(decltype(work) *)data)(); }, &work);
        if (status == cudaErrorStreamCaptureUnsupported)
            return capture(call, stream);
        C10_CUDA_CHECK((cudaError_t)status);
        if (failure)
            std::rethrow_exception(failure);
    }
};

} // namespace heddle
