/* PyTorch's spare device type, as "musa". Its devices, streams, events, memory and generators are
 * torch.cuda's under another label, and bridge.cpp serves its operators. */
#include <ATen/autocast_mode.h>
#include <ATen/cuda/CUDAContextLight.h>
#include <ATen/detail/PrivateUse1HooksInterface.h>
#include <c10/cuda/CUDACachingAllocator.h>

namespace heddle
{
namespace
{

using c10::Device;
using c10::DeviceIndex;
using c10::Stream;

constexpr c10::DeviceType MUSA = c10::kPrivateUse1;

Device as(c10::DeviceType type, Device device)
{
    return {type, device.index()};
}

Stream as(c10::DeviceType type, const Stream &stream)
{
    return Stream(Stream::UNSAFE, as(type, stream.device()), stream.id());
}

void record_stream(const c10::DataPtr &memory, const Stream &stream)
{
    c10::cuda::CUDACachingAllocator::recordStream(memory, c10::cuda::CUDAStream(as(c10::kCUDA, stream)));
}

struct Guard final : c10::impl::DeviceGuardImplInterface {
    static constexpr c10::DeviceType CUDA = c10::kCUDA;
    const DeviceGuardImplInterface &cuda = *c10::impl::getDeviceGuardImpl(CUDA);

    c10::DeviceType type() const override
    {
        return MUSA;
    }
    DeviceIndex deviceCount() const noexcept override
    {
        return cuda.deviceCount();
    }
    Device getDevice() const override
    {
        return as(MUSA, cuda.getDevice());
    }
    Device exchangeDevice(Device d) const override
    {
        return as(MUSA, cuda.exchangeDevice(as(CUDA, d)));
    }
    void setDevice(Device d) const override
    {
        cuda.setDevice(as(CUDA, d));
    }
    void uncheckedSetDevice(Device d) const noexcept override
    {
        cuda.uncheckedSetDevice(as(CUDA, d));
    }
    void synchronizeDevice(DeviceIndex index) const override
    {
        cuda.synchronizeDevice(index);
    }

    Stream getStream(Device d) const override
    {
        return as(MUSA, cuda.getStream(as(CUDA, d)));
    }
    Stream getDefaultStream(Device d) const override
    {
        return as(MUSA, cuda.getDefaultStream(as(CUDA, d)));
    }
    Stream exchangeStream(Stream s) const override
    {
        return as(MUSA, cuda.exchangeStream(as(CUDA, s)));
    }
    bool queryStream(const Stream &s) const override
    {
        return cuda.queryStream(as(CUDA, s));
    }
    void synchronizeStream(const Stream &s) const override
    {
        cuda.synchronizeStream(as(CUDA, s));
    }
    void recordDataPtrOnStream(const c10::DataPtr &p, const Stream &s) const override
    {
        record_stream(p, s);
    }
    void *getStreamNativeHandle(Stream s) const override
    {
        return c10::cuda::CUDAStream(as(CUDA, s)).stream();
    }

    Stream getNewStream(Device d, int priority) const override
    {
        return as(MUSA, cuda.getNewStream(as(CUDA, d), priority));
    }

    Stream getStreamFromGlobalPool(Device d, bool is_urgent) const override
    {
        return as(MUSA, cuda.getStreamFromGlobalPool(as(CUDA, d), is_urgent));
    }

    void record(void **event, const Stream &s, DeviceIndex index, c10::EventFlag flag) const override
    {
        cuda.record(event, as(CUDA, s), index, flag);
    }

    void block(void *event, const Stream &s) const override
    {
        cuda.block(event, as(CUDA, s));
    }
    bool queryEvent(void *event) const override
    {
        return cuda.queryEvent(event);
    }
    void synchronizeEvent(void *event) const override
    {
        cuda.synchronizeEvent(event);
    }
    void destroyEvent(void *event, DeviceIndex index) const noexcept override
    {
        cuda.destroyEvent(event, index);
    }
    double elapsedTime(void *a, void *b, DeviceIndex index) const override
    {
        return cuda.elapsedTime(a, b, index);
    }
};

struct Allocator final : c10::Allocator {
    c10::DataPtr allocate(size_t bytes) override
    {
        c10::DataPtr memory = c10::cuda::CUDACachingAllocator::get()->allocate(bytes);
        memory.unsafe_set_device(as(MUSA, memory.device()));
        return memory;
    }

    void copy_data(void *to, const void *from, size_t bytes) const override
    {
        c10::cuda::CUDACachingAllocator::get()->copy_data(to, from, bytes);
    }
};

struct Hooks final : at::PrivateUse1HooksInterface {
    const at::CUDAHooksInterface &cuda = at::detail::getCUDAHooks();

    void init() const override
    {
        at::globalContext().lazyInitDevice(c10::kCUDA);
    }
    bool hasPrimaryContext(DeviceIndex index) const override
    {
        return cuda.hasPrimaryContext(index);
    }
    Device getDeviceFromPtr(void *data) const override
    {
        return as(MUSA, cuda.getDeviceFromPtr(data));
    }
    bool isPinnedPtr(const void *data) const override
    {
        return cuda.isPinnedPtr(data);
    }
    c10::Allocator *getPinnedMemoryAllocator() const override
    {
        return cuda.getPinnedMemoryAllocator();
    }
    const at::Generator &getDefaultGenerator(DeviceIndex i) const override
    {
        return cuda.getDefaultGenerator(i);
    }
    at::Generator getNewGenerator(DeviceIndex index) const override
    {
        return cuda.getNewGenerator(index);
    }
};

} // namespace

extern "C" C10_EXPORT void heddle_add_musa()
{
    static c10::impl::DeviceGuardImplRegistrar registrar(MUSA, new Guard);
    c10::SetAllocator(MUSA, new Allocator);
    at::RegisterPrivateUse1HooksInterface(new Hooks);
}

/* For include/torch_musa, which cannot include CUDA's headers beside MUSA's. */
extern "C" C10_EXPORT void *heddle_musa_properties(DeviceIndex index)
{
    return at::cuda::getDeviceProperties(index);
}

extern "C" C10_EXPORT void *heddle_musa_blas_handle()
{
    return at::cuda::getCurrentCUDABlasHandle();
}

} // namespace heddle

namespace at::autocast
{

TORCH_LIBRARY_IMPL(aten, PrivateUse1, m)
{
    m.impl(
        "record_stream",
        +[](Tensor &x, Stream stream) { heddle::record_stream(x.storage().data_ptr(), stream); });
}

TORCH_LIBRARY_IMPL(_, AutocastPrivateUse1, m)
{
    m.fallback(torch::CppFunction::makeFallthrough());
}

#define NARROW(...) KERNEL_PRIVATEUSEONE(__VA_ARGS__, lower_precision_fp)
#define WIDE(...) KERNEL_PRIVATEUSEONE(__VA_ARGS__, fp32)
#define WIDE_RESULT(...) KERNEL_PRIVATEUSEONE(__VA_ARGS__, fp32_set_opt_dtype)
#define WIDEST(...) KERNEL_PRIVATEUSEONE(__VA_ARGS__, promote)

TORCH_LIBRARY_IMPL(aten, AutocastPrivateUse1, m)
{
    AT_FORALL_LOWER_PRECISION_FP(NARROW);
    AT_FORALL_FP32(WIDE);
    AT_FORALL_FP32_SET_OPT_DTYPE(WIDE_RESULT);
    AT_FORALL_PROMOTE(WIDEST);
}

} // namespace at::autocast
