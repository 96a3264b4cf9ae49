#include "cli/heddle/stand_in.h"

#include "cli/cli.h"
#include "report/names.h"

#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void stand_in_hand_over(char **arguments)
{
    g_autofree char *tool = cli_find_real_tool(g_get_prgname());
    struct cudaDeviceProp device;
    if (tool && cudaGetDeviceProperties(&device, 0) == cudaSuccess &&
        !g_str_has_prefix(device.name, "Heddle CPU"))
        cli_hand_over(tool, arguments);
}

char **stand_in_parse(char **words, const char *const *switches,
                      void (*apply)(void *options, const char *flag, const char *value), void *options)
{
    for (; *words && **words == '-'; words++) {
        if (g_str_equal(*words, "--"))
            return words + 1;
        int length = (int)strcspn(*words, "=");
        g_autofree char *flag =
            g_strdup_printf("%s%.*s", length > 2 && (*words)[1] != '-' ? "-" : "", length, *words);
        const char *joined = strchr(*words, '='), *value = joined ? joined + 1 : "";
        bool is_switch = g_strv_contains(switches, flag);
        if (!joined && (!is_switch || (words[1] && ONE_OF(words[1], "true", "false", "yes", "no"))))
            value = *++words;
        if (!value)
            cli_fail(EXIT_USAGE, "%s needs a value", flag);
        apply(options, flag, value);
    }
    return words;
}

unsigned stand_in_number(const char *flag, const char *text, unsigned most)
{
    guint64 number = 0;
    if (!g_ascii_string_to_unsigned(text, 10, 0, most, &number, NULL))
        cli_fail(EXIT_USAGE, "%s takes a number from 0 to %u", flag, most);
    return number;
}

GRegex *stand_in_pattern(const char *text)
{
    if (!g_str_has_prefix(text, "regex:"))
        return names_glob(text);
    GRegex *pattern = g_regex_new(text + strlen("regex:"), G_REGEX_RAW, 0, NULL);
    if (!pattern)
        cli_fail(EXIT_USAGE, "'%s' is not a regular expression", text + strlen("regex:"));
    return pattern;
}

static gboolean expand_one(const GMatchInfo *match, GString *result, void *data G_GNUC_UNUSED)
{
    g_autofree char *whole = g_match_info_fetch(match, 0), *variable = g_match_info_fetch(match, 1);
    if (whole[1] == 'p')
        g_string_append_printf(result, "%d", getpid());
    else if (whole[1] != 'q')
        g_string_append(result, whole[1] == 'h' ? g_get_host_name() : "%");
    else if (g_getenv(variable))
        g_string_append(result, g_getenv(variable));
    else
        cli_fail(EXIT_USAGE, "a file's name has %s, and that variable is not set", whole);
    return false;
}

char *stand_in_expand(const char *name)
{
    g_autoptr(GRegex) macro = g_regex_new("%(?:[ph%]|q\\{([^}]+)\\})", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_eval(macro, name, -1, 0, 0, expand_one, NULL, NULL);
}

char *stand_in_report_name(const char *name, const char *suffix)
{
    g_autoptr(GRegex) known =
        g_regex_new("\\.(ncu-rep|nsys-rep|qdrep|sqlite|nvvp|nvprof|prof|json)$", G_REGEX_RAW, 0, NULL);
    g_autofree char *path = stand_in_expand(name);
    g_autofree char *stem = g_regex_replace_literal(known, path, -1, 0, "", 0, NULL);
    return g_strconcat(stem, suffix, NULL);
}

void stand_in_name_outputs(struct profile_request *request, const char *name)
{
    request->json = stand_in_report_name(name, ".json");
    request->html = stand_in_report_name(name, ".html");
    request->trace = stand_in_report_name(name, ".trace.json");
}

void stand_in_list_counters(enum counter_kind kind)
{
    g_autoptr(GPtrArray) counters = g_ptr_array_new();
    counters_select(counters, kind, NULL);
    EACH_IN (const struct counter, counter, counters)
        puts(counter->name);
    exit(cli_finish(EXIT_SUCCESS));
}
