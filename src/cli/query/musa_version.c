/* musa_version_query prints every component's version; musa_toolkits_version and musa_runtime_version print
 * one. They need no device. */
#include "cli/cli.h"
#include "cli/query/tools.h"

#include <musa/musart_version.h>
#include <stdio.h>
#include <stdlib.h>

static const char *const components[] = {"musa_toolkits", "mcc", "musa_runtime"};

int tool_musa_version(char **arguments)
{
    cli_parse(arguments, "Shows the release of the MUSA SDK that Heddle presents.", NULL);
    const char *tool = g_get_prgname();
    for (size_t i = 0; i < G_N_ELEMENTS(components); i++) {
        if (!g_str_equal(tool, "musa_version_query") && !g_str_has_prefix(tool, components[i]))
            continue;
        /* Builds take the one quoted "X.Y.Z" for the version, so Heddle's own has a word before it. */
        printf("%s:\n{\n\t\"version\":\t\"%d.%d.%d\",\n\t\"git tag\":\t\"Heddle %s\"\n}\n", components[i],
               __MUSA_API_VER_MAJOR__, __MUSA_API_VER_MINOR__, __MUSA_API_VER_PATCH__, HEDDLE_VERSION);
    }
    return EXIT_SUCCESS;
}
