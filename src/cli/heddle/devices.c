/* heddle devices: lists what can run kernels. */
#include "cli/cli.h"
#include "cli/device.h"
#include "cli/heddle/commands.h"

#include <stdio.h>
#include <stdlib.h>

int command_devices(char **arguments)
{
    cli_parse(arguments, "Lists what can run kernels.", NULL);
    g_autoptr(GArray) devices = device_list(DEVICE_CUDA);
    EACH_DEVICE (device, devices) {
        printf("%d: %s\n", device->index, device->properties.name);
        printf("   memory      %zu MiB, of which %zu MiB are free\n", mebibytes(device->total_bytes),
               mebibytes(device->free_bytes));
        printf("   capability  %s\n", device->capability);
    }
    return EXIT_SUCCESS;
}
