/* --query-gpu: chosen facts about each device, as comma-separated values. */
#ifndef HEDDLE_CLI_FIELDS_H
#define HEDDLE_CLI_FIELDS_H

#include <glib.h>

/* `names` and `format` are the values of --query-gpu and --format. Exits if either is wrong. */
void fields_print(const GArray *devices, const char *names, const char *format);

/* Prints the names that fields_print knows. */
void fields_list(void);

#endif
