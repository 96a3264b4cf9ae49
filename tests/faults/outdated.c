// A program that was built with the layouts of release 0.1 stops, and says what to do. The stand-in for that
// release's library has its name, and like it no versions of symbols.
// RUN: rm -rf %t && mkdir -p %t/old && cd %t
// RUN: gcc -DLIBRARY -shared -fPIC -Wl,-soname,libheddle.so.1 %s -o old/libheddle.so.1
// RUN: gcc %s old/libheddle.so.1 -o program && export LD_LIBRARY_PATH=%home
// RUN: not ./program 2>&1 | FileCheck %s
// CHECK: 1 device
// CHECK: heddle: the code that calls cudaGetDeviceProperties was built with an earlier Heddle
// CHECK-SAME: rebuild it
// RUN: not ./program stub 2>&1 | FileCheck %s --check-prefix=STUB
// STUB: heddle: this program, or a library that it loads, was built with an earlier Heddle
//
// An object of that release is refused when it is linked again.
// RUN: gcc -DOBJECT -c %s -o old.o && ar rc libold.a old.o
// RUN: not %nvcc old.o 2>&1 | grep "'old.o' was built with an earlier Heddle.* calls cudaGetDeviceProperties"
// RUN: not %nvcc -L. -lold 2>&1 | grep "libold.a' was built with an earlier Heddle"
// RUN: %nvcc -x c %s -L%home/cuda/lib64 -lcudart_static -o new
#include <dlfcn.h>
#include <stdio.h>

int cudaGetDeviceCount(int *count);
int cudaGetDeviceProperties(void *properties, int device);

#ifdef OBJECT
const char __heddle_runtime_path[] = ""; // NOLINT(misc-use-internal-linkage): as its prelude had it
#endif

#ifdef LIBRARY
int cudaGetDeviceCount(int *count)
{
    return *count = 0;
}

int cudaGetDeviceProperties(void *properties, int device)
{
    return properties ? device : 1;
}
#else
int main(int argc, char **argv)
{
    int count = 0;
    char properties[4096];
    if (argc > 1 && *argv[1]) /* as the static stub of that release does, among all the other names */
        return !dlsym(dlopen("libheddle.so.1", RTLD_LAZY), "cudaCompiler_GetErrorString");
    cudaGetDeviceCount(&count);
    printf("%d device\n", count);
    return cudaGetDeviceProperties(properties, 0);
}
#endif
