/* cnmon. */
#include "cli/cli.h"
#include "cli/query/report.h"
#include "cli/query/tools.h"

#include <stdio.h>
#include <stdlib.h>

int tool_cnmon(char **arguments)
{
    cli_parse(arguments, "Shows the devices on which Heddle runs Cambricon programs.", NULL);
    g_autoptr(GArray) devices = device_list(DEVICE_CUDA);
    int name_width = report_name_width(devices, 30), width = name_width + 33;
    g_autofree char *date = report_date();
    puts(date);
    report_rule('+', '-', width);
    printf("| %-*s |\n", width - 2, "CNMON v" HEDDLE_VERSION " (Heddle)    Driver v" HEDDLE_VERSION);
    report_rule('+', '-', width);
    printf("| Card  %-*s | %22s |\n", name_width, "Name", "Memory-Usage");
    report_rule('|', '=', width);
    EACH_DEVICE (device, devices) {
        printf("| %-4d  %-*s | %6zu MiB/%7zu MiB |\n", device->index, name_width, device->properties.name,
               mebibytes(device->used_bytes), mebibytes(device->total_bytes));
        report_rule('+', '-', width);
    }
    return EXIT_SUCCESS;
}
