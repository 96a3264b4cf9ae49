/* Layout that the monitors share. */
#ifndef HEDDLE_CLI_REPORT_H
#define HEDDLE_CLI_REPORT_H

#include "cli/device.h"

#include <jansson.h>

/* The local time, as in "Fri Jul 24 05:58:43 2026", for the caller to free. */
char *report_date(void);

/* Prints the line `edge`, `width` times `fill`, `edge`. */
void report_rule(char edge, char fill, int width);

/* The width of a column that holds every device's name, and is at least `least`. */
int report_name_width(const GArray *devices, int least);

/* An object of the device's total, used and free memory. `gap` comes before the unit. */
json_t *report_memory(const struct device *device, const char *gap);

/* Prints a tree of objects and strings as indented `key : value` lines. */
void report_print(json_t *object, int depth);

#endif
