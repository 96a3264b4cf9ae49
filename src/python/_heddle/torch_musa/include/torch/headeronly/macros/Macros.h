/* MUSA's PyTorch has patched headers. This one stands before the plain header, and makes the same changes. */
#pragma once

#include_next <torch/headeronly/macros/Macros.h>

#ifdef __MUSACC__
#undef C10_HOST_DEVICE
#undef C10_DEVICE
#undef C10_HOST
#define C10_HOST_DEVICE __host__ __device__
#define C10_DEVICE __device__
#define C10_HOST __host__
#endif

#define is_musa is_privateuseone
