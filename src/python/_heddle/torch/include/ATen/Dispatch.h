/* Most courses still give the dispatch macros x.type(), which PyTorch no longer takes. */
#pragma once

#include_next <ATen/Dispatch.h>

#include <ATen/core/DeprecatedTypeProperties.h>

namespace detail
{

[[deprecated("only Heddle takes x.type() here; for a card, write x.scalar_type()")]]
inline at::ScalarType scalar_type(const at::DeprecatedTypeProperties &type)
{
    return type.scalarType();
}

} // namespace detail
