/* Cures for device code that refers to what only the host has. Clang refuses that in any function that it
 * must emit. nvcc warns, and leaves the call out. */
#include "frontend/rewrite/cures.h"

/* f, space::f or object.member->f. */
static int callee_start(const struct source *source, int name)
{
    for (;;) {
        name = syntax_qualified_start(source, name);
        int object = source_is(source, name - 1, ".")                                       ? name - 2
                     : source_is(source, name - 1, ">") && source_is(source, name - 2, "-") ? name - 3
                                                                                            : NO_TOKEN;
        if (object == NO_TOKEN || source_token(source, object)->kind != TOKEN_NAME)
            return object == NO_TOKEN ? name : NO_TOKEN;
        name = object;
    }
}

static bool is_lazy(const struct fault *fault, int body, const char *mark)
{
    return spaces_says(fault, fault->source, body, "inline") ||
           spaces_says(fault, fault->source, body, "__forceinline__") ||
           syntax_find(fault->source, body, mark) != NO_TOKEN;
}

/* A function for both sides uses what only one side has. On the other it becomes inline, so that clang
 * complains only if it is called there. */
void cure_wrong_side_call(const struct fault *fault)
{
    const char *mark = g_str_equal(fault->name, "host") ? "__HEDDLE_LAZY_ON_DEVICE" : "__HEDDLE_LAZY_ON_HOST";
    int body = syntax_function_body(fault->source, fault->token);
    if (body != NO_TOKEN && !is_lazy(fault, body, mark))
        spaces_add(fault->source, body, mark);
}

/* Whether no instance of the template around the call could choose a device function there. */
static bool always_calls_host(const struct fault *fault, int first, int name, int close)
{
    bool depends = false;
    for (int i = first; i < close; i++)
        depends |= i != name && source_token(fault->source, i)->kind == TOKEN_NAME &&
                   !source_is(fault->source, i, "std");
    if (!depends || !syntax_in_template(fault->source, name))
        return true;
    return first == name && fault->other_source && !spaces_has_device_overload(fault);
}

static bool stop_at_call(const struct fault *fault)
{
    struct source *source = fault->source;
    int name = fault->token;
    while (source_is(source, name + 1, ":") && source_is(source, name + 2, ":"))
        name += 3;
    int first = callee_start(source, name), close = syntax_partner(source, name + 1);
    if (first == NO_TOKEN || !source_is(source, name, fault->name) || !source_is(source, close, ")") ||
        !always_calls_host(fault, first, name, close))
        return false;
    source_insert(source, first, "__HEDDLE_HOST_CALL(");
    source_append(source, close, ")");
    return true;
}

/* A macro's argument may hold no directive. */
static bool is_plain(const struct source *source, int first, int last)
{
    for (int i = first; i <= last; i++)
        if (source_token(source, i)->directive != source_token(source, first)->directive)
            return false;
    return source_token(source, last)->kind != TOKEN_NONE;
}

/* Those from `first` up to `end`. Several ranges may have one end, and each needs its own bracket there. */
static void keep_on_host(struct source *source, int first, int end)
{
    g_autofree char *closer = g_strdup_printf("/*%d*/)", first);
    source_insert(source, first, "__HEDDLE_HOST_ONLY(");
    source_insert(source, end, closer);
}

/* This suits any call of a function whose text is at hand, however it is spelled. */
static bool stop_in_callee(const struct fault *fault)
{
    struct source *source = fault->other_source;
    if (!source)
        return false;
    int head_end = syntax_end(source, fault->other_token), open = syntax_body(source, fault->other_token);
    if (!source_is(source, open, "{") || syntax_function_body(source, head_end + 1) != head_end ||
        !is_plain(source, open, syntax_partner(source, open)) ||
        syntax_find(source, fault->other_token, "virtual") != NO_TOKEN ||
        syntax_find(source, fault->other_token, "override") != NO_TOKEN)
        return false;
    spaces_put_on_both_sides(source, fault->other_token);
    source_append(source, open, "__HEDDLE_HOST_ONLY(");
    source_insert(source, syntax_partner(source, open), ")");
    return true;
}

static bool is_any(const struct source *source, int index, const char *const *words)
{
    return g_strv_contains(words, source_token(source, index)->text);
}

