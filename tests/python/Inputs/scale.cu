#include <ATen/Dispatch.h>
#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDAGuard.h>
#include <torch/library.h>

template <class T> using Row = at::PackedTensorAccessor32<T, 1, at::RestrictPtrTraits>;

template <class T> __global__ void scale_kernel(Row<T> x, float factor, int count)
{
    if (threadIdx.x < count)
        x[threadIdx.x] = x[threadIdx.x] * T(factor); // OVERRUN
}

static void scale(at::Tensor x, double factor, int64_t count)
{
    c10::cuda::CUDAGuard guard(x.device());
    AT_DISPATCH_FLOATING_TYPES_AND2(at::kHalf, at::kBFloat16, x.scalar_type(), "scale", [&] {
        scale_kernel<<<1, 64, 0, at::cuda::getCurrentCUDAStream()>>>(
            x.packed_accessor32<scalar_t, 1, at::RestrictPtrTraits>(), factor, count);
    });
    C10_CUDA_KERNEL_LAUNCH_CHECK();
}

static void add(const at::Tensor &x, at::Tensor y)
{
    float one = 1;
    TORCH_CUDABLAS_CHECK(cublasSaxpy(at::cuda::getCurrentCUDABlasHandle(), x.numel(), &one, x.const_data_ptr<float>(), 1,
                                     y.mutable_data_ptr<float>(), 1));
}

TORCH_LIBRARY(example, m)
{
    m.def("scale(Tensor(a!) x, float factor, int count) -> ()", scale);
    m.def("add(Tensor x, Tensor(a!) y) -> ()", add);
}
