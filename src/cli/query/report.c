/* Dates, rules and trees. */
#include "cli/query/report.h"

#include <stdio.h>

enum { INDENT = 4, KEY_WIDTH = 42 };

char *report_date(void)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    return g_date_time_format(now, "%a %b %_d %T %Y");
}

void report_rule(char edge, char fill, int width)
{
    g_autofree char *middle = g_strnfill(width, fill);
    printf("%c%s%c\n", edge, middle, edge);
}

int report_name_width(const GArray *devices, int least)
{
    EACH_DEVICE (device, devices)
        least = MAX(least, (int)strlen(device->properties.name));
    return least;
}

json_t *report_memory(const struct device *device, const char *gap)
{
    return json_pack("{so so so}", "Total", json_sprintf("%zu%sMiB", mebibytes(device->total_bytes), gap),
                     "Used", json_sprintf("%zu%sMiB", mebibytes(device->used_bytes), gap), "Free",
                     json_sprintf("%zu%sMiB", mebibytes(device->free_bytes), gap));
}

void report_print(json_t *object, int depth)
{
    const char *key = NULL;
    json_t *value = NULL;
    int indent = depth * INDENT;
    json_object_foreach (object, key, value) {
        if (json_is_object(value)) {
            printf("%*s%s\n", indent, "", key);
            report_print(value, depth + 1);
        } else {
            printf("%*s%-*s: %s\n", indent, "", KEY_WIDTH - indent, key, json_string_value(value));
        }
    }
}
