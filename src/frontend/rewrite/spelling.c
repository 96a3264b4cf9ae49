/* Cures for spellings that are never valid C++, and so need no error to point at them. */
#include "frontend/rewrite/cures.h"

#include <string.h>

static bool is_triple(const struct source *source, int first, const char *chevron)
{
    return source_is(source, first, chevron) && source_is(source, first + 1, chevron) &&
           source_is(source, first + 2, chevron);
}

static void join_triple(struct source *source, int first, const char *joined)
{
    if (source_token(source, first + 2)->offset == source_token(source, first)->offset + 2)
        return;
    source_replace(source, first, joined);
    source_replace(source, first + 1, "");
    source_replace(source, first + 2, "");
}

/* kernel << <grid, block >> > (), as Visual Studio formats it. */
void cure_spaced_chevrons(struct source *source)
{
    for (int open = 0; open < source_length(source); open++) {
        if (!is_triple(source, open, "<") || source_is(source, open - 1, "operator"))
            continue;
        int close = open + 3;
        while (close != NO_TOKEN && !source_is(source, close, ";") && !is_triple(source, close, ">"))
            close =
                syntax_step(source, source_is(source, close, "(") ? syntax_partner(source, close) : close, 1);
        while (source_is(source, close + 3, ">"))
            close++;
        if (is_triple(source, close, ">")) {
            join_triple(source, open, "<<<");
            join_triple(source, close, ">>>");
        }
    }
}

/* kernel<<<{3, 1}, {8, 8}>>>() */
void cure_braced_launch(struct source *source)
{
    for (int open = 0; open < source_length(source); open++) {
        if (!is_triple(source, open, "<"))
            continue;
        int comma = open + 3;
        while (comma != NO_TOKEN && !strchr(",;", *source_token(source, comma)->text))
            comma = syntax_step(
                source,
                strchr("([{", *source_token(source, comma)->text) ? syntax_partner(source, comma) : comma, 1);
        if (source_is(source, open + 3, "{"))
            source_insert(source, open + 3, " __HEDDLE_GRID_TYPE");
        if (source_is(source, comma, ",") && source_is(source, comma + 1, "{"))
            source_insert(source, comma + 1, " ::dim3");
    }
}

void cure_untyped_main(struct source *source)
{
    for (int i = 0; i < source_length(source); i++)
        if (source_is(source, i, "main") && source_is(source, i + 1, "(") && syntax_start(source, i) == i &&
            source_is(source, syntax_end(source, i), "{"))
            source_insert(source, i, "int ");
}

/* %laneid must be %%laneid. One letter before a digit modifies an operand, as in the host's %k0. */
static void escape_registers(struct source *source, int literal)
{
    g_autoptr(GRegex) lone = g_regex_new("%%(*SKIP)(*FAIL)|%(?=[A-Za-z_]{2})", G_REGEX_RAW, 0, NULL);
    g_autofree char *escaped =
        g_regex_replace_literal(lone, source_latest(source, literal), -1, 0, "%%", 0, NULL);
    if (!g_str_equal(source_latest(source, literal), escaped))
        source_replace(source, literal, escaped);
}

static void cure_assembly_statement(struct source *source, int open)
{
    int close = syntax_partner(source, open), colon = open + 1;
    while (source_token(source, colon)->kind == TOKEN_LITERAL)
        colon++;
    if (!source_is(source, colon, ":"))
        return; /* without operands, % means nothing special */
    for (int i = open + 1; i < colon; i++)
        escape_registers(source, i);
    for (int i = colon; i < close; i++)
        if (source_is(source, i, ")") && source_token(source, i + 1)->kind == TOKEN_LITERAL)
            source_append(source, i, ",");
}

void cure_assembly(struct source *source)
{
    for (int i = 0; i < source_length(source); i++) {
        if (!source_is(source, i, "asm") && !source_is(source, i, "__asm__") &&
            !source_is(source, i, "__asm"))
            continue;
        int open = strstr(source_token(source, i + 1)->text, "volatile") ? i + 2 : i + 1;
        if (source_is(source, open, "("))
            cure_assembly_statement(source, open);
    }
}

/* The Cambricon tutorial passes &N, where N is a macro for a number. The call copies the value at once. */
void cure_constant_parameters(struct source *source)
{
    for (int i = 0; i < source_length(source); i++) {
        if (!source_is(source, i, "cnrtKernelParamsBufferAddParam"))
            continue;
        int close = syntax_partner(source, i + 1);
        for (int j = i + 2; j < close; j++)
            if (source_is(source, j, ",") && source_is(source, j + 1, "&") && source_is(source, j + 3, ",")) {
                source_replace(source, j + 1, "__heddle_address(");
                source_append(source, j + 2, ")");
            }
    }
}
