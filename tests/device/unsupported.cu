// What device code cannot have is refused by name, when the program is built.
// RUN: not %nvcc -c %s -o %t.o 2>&1 | FileCheck %s
#include <cooperative_groups.h>

__global__ void kernel(int *address)
{
    // CHECK: unsupported.cu:[[#@LINE+1]]:{{.*}} Heddle does not support clusters
    cooperative_groups::this_cluster();
    // CHECK: unsupported.cu:[[#@LINE+1]]:{{.*}} Heddle does not support telling local memory from global
    *address = __isLocal(address);
}
