// The same under --use_fast_math, where division has a smaller range too. CUDA only.
// flags: --use_fast_math
#define APPROXIMATE_DIVISION
#include "float_edges.h"
