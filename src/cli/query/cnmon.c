/* cnmon. What only a card has, such as a fan, is N/A. */
#include "cli/cli.h"
#include "cli/query/report.h"
#include "cli/query/tools.h"

#include <stdio.h>
#include <stdlib.h>

enum { LEAST_NAME_WIDTH = 30, BESIDE_NAME = 71 };

static void print_card(const struct device *device, int name_width)
{
    g_autofree char *memory =
        g_strdup_printf("%zu MiB/ %zu MiB", mebibytes(device->used_bytes), mebibytes(device->total_bytes));
    printf("| %-4d  /   %-*s %8s | %24s | %-6s %13s |\n", device->index, name_width, device->properties.name,
           "N/A", device->bus_id, "N/A", "N/A");
    printf("| %-4s  %-*s %8s | %24s | %-6s %13s |\n", "N/A", name_width + 4, "N/A", "N/A", memory, "FULL",
           "Default");
}

int tool_cnmon(char **arguments)
{
    cli_parse(arguments, "Shows the devices on which Heddle runs Cambricon programs.", NULL);
    g_autoptr(GArray) devices = device_list(DEVICE_CUDA);
    int name_width = report_name_width(devices, LEAST_NAME_WIDTH), width = name_width + BESIDE_NAME;
    g_autofree char *date = report_date();
    puts(date);
    report_rule('+', '-', width);
    printf("| %-*s %24s |\n", width - 27, "CNMON v" HEDDLE_VERSION " (Heddle)", "Driver v" HEDDLE_VERSION);
    report_rule('+', '-', width);
    printf("| Card  VF  %-*s Firmware | %24s | %-6s %13s |\n", name_width, "Name", "Bus-Id", "Util",
           "Ecc-Error");
    printf("| Fan   Temp %*s | %24s | %-6s %13s |\n", name_width + 8, "Pwr:Usage/Cap", "Memory-Usage", "Mode",
           "Compute-Mode");
    report_rule('|', '=', width);
    EACH_DEVICE (device, devices) {
        print_card(device, name_width);
        report_rule('+', '-', width);
    }
    return EXIT_SUCCESS;
}
