#include "frontend/base/messages.h"

#include <stdio.h>
#include <stdlib.h>

G_GNUC_PRINTF(2, 0) static void report(const char *severity, const char *format, va_list arguments)
{
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    fprintf(stderr, "%s: %s: %s\n", g_get_prgname(), severity, message);
}

void fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report("error", format, arguments);
    va_end(arguments);
    exit(1);
}

void warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report("warning", format, arguments);
    va_end(arguments);
}
