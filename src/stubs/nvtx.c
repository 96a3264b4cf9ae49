/* libnvToolsExt, for code that declares NVTX's functions itself. The headers need no library. */
#define __HEDDLE_NVTX
#include <cuda/nvtx3/nvToolsExtCuda.h>
#include <cuda/nvtx3/nvToolsExtCudaRt.h>
