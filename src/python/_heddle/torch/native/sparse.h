/* An operator of sparse tensors. These have parts, which an operator may replace, so it runs on copies. */
#pragma once

#include "operator.h"

namespace heddle
{

class SparseOperator : public c10::OperatorKernel
{
  public:
    void operator()(const c10::OperatorHandle &handle, c10::DispatchKeySet, Stack *stack) const
    {
        const c10::FunctionSchema &schema = handle.schema();
        Operator::BelowModes below;
        std::vector<std::pair<Tensor, Tensor>> written;
        c10::Device device = c10::kCUDA;
        size_t first = stack->size() - schema.arguments().size();
        for (size_t i = first; i < stack->size(); i++)
            change_tensors((*stack)[i], [&](const Tensor &own) {
                Tensor copy = own.cpu();
                device = own.is_cpu() ? device : own.device();
                if (is_written(schema.arguments()[i - first]))
                    written.emplace_back(own, copy);
                return copy;
            });
        handle.callBoxed(stack);
        for (auto &[own, copy] : written)
            write_back(own, copy.to(own.device()));
        for (size_t i = first; i < stack->size(); i++)
            change_tensors((*stack)[i], [&](const Tensor &result) {
                auto is_it = [&](const auto &pair) { return pair.second.is_same(result); };
                auto pair = std::find_if(written.begin(), written.end(), is_it);
                return pair == written.end() ? result.to(device) : pair->first;
            });
    }

  private:
    static void write_back(const Tensor &own, const Tensor &result)
    {
        if (own.layout() == c10::kStrided)
            own.resize_(result.sizes()).copy_(result);
        else
            own.unsafeGetTensorImpl()->shallow_copy_from(result.getIntrusivePtr());
    }
};

} // namespace heddle
