/* Prints the fields of fields.def. */
#include "cli/query/fields.h"

#include "cli/cli.h"
#include "cli/device.h"

#include <stdio.h>

static const struct field {
    const char *name, *alias, *unit;
} fields[] = {
#define FIELD(name, alias, unit, ...) {name, alias, unit},
#define UNMEASURED(name, alias, unit) {name, alias, unit},
#include "cli/query/fields.def"
#undef FIELD
#undef UNMEASURED
};

struct format {
    bool header, units;
};

/* Returns NULL for a field that is not measured. */
static char *field_value(const struct field *field, const struct device *device, unsigned count)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *stamp = g_date_time_format(now, "%Y/%m/%d %T.%f");
    stamp[strlen(stamp) - 3] = '\0'; /* milliseconds */

#define FIELD(id, alias, unit, ...)   \
    if (g_str_equal(field->name, id)) \
        return g_strdup_printf(__VA_ARGS__);
#define UNMEASURED(id, alias, unit)
#include "cli/query/fields.def"
#undef FIELD
#undef UNMEASURED
    return NULL;
}

static const struct field *find_field(const char *name)
{
    for (const struct field *field = fields; field < fields + G_N_ELEMENTS(fields); field++)
        if (g_str_equal(name, field->name) || g_strcmp0(name, field->alias) == 0)
            return field;
    cli_fail(EXIT_USAGE, "\"%s\" is not a valid field to query; see %s --help-query-gpu", name,
             g_get_prgname());
}

static struct format read_format(const char *text)
{
    g_auto(GStrv) words = g_strsplit(text ? text : "", ",", -1);
    struct format format = {.header = true, .units = true};
    bool csv = false;
    for (char **word = words; *word; word++) {
        if (g_str_equal(g_strstrip(*word), "csv"))
            csv = true;
        else if (g_str_equal(*word, "noheader"))
            format.header = false;
        else if (g_str_equal(*word, "nounits"))
            format.units = false;
        else
            cli_fail(EXIT_USAGE, "--format has no '%s'; choose from csv, noheader and nounits", *word);
    }
    if (!csv)
        cli_fail(EXIT_USAGE, "--query-gpu needs --format=csv");
    return format;
}

static void print_heading(const struct field *field)
{
    fputs(field->name, stdout);
    if (field->unit)
        printf(" [%s]", field->unit);
}

static void print_cell(const struct field *field, const struct device *device, unsigned count, bool units)
{
    g_autofree char *value = field_value(field, device, count);
    /* Scripts split these lines at commas and know no quoting, and the CPU's name holds a comma. */
    fputs(value ? g_strdelimit(value, ",", ';') : "[N/A]", stdout);
    if (value && units && field->unit)
        printf(" %s", field->unit);
}

void fields_print(const GArray *devices, const char *names, const char *format_text)
{
    struct format format = read_format(format_text);
    g_auto(GStrv) words = g_strsplit(names, ",", -1);
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    for (char **word = words; *word; word++)
        g_ptr_array_add(chosen, (void *)find_field(g_strstrip(*word)));
    if (!chosen->len)
        cli_fail(EXIT_USAGE, "--query-gpu needs a field; see %s --help-query-gpu", g_get_prgname());

    for (unsigned i = 0; format.header && i < chosen->len; i++) {
        print_heading(chosen->pdata[i]);
        fputs(i + 1 < chosen->len ? ", " : "\n", stdout);
    }
    EACH_DEVICE (device, devices) {
        for (unsigned i = 0; i < chosen->len; i++) {
            print_cell(chosen->pdata[i], device, devices->len, format.units);
            fputs(i + 1 < chosen->len ? ", " : "\n", stdout);
        }
    }
}

void fields_list(void)
{
    for (const struct field *field = fields; field < fields + G_N_ELEMENTS(fields); field++) {
        printf("\"%s\"", field->name);
        if (field->alias)
            printf(" or \"%s\"", field->alias);
        putchar('\n');
    }
}