/* Passes the labels and the heads of conditions and loops that come before `index` in its statement. */
static int inner_start(const struct source *source, int index, bool *is_controlled)
{
    for (int i = syntax_start(source, index); i != NO_TOKEN; i = syntax_step(source, i, 1)) {
        int open = i + 1 + source_is(source, i + 1, "constexpr");
        bool is_label = is_any(source, i, LIST("case", "default"));
        if (is_label)
            do
                i = syntax_seek(source, i + 1 + source_is(source, i + 1, ":"), ":");
            while (i != NO_TOKEN && source_is(source, i + 1, ":"));
        else if (is_any(source, i, LIST("if", "for", "while")) && syntax_partner(source, open) < index)
            i = syntax_partner(source, open);
        else if (!is_any(source, i, LIST("else", "do")))
            return i;
        *is_controlled |= !is_label;
    }
    return NO_TOKEN;
}

/* Whether every thread that begins the statement at `first` comes to `index`. */
static bool always_reaches(const struct source *source, int first, int index)
{
    int brace = syntax_enclosing(source, index);
    for (int i = first; i < index; i++)
        if (source_is(source, i, "?") ||
            (is_any(source, i, LIST("&", "|")) && source_is(source, i + 1, source_token(source, i)->text)))
            return false;
    return source_token(source, first)->kind == TOKEN_NAME && !is_any(source, first, LIST("for", "while")) &&
           !source_is(source, syntax_seek(source, first, ";"), ")") &&
           (brace == syntax_function_body(source, index) ||
            is_any(source, brace - 1, LIST(")", ";", "{", "}", ":", "else", "do")));
}

/* The end of the block, or its next label. */
static int reach_end(const struct source *source, int index)
{
    while (index != NO_TOKEN && !is_any(source, index, LIST("}", "case", "default")))
        index = syntax_step(source, source_is(source, index, "{") ? syntax_partner(source, index) : index, 1);
    return index;
}

static bool begins_with_stream(const struct source *source, int first)
{
    return is_any(source, source_is(source, first, "std") ? first + 3 : first, LIST("cout", "cerr", "clog"));
}

/* What follows goes too, as it may use what the statement declares. Another instance of a template may need
 * the statement on the device. */
static void stop_at_statement(const struct fault *fault)
{
    struct source *source = fault->source;
    bool is_controlled = false;
    int first = inner_start(source, fault->token, &is_controlled);
    if (first == NO_TOKEN || !always_reaches(source, first, fault->token) ||
        (syntax_in_template(source, first) && !begins_with_stream(source, first)))
        return;
    int semicolon = syntax_seek(source, first, ";"), end = reach_end(source, first);
    if (!is_controlled && is_plain(source, first, end))
        keep_on_host(source, first, end);
    else if (source_is(source, semicolon, ";") && !is_any(source, first, LIST("if", "switch")) &&
             is_plain(source, first, semicolon + 1))
        keep_on_host(source, first, semicolon + 1);
}

/* It is called there: a kernel reaches a host function, such as exit. nvcc warns, and leaves what happens
 * undefined. Programs see to it that no thread goes that way. */
void cure_reached_host_call(const struct fault *fault)
{
    int body = syntax_function_body(fault->source, fault->token);
    if (body != NO_TOKEN && is_lazy(fault, body, "__HEDDLE_LAZY_ON_DEVICE") && !stop_at_call(fault) &&
        !stop_in_callee(fault))
        stop_at_statement(fault);
}

/* kernel<sinf>. Host code that names a maths function gets the host's, where nvcc has one for both sides. So
 * each such use names a function that calls whichever its side has. */
void cure_maths_argument(const struct fault *fault)
{
    if (!fault->in_instantiation || fault->other_source ||
        source_is(fault->source, fault->token, fault->name))
        return;
    bool has_one_type =
        g_str_has_suffix(fault->name, "f") && !g_strv_contains(LIST("erf", "modf"), fault->name);
    g_autofree char *wrapper = g_strdup_printf("__heddle_either_%s::call", fault->name);
    g_autofree char *definition =
        g_strdup_printf("__HEDDLE_EITHER_%s(%s)", has_one_type ? "FUNCTION" : "OVERLOAD", fault->name);
    for (unsigned n = 0; n < fault->sources->len; n++) {
        struct source *source = fault->sources->pdata[n];
        for (int i = 0; i < source_length(source); i++) {
            int first = syntax_qualified_start(source, i),
                opening = first - 1 - source_is(source, first - 1, "&");
            if (!source_is(source, i, fault->name) || !is_any(source, opening, LIST("<", ",", "(")) ||
                !is_any(source, i + 1, LIST(">", ",", ")")) ||
                (first < i - 2 && !source_is(source, first, "std")))
                continue;
            source_erase(source, first, i);
            source_replace(source, i, wrapper);
            if (!g_strv_contains(words_list(fault->definitions), definition))
                words_add(fault->definitions, definition);
        }
    }
}
