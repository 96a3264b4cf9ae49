/* One page that needs nothing else: the build joins the files of src/profile/page, and the report goes in as
 * data. */
#include "common/home.h"
#include "profile/report/report.h"

#include <errno.h>
#include <string.h>

#define PLACE "@REPORT@"

/* In JSON a '<' can only be in a string, where an escape means the same, and cannot end the element. */
static int write_escaped(const char *text, size_t size, void *stream)
{
    for (size_t i = 0; i < size; i++)
        if ((text[i] == '<' ? fputs("\\u003c", stream) : fputc(text[i], stream)) == EOF)
            return -1;
    return 0;
}

bool report_write_page(json_t *report, FILE *stream)
{
    g_autofree char *path = home_path("profile.html"), *page = NULL;
    char *place = path && g_file_get_contents(path, &page, NULL, NULL) ? strstr(page, PLACE) : NULL;
    if (!place) {
        g_printerr("%s: cannot read %s; install Heddle again\n", g_get_prgname(),
                   path ? path : "profile.html");
        errno = ENOENT;
        return false;
    }
    *place = '\0';
    return fputs(page, stream) != EOF &&
           json_dump_callback(report, write_escaped, stream, JSON_COMPACT | JSON_REAL_PRECISION(12)) == 0 &&
           fputs(place + strlen(PLACE), stream) != EOF;
}
