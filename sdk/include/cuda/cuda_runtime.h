/* Everything that a program gets without asking: the runtime API with its C++ overloads and, where the
 * compiler understands kernels, the device's built-ins. Valid as C and as C++. */
#ifndef __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_H__

#include "cuda_runtime_api.h"
#include "driver_functions.h"
#include "library_types.h"
#include "vector_functions.h"

#if defined(__cplusplus) && !defined(__HEDDLE__)
#include <utility> /* programs rely on it to come with this header */
#endif

#ifdef __cplusplus
#include "cuda_runtime_overloads.h"
#if __cplusplus >= 201103L
#include "graph_overloads.h"
#endif
#endif

#ifdef __HEDDLE__
#include <heddle/device.h>
#include <heddle/launch.h>

#include "texture_fetch_functions.h"
#endif

#include "cuda_device_runtime_api.h"

#endif
