/* mthreads-gmi. */
#include "cli/cli.h"
#include "cli/query/fields.h"
#include "cli/query/report.h"
#include "cli/query/tools.h"

#include <stdio.h>
#include <stdlib.h>

/* What --display can choose, and the key of each in a device's report. */
static const struct section {
    const char *name, *key;
} sections[] = {
    {"MEMORY", "FB Memory Usage"},
    {"UTILIZATION", "Utilization"},
    {"TEMPERATURE", "Temperature"},
    {"POWER", "Power Readings"},
    {"CLOCK", "Clocks"},
};

static const char *driver_version(const GArray *devices)
{
    return g_array_index(devices, struct device, 0).driver_version;
}

static void print_summary(const GArray *devices)
{
    int name_width = report_name_width(devices, 20), width = name_width + 52;
    g_autofree char *date = report_date();
    puts(date);
    report_rule('-', '-', width);
    printf("    mthreads-gmi:%s (Heddle)           Driver Version:%s\n", HEDDLE_VERSION,
           driver_version(devices));
    report_rule('-', '-', width);
    printf("ID   %-*s |%-20s|%%GPU  Memory\n", name_width, "Name", "PCIe");
    printf("     %-*s |%-20s|Temp  MPC Capable\n", name_width, "Device Type   Perf", "Pcie Lane Width");
    printf("     %-*s  %-20s|      ECC Mode\n", name_width, "", "");
    report_rule('+', '-', width);
    EACH_DEVICE (device, devices) {
        printf("%-4d %-*s |%-20s|N/A   %zuMiB(%zuMiB)\n", device->index, name_width, device->properties.name,
               device->bus_id, mebibytes(device->used_bytes), mebibytes(device->total_bytes));
        printf("     %-*s |%-20s|N/A   NO\n", name_width, "Physical      N/A", "N/A");
        printf("     %-*s  %-20s|      N/A\n", name_width, "", "");
        report_rule('+', '-', width);
    }
}

static const char *section_key(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        if (g_ascii_strcasecmp(name, sections[i].name) == 0)
            return sections[i].key;
    cli_fail(EXIT_USAGE, "--display has no '%s'; see mthreads-gmi --help", name);
}

/* `display` names the sections to keep; NULL keeps them all. */
static json_t *describe(const struct device *device, const char *display)
{
    json_t *report = json_pack("{so ss ss}", "Index", json_sprintf("%d", device->index), "Product Name",
                               device->properties.name, "GPU UUID", device->uuid);
    json_auto_t *all = json_pack("{ss s{ss}}", "MTBios Version", "N/A", "PCI", "Bus ID", device->bus_id);
    json_object_set_new(all, "FB Memory Usage", report_memory(device, ""));
    json_object_set_new(all, "Utilization", json_pack("{ss ss}", "Gpu", "N/A", "Memory", "N/A"));
    json_object_set_new(all, "Temperature", json_pack("{ss}", "GPU Current Temp", "N/A"));
    /* The vendor's key ends in a space, and parsers expect it. */
    json_object_set_new(all, "Power Readings", json_pack("{ss}", "Power Draw ", "N/A"));
    json_object_set_new(all, "Clocks", json_pack("{ss ss}", "Graphics", "N/A", "Memory", "N/A"));
    if (!display) {
        json_object_update(report, all);
        return report;
    }
    g_auto(GStrv) names = g_strsplit(display, ",", -1);
    for (char **name = names; *name; name++) {
        const char *key = section_key(*name);
        json_object_set(report, key, json_object_get(all, key));
    }
    return report;
}

static void print_details(const GArray *devices, const char *display, bool as_json)
{
    g_autofree char *date = report_date();
    json_auto_t *report =
        json_pack("{ss ss so}", "Timestamp", date, "Driver Version", driver_version(devices), "Attached GPUs",
                  json_sprintf("%u", devices->len));
    if (as_json) {
        json_t *list = json_array();
        EACH_DEVICE (device, devices)
            json_array_append_new(list, describe(device, display));
        json_object_set_new(report, "GPU", list);
        json_dumpf(report, stdout, JSON_INDENT(4));
        putchar('\n');
        return;
    }
    EACH_DEVICE (device, devices) {
        g_autofree char *heading = g_strdup_printf("GPU%d %s", device->index, device->bus_id);
        json_object_set_new(report, heading, describe(device, display));
    }
    report_print(report, 0);
}

int tool_mthreads_gmi(char **arguments)
{
    gboolean list = false, details = false, as_json = false, version = false, list_fields = false;
    g_autofree char *id = NULL;
    g_autofree char *display = NULL;
    g_autofree char *fields = NULL;
    g_autofree char *format = NULL;
    const GOptionEntry entries[] = {
        {"list-gpus", 'L', 0, G_OPTION_ARG_NONE, &list, "List the devices", NULL},
        {"query", 'q', 0, G_OPTION_ARG_NONE, &details, "Show each device in detail", NULL},
        {"display", 'd', 0, G_OPTION_ARG_STRING, &display,
         "Keep only MEMORY, UTILIZATION, TEMPERATURE, POWER or CLOCK", "SECTION,..."},
        {"json", 'j', 0, G_OPTION_ARG_NONE, &as_json, "Show the details as JSON", NULL},
        {"id", 'i', 0, G_OPTION_ARG_STRING, &id, "Show only these indices, UUIDs or bus ids", "ID,..."},
        {"query-gpu", 0, 0, G_OPTION_ARG_STRING, &fields, "Show these fields", "FIELD,..."},
        {"format", 0, 0, G_OPTION_ARG_STRING, &format, "How to show the fields", "csv[,noheader][,nounits]"},
        {"help-query-gpu", 0, 0, G_OPTION_ARG_NONE, &list_fields, "List the fields", NULL},
        {"version", 'v', 0, G_OPTION_ARG_NONE, &version, "Show the version", NULL},
        G_OPTION_ENTRY_NULL,
    };
    cli_parse(arguments, "Shows the devices on which Heddle runs MUSA programs.", entries);
    if (format && !fields)
        cli_fail(EXIT_USAGE, "--format needs --query-gpu");

    g_autoptr(GArray) devices = device_select(DEVICE_MUSA, id);
    if (version)
        puts("Heddle mthreads-gmi version : " HEDDLE_VERSION);
    else if (list_fields)
        fields_list();
    else if (fields)
        fields_print(devices, fields, format);
    else if (details || display || as_json)
        print_details(devices, display, as_json);
    else if (list)
        EACH_DEVICE (device, devices)
            printf("GPU %d : %s (UUID : %s)\n", device->index, device->properties.name, device->uuid);
    else
        print_summary(devices);
    return EXIT_SUCCESS;
}
