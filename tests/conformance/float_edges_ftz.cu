// Which operations -ftz=true flushes, and which it does not. CUDA only.
// flags: -ftz=true
#define FLUSHING
#include "float_edges.h"
