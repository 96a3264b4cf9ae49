// Signed zeros, NaNs, subnormal numbers and the ends of ranges, operation by operation. CUDA only.
#include "float_edges.h"
