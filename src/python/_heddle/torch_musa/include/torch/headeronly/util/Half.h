/* Where the plain header sees no CUDA, it converts with functions that it gives to the host alone. */
#pragma once

#include <cmath>
#include <cstring>
#include <limits>
#include <ostream>
#include <torch/headeronly/util/floating_point_utils.h>

#ifdef __MUSACC__
#pragma clang force_cuda_host_device begin
#endif
#include_next <torch/headeronly/util/Half.h>
#ifdef __MUSACC__
#pragma clang force_cuda_host_device end
#endif
