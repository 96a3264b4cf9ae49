// What device code cannot have is refused by name, when the program is built.
// RUN: not %nvcc -c %s -o %t.o 2>&1 | FileCheck %s
#include <cooperative_groups.h>

__global__ void kernel()
{
    // CHECK: unsupported.cu:[[#@LINE+1]]:{{.*}} Heddle does not support clusters
    cooperative_groups::this_cluster();
    // CHECK: unsupported.cu:[[#@LINE+1]]:{{.*}} Heddle does not support launches across several devices
    cooperative_groups::this_multi_grid();
}
