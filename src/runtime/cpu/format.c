/* Takes a format apart, and hands each conversion to the C library with an argument of the right type. */
#include "runtime/cpu/format.h"

#include "runtime/cpu/output.h"
#include "runtime/observer.h"
#include "runtime/support.h"

#include <stdio.h>

enum { MAX_FLAGS = 8, MAX_FIELD = 1 << 16 };

struct reader {
    const char *format, *arguments;
    size_t offset;
    int count;
};

/* An observer may keep the bytes of the device's memory elsewhere. */
static const char *resolve(const void *address)
{
    return IS_OBSERVED(resolve) ? observer->resolve(address) : address;
}

static void take(struct reader *reader, void *value, size_t bytes)
{
    reader->offset = roundup(reader->offset, bytes);
    memcpy(value, reader->arguments + reader->offset, bytes);
    reader->offset += bytes;
    reader->count++;
}

#define TAKE(reader, type)                  \
    ({                                      \
        type taken;                         \
        take(reader, &taken, sizeof taken); \
        taken;                              \
    })

static int read_field(struct reader *reader)
{
    long number = 0;
    if (*reader->format == '*') {
        reader->format++;
        number = TAKE(reader, int);
    } else {
        for (; *reader->format >= '0' && *reader->format <= '9'; reader->format++)
            number = MIN(number * 10 + *reader->format - '0', MAX_FIELD);
    }
    return MAX(-MAX_FIELD, MIN(number, MAX_FIELD));
}

static void print_conversion(struct reader *reader)
{
    const char *start = reader->format++, *flags = reader->format;
    int flag_count = strspn(flags, "-+ #0");
    reader->format += flag_count;
    int width = read_field(reader), precision = -1;
    if (*reader->format == '.') {
        reader->format++;
        precision = read_field(reader);
    }
    const char *size = reader->format;
    reader->format += strspn(size, "hlLjzt");
    char letter = *reader->format;
    bool is_integer = letter && strchr("diouxX", letter), is_long = size != reader->format && *size != 'h';
    const char *length = !is_integer ? "" : is_long ? "ll" : *size != 'h' ? "" : size[1] == 'h' ? "hh" : "h";
    reader->format += letter != '\0';

    char plain[MAX_FLAGS + sizeof "%*.*lld"];
    snprintf(plain, sizeof plain, "%%%.*s*.*%s%c", MIN(flag_count, MAX_FLAGS), flags, length, letter);
    if (is_integer && is_long)
        output_add(CHANNEL_OUT, plain, width, precision, TAKE(reader, long long));
    else if (is_integer || letter == 'c')
        output_add(CHANNEL_OUT, plain, width, precision, TAKE(reader, int));
    else if (letter && strchr("aAeEfFgG", letter))
        output_add(CHANNEL_OUT, plain, width, precision, TAKE(reader, double));
    else if (letter == 's')
        output_add(CHANNEL_OUT, plain, width, precision, resolve(TAKE(reader, void *)));
    else if (letter == 'p')
        output_add(CHANNEL_OUT, plain, width, precision, TAKE(reader, void *));
    else if (letter == '%')
        output_add(CHANNEL_OUT, "%%");
    else
        output_add(CHANNEL_OUT, "%.*s", (int)(reader->format - start), start);
}

int format_print(const char *format, const void *arguments)
{
    if (!format)
        return -1;

    struct reader reader = {.format = resolve(format), .arguments = resolve(arguments)};
    while (*reader.format) {
        int literal = strcspn(reader.format, "%");
        output_add(CHANNEL_OUT, "%.*s", literal, reader.format);
        reader.format += literal;
        if (*reader.format)
            print_conversion(&reader);
    }
    return reader.count;
}
