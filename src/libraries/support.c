#include "libraries/support.h"

int device_workers(void)
{
    int device, workers;
    if (cudaGetDevice(&device) || cudaDeviceGetAttribute(&workers, cudaDevAttrMultiProcessorCount, device))
        return 0;
    return workers;
}

bool give_version_part(int *value, libraryPropertyType property, int major, int minor, int patch)
{
    REQUIRE(value && property <= PATCH_LEVEL, false);
    *value = property == MAJOR_VERSION ? major : property == MINOR_VERSION ? minor : patch;
    return true;
}
