#include "report/output.h"

#include <glib.h>
#include <unistd.h>

json_t *json_of_text(const char *bytes)
{
    g_autofree char *valid = g_utf8_make_valid(bytes ? bytes : "", -1);
    return json_string(valid);
}

bool output_has_colour(FILE *stream)
{
    return isatty(fileno(stream)) && !g_getenv("NO_COLOR") && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}
