#include <torch_musa/musa.h>
