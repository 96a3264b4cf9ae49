/* What the checker's and the profiler's reports both need to write JSON, and text for a terminal. */
#ifndef HEDDLE_REPORT_OUTPUT_H
#define HEDDLE_REPORT_OUTPUT_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

json_t *json_of_text(const char *bytes); /* which need not be UTF-8 */
bool output_has_colour(FILE *stream);

#endif
