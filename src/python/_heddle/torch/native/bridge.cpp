/* Replaces the kernels of PyTorch's operators, which NVIDIA's compiler built, with PyTorch's own CPU code.
 * The rest of torch.cuda runs on Heddle as it is.
 *
 * This is built against the installed PyTorch, once. Its parts are headers so that PyTorch's are read once.
 */
#include "capture.h"
#include "sparse.h"

#include <ATen/ops/copy_native.h>

namespace heddle
{
namespace
{

using c10::DispatchKey;

/* Between the host and the device, PyTorch's own copy is a call of cudaMemcpyAsync. */
struct Copy : Operator {
    using Operator::Operator;

    void operator()(const c10::OperatorHandle &handle, c10::DispatchKeySet keys, Stack *stack) const
    {
        Tensor to = stack->end()[-3].toTensor(), from = stack->end()[-2].toTensor();
        bool crosses = (to.is_cpu() && from.is_cuda()) || (to.is_cuda() && from.is_cpu());
        if (crosses || to._is_zerotensor() || from._is_zerotensor()) {
            at::native::copy_(to, from, stack->back().toBool());
        } else {
            Operator::operator()(handle, keys, stack);
            stack->back() = to; /* which may be the host's */
            return;
        }
        torch::jit::drop(stack, 2);
    }
};

struct Refusal : c10::OperatorKernel {
    void operator()(const c10::OperatorHandle &handle, c10::DispatchKeySet, Stack *) const
    {
        TORCH_CHECK_NOT_IMPLEMENTED(false, "Heddle cannot run ", handle.operator_name(),
                                    ": PyTorch has it only as code that NVIDIA's compiler built");
    }
};

/* The CPU's kernel serves any device. */
struct AsOnCpu : c10::OperatorKernel {
    void operator()(const c10::OperatorHandle &handle, c10::DispatchKeySet, Stack *stack) const
    {
        handle.redispatchBoxed(c10::DispatchKeySet(DispatchKey::CPU), stack);
    }
};

struct Silence : c10::WarningHandler {
    void process(const c10::Warning &) override
    {
    }
};

template <class Kernel, class... Arguments>
void replace(const c10::OperatorHandle &handle, DispatchKey key, const Arguments &...arguments)
{
    static auto *registrations = new std::vector<c10::RegistrationHandleRAII>; /* never to be undone */
    auto kernel = c10::KernelFunction::makeFromBoxedFunctor(std::make_unique<Kernel>(arguments...));
    registrations->push_back(c10::Dispatcher::singleton().registerImpl(
        handle.operator_name(), key, std::move(kernel), std::nullopt, nullptr, "Heddle"));
}

/* Whether it only allocates, or makes a view, or tells or changes what a tensor is. */
bool touches_no_elements(const c10::OperatorHandle &handle)
{
    const std::vector<c10::Argument> &results = handle.schema().returns();
    std::string_view name = short_name(handle);
    return handle.hasTag(at::Tag::inplace_view) ||
           (!results.empty() && results[0].alias_info() && !is_written(results[0])) ||
           is_among(name, {"empty", "empty_like", "empty_strided", "_efficientzerotensor", "is_set_to",
                           "record_stream", "_use_cudnn_ctc_loss", "_use_miopen_ctc_loss"});
}

/* Those that PyTorch's copies and constructors of sparse tensors are made of. */
bool is_sparse_plumbing(std::string_view name)
{
    return name.starts_with("sparse_resize") || name.starts_with("_sparse_coo_tensor") ||
           is_among(name, {"copy_", "copy_sparse_to_sparse_", "clone", "resize_as_sparse_", "_coalesced_",
                           "is_coalesced", "_nnz", "sparse_dim", "dense_dim", "_dimI", "_dimV"});
}

/* They have no kernel for a card, but choose one, or else are the CPU's alone. See also operators.py. */
bool is_added(std::string_view name)
{
    return is_among(name, {"convolution", "_convolution", "ldexp", "ldexp_",
                           "_scaled_dot_product_flash_attention_for_cpu",
                           "_scaled_dot_product_flash_attention_for_cpu_backward"});
}

bool has_cpu_kernel(const c10::OperatorHandle &handle)
{
    for (DispatchKey key :
         {DispatchKey::CPU, DispatchKey::CompositeExplicitAutograd,
          DispatchKey::CompositeExplicitAutogradNonFunctional, DispatchKey::CompositeImplicitAutograd})
        if (handle.hasKernelForDispatchKey(key))
            return true;
    return false;
}

void serve_dense(const c10::OperatorHandle &handle, DispatchKey key)
{
    std::string_view name = short_name(handle);
    if (name == "copy_" && handle.operator_name().overload_name.empty())
        replace<Copy>(handle, key, handle);
    else if (!handle.hasKernelForDispatchKey(DispatchKey::CUDA) && !is_added(name))
        return;
    else if (name == "_local_scalar_dense" &&
             key == DispatchKey::CUDA) /* a copy, which the checker follows */
        return;
    else if (name.starts_with("_to_sparse") && has_cpu_kernel(handle))
        replace<SparseOperator>(handle, key);
    else if (has_cpu_kernel(handle))
        replace<Operator>(handle, key, handle);
    else
        replace<Refusal>(handle, key);
}

void serve(const c10::OperatorHandle &handle, DispatchKey key)
{
    serve_dense(handle, key);
    for (DispatchKey sparse : {DispatchKey::SparseCUDA, DispatchKey::SparseCsrCUDA})
        if (key == DispatchKey::CUDA && handle.hasKernelForDispatchKey(sparse) &&
            !is_sparse_plumbing(short_name(handle)))
            replace<SparseOperator>(handle, sparse);
}

/* torch.cuda has its own, and the spare device type has none. */
void serve_plumbing(const c10::OperatorHandle &handle, DispatchKey key)
{
    std::string_view name = short_name(handle);
    bool allocates = name.starts_with("empty") || name == "resize_" ||
                     (name == "set_" && handle.schema().arguments().size() == 1);
    if (allocates)
        replace<Operator>(handle, key, handle);
    else
        replace<AsOnCpu>(handle, key);
}

void serve_all(DispatchKey key)
{
    Silence silence;
    c10::WarningUtils::WarningHandlerGuard guard(&silence);
    c10::Dispatcher &dispatcher = c10::Dispatcher::singleton();
    for (const c10::OperatorName &name : dispatcher.getAllOpNames()) {
        auto handle = name.name.starts_with("aten::") ? dispatcher.findSchema(name) : std::nullopt;
        if (handle && !touches_no_elements(*handle))
            serve(*handle, key);
        else if (handle && key != DispatchKey::CUDA && handle->hasKernelForDispatchKey(DispatchKey::CPU))
            serve_plumbing(*handle, key);
    }
}

} // namespace

extern "C" C10_EXPORT void heddle_serve_cuda(bool under_checker)
{
    is_checked = under_checker;
    c10::SetCPUAllocator(&Allocator::get(), UINT8_MAX);
    serve_all(DispatchKey::CUDA);
}

extern "C" C10_EXPORT void heddle_serve_musa()
{
    serves_musa = true;
    serve_all(DispatchKey::PrivateUse1);
}

} // namespace heddle
