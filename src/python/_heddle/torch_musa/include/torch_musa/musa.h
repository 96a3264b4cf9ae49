/* What extensions use of c10::musa and at::musa, over PyTorch's interfaces for any device. */
#pragma once

#include <ATen/DeviceGuard.h>
#include <c10/core/StreamGuard.h>
#include <mublas.h>
#include <musa_runtime_api.h>

extern "C" void *heddle_musa_properties(c10::DeviceIndex index);
extern "C" void *heddle_musa_blas_handle();

#define C10_MUSA_CHECK(call)                                                              \
    do {                                                                                  \
        musaError_t status_ = (call);                                                     \
        TORCH_CHECK(status_ == musaSuccess, "MUSA error: ", musaGetErrorString(status_)); \
    } while (0)
#define TORCH_MUSA_CHECK C10_MUSA_CHECK
#define AT_MUSA_CHECK C10_MUSA_CHECK
#define C10_MUSA_KERNEL_LAUNCH_CHECK() C10_MUSA_CHECK(musaGetLastError())

namespace c10::musa
{

constexpr DeviceType kMUSA = kPrivateUse1;

inline const impl::DeviceGuardImplInterface &backend()
{
    return *impl::getDeviceGuardImpl(kMUSA);
}

inline DeviceIndex device_count() noexcept
{
    return backend().deviceCount();
}

inline DeviceIndex current_device()
{
    return backend().getDevice().index();
}

inline void set_device(DeviceIndex index)
{
    backend().setDevice({kMUSA, index});
}

inline void device_synchronize()
{
    backend().synchronizeDevice(current_device());
}

class MUSAStream
{
  public:
    explicit MUSAStream(Stream stream) : own(stream)
    {
    }
    musaStream_t stream() const
    {
        return (musaStream_t)backend().getStreamNativeHandle(own);
    }
    operator musaStream_t() const
    {
        return stream();
    }
    Stream unwrap() const
    {
        return own;
    }
    operator Stream() const
    {
        return own;
    }
    bool operator==(const MUSAStream &other) const
    {
        return own == other.own;
    }
    Device device() const
    {
        return own.device();
    }
    DeviceIndex device_index() const
    {
        return own.device_index();
    }
    StreamId id() const
    {
        return own.id();
    }
    bool query() const
    {
        return own.query();
    }
    void synchronize() const
    {
        own.synchronize();
    }

  private:
    Stream own;
};

inline MUSAStream getCurrentMUSAStream(DeviceIndex index = -1)
{
    return MUSAStream(backend().getStream({kMUSA, index}));
}

inline MUSAStream getDefaultMUSAStream(DeviceIndex index = -1)
{
    return MUSAStream(backend().getDefaultStream({kMUSA, index}));
}

inline MUSAStream getStreamFromPool(bool is_urgent = false, DeviceIndex index = -1)
{
    return MUSAStream(backend().getStreamFromGlobalPool({kMUSA, index}, is_urgent));
}

inline void setCurrentMUSAStream(MUSAStream stream)
{
    backend().exchangeStream(stream);
}

template <class Guard> struct GuardByIndex : Guard {
    using Guard::Guard;
    explicit GuardByIndex(DeviceIndex index) : Guard(Device(kMUSA, index))
    {
    }
    void set_device(Device device)
    {
        this->reset_device(device);
    }
};

using MUSAGuard = GuardByIndex<DeviceGuard>;
using OptionalMUSAGuard = GuardByIndex<OptionalDeviceGuard>;
using MUSAStreamGuard = StreamGuard;
using OptionalMUSAStreamGuard = OptionalStreamGuard;

} // namespace c10::musa

namespace at
{
namespace musa
{

using namespace c10::musa;

inline bool is_musa(const TensorBase &tensor)
{
    return tensor.is_privateuseone();
}

inline musaDeviceProp *getDeviceProperties(DeviceIndex index)
{
    return (musaDeviceProp *)heddle_musa_properties(index);
}

inline musaDeviceProp *getCurrentDeviceProperties()
{
    return getDeviceProperties(current_device());
}

inline int warp_size()
{
    return getCurrentDeviceProperties()->warpSize;
}

inline mublasHandle_t getCurrentMUSABlasHandle()
{
    return (mublasHandle_t)heddle_musa_blas_handle();
}

} // namespace musa

using musa::kMUSA;

} // namespace at
