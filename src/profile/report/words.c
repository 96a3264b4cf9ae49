/* Numbers as people read them. */
#include "profile/report/report.h"

#include <math.h>

const char *say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_intern_string(text);
}

/* With three significant digits, in the unit that keeps it below a thousand. */
static const char *say_scaled(double number, double step, const char *const *units)
{
    for (; number >= 999.5 && units[1]; units++)
        number /= step;
    return say("%.*f%s",
               number >= 99.95 || number == floor(number) ? 0
               : number >= 9.995                          ? 1
                                                          : 2,
               number, *units);
}

const char *say_count(double count)
{
    if (count < 10000 && count == floor(count))
        return say("%.0f", count);
    if (count < 1)
        return say("%.3g", count);
    return say_scaled(count, 1000, (const char *const[]){"", "k", "M", "G", "T", "P", NULL});
}

const char *say_bytes(double bytes)
{
    return say_scaled(bytes, 1024, (const char *const[]){" B", " KiB", " MiB", " GiB", " TiB", NULL});
}

const char *say_seconds(double seconds)
{
    return say_scaled(seconds * 1e9, 1000, (const char *const[]){" ns", " us", " ms", " s", NULL});
}

const char *say_share(double part, double whole)
{
    return whole > 0 ? say("%.3g%%", round(1000 * part / whole) / 10) : "-";
}

const char *say_sides(json_t *sides)
{
    size_t count = json_array_size(sides);
    while (count > 1 && json_number_value(json_array_get(sides, count - 1)) == 1)
        count--;
    const char *text = "";
    for (size_t i = 0; i < count; i++)
        text = say("%s%s%.0f", text, i ? "x" : "", json_number_value(json_array_get(sides, i)));
    return text;
}

const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

double number_at(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

double number_in(const json_t *object, const char *key, size_t index)
{
    return json_number_value(json_array_get(json_object_get(object, key), index));
}
