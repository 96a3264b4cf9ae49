/* nvidia-smi. The driver that it names is Heddle itself. */
#include "cli/cli.h"
#include "cli/query/fields.h"
#include "cli/query/report.h"
#include "cli/query/tools.h"

#include <stdio.h>
#include <stdlib.h>

static const char *cuda_version(const GArray *devices)
{
    return g_array_index(devices, struct device, 0).driver_version;
}

static void print_summary(const GArray *devices)
{
    int name_width = report_name_width(devices, 30), width = name_width + 46;
    g_autofree char *date = report_date();
    g_autofree char *banner = g_strdup_printf("NVIDIA-SMI (Heddle)    Driver Version: %s    CUDA Version: %s",
                                              HEDDLE_VERSION, cuda_version(devices));
    puts(date);
    report_rule('+', '-', width);
    printf("| %-*s |\n", width - 2, banner);
    report_rule('|', '-', width);
    printf("| GPU  %-*s | %22s | Compute Cap |\n", name_width, "Name", "Memory-Usage");
    report_rule('|', '=', width);
    EACH_DEVICE (device, devices) {
        printf("| %3d  %-*s | %6zuMiB / %7zuMiB | %11s |\n", device->index, name_width,
               device->properties.name, mebibytes(device->used_bytes), mebibytes(device->total_bytes),
               device->capability);
        report_rule('+', '-', width);
    }
}

static void print_details(const GArray *devices)
{
    g_autofree char *date = report_date();
    json_auto_t *report =
        json_pack("{ss ss ss so}", "Timestamp", date, "Driver Version", HEDDLE_VERSION, "CUDA Version",
                  cuda_version(devices), "Attached GPUs", json_sprintf("%u", devices->len));
    EACH_DEVICE (device, devices) {
        g_autofree char *heading = g_strconcat("GPU ", device->bus_id, NULL);
        json_object_set_new(report, heading,
                            json_pack("{ss ss+ so}", "Product Name", device->properties.name, "GPU UUID",
                                      "GPU-", device->uuid, "FB Memory Usage", report_memory(device, " ")));
    }
    report_print(report, 0);
}

int tool_nvidia_smi(char **arguments)
{
    gboolean list = false, details = false, version = false, list_fields = false;
    g_autofree char *id = NULL;
    g_autofree char *fields = NULL;
    g_autofree char *format = NULL;
    const GOptionEntry entries[] = {
        {"list-gpus", 'L', 0, G_OPTION_ARG_NONE, &list, "List the devices", NULL},
        {"query", 'q', 0, G_OPTION_ARG_NONE, &details, "Show each device in detail", NULL},
        {"id", 'i', 0, G_OPTION_ARG_STRING, &id, "Show only these indices, UUIDs or bus ids", "ID,..."},
        {"query-gpu", 0, 0, G_OPTION_ARG_STRING, &fields, "Show these fields", "FIELD,..."},
        {"format", 0, 0, G_OPTION_ARG_STRING, &format, "How to show the fields", "csv[,noheader][,nounits]"},
        {"help-query-gpu", 0, 0, G_OPTION_ARG_NONE, &list_fields, "List the fields", NULL},
        {"version", 0, 0, G_OPTION_ARG_NONE, &version, "Show the versions", NULL},
        G_OPTION_ENTRY_NULL,
    };
    cli_parse(arguments, "Shows the devices on which Heddle runs CUDA programs.", entries);
    if (format && !fields)
        cli_fail(EXIT_USAGE, "--format needs --query-gpu");

    g_autoptr(GArray) devices = device_select(DEVICE_CUDA, id);
    if (version)
        printf("Heddle %s\nNVIDIA-SMI version  : %s\nDRIVER version      : %s\nCUDA Version        : %s\n",
               HEDDLE_VERSION, HEDDLE_VERSION, HEDDLE_VERSION, cuda_version(devices));
    else if (list_fields)
        fields_list();
    else if (fields)
        fields_print(devices, fields, format);
    else if (details)
        print_details(devices);
    else if (list)
        EACH_DEVICE (device, devices)
            printf("GPU %d: %s (UUID: GPU-%s)\n", device->index, device->properties.name, device->uuid);
    else
        print_summary(devices);
    return EXIT_SUCCESS;
}
