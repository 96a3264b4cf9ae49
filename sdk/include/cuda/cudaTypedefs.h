/* The types of the driver API's functions, for those who find them with cuGetProcAddress:
 * PFN_cuMemAlloc_v3020 is the form that release 3.2 brought. */
#ifndef HEDDLE_CUDA_TYPEDEFS_H
#define HEDDLE_CUDA_TYPEDEFS_H

#include "cuda.h"

#pragma push_macro("FAMILY")
#pragma push_macro("CALL")
#pragma push_macro("FORM")
#undef FAMILY
#undef CALL
#undef FORM
#define FAMILY(title)
#define CALL(kind, name, revision, since, parameters, ...) \
    typedef CUresult(*PFN_cu##name##_v##since) parameters;
#define FORM CALL
#include "tables/driver_calls.def"
#pragma pop_macro("FAMILY")
#pragma pop_macro("CALL")
#pragma pop_macro("FORM")

#endif
