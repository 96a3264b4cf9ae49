/* Calls an operator's CPU kernel, and bridges what that lacks in half and bfloat16. The stack holds the
 * call's arguments and nothing else, and then its results. */
#pragma once

#include "tensors.h"

#include <ATen/core/dispatch/Dispatcher.h>

namespace heddle
{

inline bool is_among(std::string_view name, std::initializer_list<std::string_view> names)
{
    return std::find(names.begin(), names.end(), name) != names.end();
}

inline std::string_view short_name(const c10::OperatorHandle &handle)
{
    std::string_view name = handle.operator_name().name;
    return name.substr(name.rfind(':') + 1);
}

inline bool is_written(const c10::Argument &argument)
{
    return argument.alias_info() && argument.alias_info()->isWrite();
}

class CpuKernel
{
  public:
    explicit CpuKernel(const c10::OperatorHandle &handle) : handle(handle), kind(kind_of(short_name(handle)))
    {
    }

    void operator()(Stack &stack) const
    {
        std::optional<c10::ScalarType> narrow = narrow_type(stack);
        if (kind == SOFTMAX)
            call_softmax(stack);
        else if (kind == SOFTMAX_BACKWARD)
            call_softmax_backward(stack);
        else if (!narrow || is_few_dot_products(stack))
            call(stack);
        else if (kind == WIDENED || kind == WITH_STATISTICS)
            call_widened(stack, *narrow);
        else
            call_or_widen(stack, *narrow);
    }

  private:
    /* A card sums in float. The CPU's narrow kernels for these do not, or are many times slower than its wide
     * ones. Some have statistics after their first result, which a card keeps in float. */
    enum Kind { PLAIN, WIDENED, WITH_STATISTICS, SOFTMAX, SOFTMAX_BACKWARD };

    c10::OperatorHandle handle;
    Kind kind;

    static Kind kind_of(std::string_view name)
    {
        if (is_among(name,
                     {"mm", "bmm", "addmm", "addmm_", "addbmm", "addbmm_", "baddbmm", "baddbmm_", "addmv",
                      "addmv_", "_addmm_activation", "convolution", "_convolution", "convolution_backward",
                      "native_layer_norm_backward", "native_group_norm_backward", "embedding_dense_backward",
                      "_scaled_dot_product_flash_attention_for_cpu_backward"}))
            return WIDENED;
        if (is_among(name, {"native_layer_norm", "_scaled_dot_product_flash_attention_for_cpu"}))
            return WITH_STATISTICS;
        if (is_among(name, {"_softmax", "_log_softmax"}))
            return SOFTMAX;
        if (is_among(name, {"_softmax_backward_data", "_log_softmax_backward_data"}))
            return SOFTMAX_BACKWARD;
        return PLAIN;
    }

    void call(Stack &stack) const
    {
        handle.redispatchBoxed(c10::DispatchKeySet(c10::DispatchKey::CPU), &stack);
    }

    /* That of all the floating tensors, if it is half or bfloat16: widening must not hide a mismatch. */
    std::optional<c10::ScalarType> narrow_type(const Stack &stack) const
    {
        std::optional<c10::ScalarType> found;
        for (size_t i = 0; i < stack.size(); i++) {
            if (!stack[i].isTensor() || !stack[i].toTensor().defined())
                continue;
            const Tensor &tensor = stack[i].toTensor();
            if (!tensor.is_floating_point() || tensor.unsafeGetTensorImpl()->is_wrapped_number())
                continue;
            if (!found && (tensor.scalar_type() == c10::kHalf || tensor.scalar_type() == c10::kBFloat16))
                found = tensor.scalar_type();
            else if (tensor.scalar_type() != found &&
                     !is_among(handle.schema().arguments()[i].name(), {"logsumexp", "mean", "rstd"}))
                return {};
        }
        return found;
    }

    void call_widened(Stack &stack, c10::ScalarType narrow) const
    {
        c10::SmallVector<std::pair<Tensor, Tensor>, 2> written;
        for (size_t i = 0; i < stack.size(); i++)
            change_tensors(stack[i], [&](const Tensor &tensor) {
                Tensor wide = tensor.scalar_type() == narrow ? tensor.to(c10::kFloat) : tensor;
                if (is_written(handle.schema().arguments()[i]))
                    written.emplace_back(tensor, wide);
                return wide;
            });
        call(stack);
        for (auto &[tensor, wide] : written)
            tensor.resize_(wide.sizes()).copy_(wide);
        for (size_t i = 0; i < (kind == WITH_STATISTICS ? 1 : stack.size()); i++)
            change_tensors(stack[i], [&](const Tensor &result) {
                for (auto &[tensor, wide] : written)
                    if (result.is_same(wide))
                        return tensor;
                return result.scalar_type() == c10::kFloat ? result.to(narrow) : result;
            });
    }

    /* A linear layer on a few rows, for which the narrow kernel is good: mm(a, b) or addmm(c, a, b, ...). */
    bool is_few_dot_products(const Stack &stack) const
    {
        enum { FEW_ROWS = 8 };
        if (!is_among(short_name(handle), {"mm", "addmm"}))
            return false;
        size_t first = short_name(handle) == "addmm";
        const Tensor &a = stack[first].toTensor(), &b = stack[first + 1].toTensor();
        return a.dim() == 2 && b.dim() == 2 && a.size(0) <= FEW_ROWS && a.stride(1) == 1 && b.stride(0) == 1;
    }

    void call_or_widen(Stack &stack, c10::ScalarType narrow) const
    {
        Stack arguments = stack;
        try {
            call(stack);
        } catch (const c10::Error &error) {
            bool may_help =
                error.msg().find(c10::str("not implemented for '", narrow, "'")) != std::string::npos;
            if (!may_help || short_name(handle).find("linalg") != std::string::npos) /* as on a card */
                throw;
            call_widened(stack = arguments, narrow);
        }
    }

    /* (self, dim, half_to_float), the last of which only a card's kernel takes. */
    void call_softmax(Stack &stack) const
    {
        if (stack[2].toBool()) {
            stack[0] = stack[0].toTensor().to(c10::kFloat);
            stack[2] = false;
        }
        call(stack);
    }

    /* (grad_output, output, dim, input_dtype) */
    void call_softmax_backward(Stack &stack) const
    {
        bool narrows = stack.size() == 4 && stack[3].toScalarType() == c10::kHalf;
        if (narrows)
            stack[3] = stack[0].toTensor().scalar_type();
        call(stack);
        if (narrows)
            stack[0] = stack[0].toTensor().to(c10::kHalf);
    }
};

} // namespace heddle
