/* The front end's own errors and warnings, under the name of the command that it stands in for. */
#ifndef HEDDLE_FRONTEND_BASE_MESSAGES_H
#define HEDDLE_FRONTEND_BASE_MESSAGES_H

#include <glib.h>

G_GNUC_PRINTF(1, 2) G_GNUC_NORETURN void fail(const char *format, ...);
G_GNUC_PRINTF(1, 2) void warn(const char *format, ...);

#endif
