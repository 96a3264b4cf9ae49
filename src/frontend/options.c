/* Reads a vendor's command line into a job, as options.def directs. */
#include "frontend/job.h"
#include "frontend/process.h"

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    NVCC = 1 << IMAGE_CUDA,
    MCC = 1 << IMAGE_MUSA,
    CNCC = 1 << IMAGE_BANG,
    CLANGS = MCC | CNCC,
    ALL = NVCC | CLANGS
};
enum form { FLAG, VALUE, ITEMS, PREFIX };
enum { MAX_NESTING = 16 };

struct parser {
    struct job *job;
    const char *word;     /* the flag being read */
    const char *language; /* from the last -x */
    Words *unknown;
    bool forwards_unknown;
    int nesting; /* of option files */
};

union detail {
    size_t number;
    const char *text;
};

struct option {
    unsigned commands;
    const char *names;
    enum form form;
    void (*action)(struct parser *parser, const char *value, union detail detail);
    union detail detail;
    const char *help;
};

#define NONE {0}
#define TEXT(string) {.text = (string)}
#define NUMBER(value) {.number = (value)}
#define FIELD(name) NUMBER(offsetof(struct job, name))
#define FIELD_OF(type) (*(type *)((char *)parser->job + detail.number))

/* `value` is empty for a FLAG. */
#define ACTION(name)                                                                       \
    static void name(struct parser *parser G_GNUC_UNUSED, const char *value G_GNUC_UNUSED, \
                     union detail detail G_GNUC_UNUSED)

static void parse_words(struct parser *parser, const char *const *words);

/* The place of `value` among `choices`. */
static int choose(const struct parser *parser, const char *value, const char *const *choices)
{
    for (int i = 0; choices[i]; i++)
        if (strcmp(value, choices[i]) == 0)
            return i;
    fail("'%s' is not a value for %.*s; use one of: %s", value, (int)strcspn(parser->word, "="), parser->word,
         g_strjoinv(", ", (char **)choices));
}

static char **split_as_shell(const struct parser *parser, const char *text)
{
    char **words = NULL;
    g_autoptr(GError) error = NULL;
    if (!g_shell_parse_argv(text, NULL, &words, &error) && error->code != G_SHELL_ERROR_EMPTY_STRING)
        fail("the words for %s have a quotation mark with no partner", parser->word);
    return words ? words : g_new0(char *, 1);
}

ACTION(ignore)
{
}

ACTION(refuse)
{
    fail("Heddle does not support %s: %s", parser->word, detail.text);
}

ACTION(set_text)
{
    FIELD_OF(const char *) = value;
}

ACTION(set_switch)
{
    FIELD_OF(bool) = true;
}

ACTION(clear_switch)
{
    FIELD_OF(bool) = false;
}

ACTION(set_truth)
{
    FIELD_OF(bool) = choose(parser, value, LIST("false", "true"));
}

ACTION(add_word)
{
    words_add(FIELD_OF(Words *), value);
}

ACTION(set_goal)
{
    parser->job->goal = MAX(parser->job->goal, detail.number);
}

ACTION(link_device_code)
{
    parser->job->links_device_code = true;
    set_goal(parser, value, (union detail)NUMBER(GOAL_DEVICE_LINK));
}

ACTION(write_image)
{
    parser->job->image_suffix = detail.text;
    set_goal(parser, value, (union detail)NUMBER(GOAL_IMAGE));
}

ACTION(compile_relocatable)
{
    parser->job->relocatable = true;
    set_goal(parser, value, (union detail)NUMBER(GOAL_OBJECT));
}

ACTION(note_dependencies)
{
    parser->job->dependency_mode = detail.text;
}

ACTION(list_dependencies)
{
    note_dependencies(parser, value, detail);
    set_goal(parser, value, (union detail)NUMBER(GOAL_DEPENDENCIES));
}

ACTION(add_dependency_flag)
{
    words_add(parser->job->dependency_flags, detail.text, *value ? value : NULL);
}

ACTION(set_language)
{
    if (job_is(parser->job, IMAGE_CUDA))
        choose(parser, value, LIST("c", "c++", "cu"));
    parser->language = strcmp(value, "none") == 0 ? NULL : value;
}

ACTION(add_macro)
{
    words_format(parser->job->macros, "%s%s", detail.text, value);
}

ACTION(add_include)
{
    words_add(parser->job->includes, detail.text, value);
}

/* Makefiles name folders such as /usr/local/cuda/include. A vendor's headers there would hide ours. */
ACTION(add_include_folder)
{
    if (!job_is_vendor_folder(value))
        add_include(parser, value, detail);
}

ACTION(set_default_stream)
{
    parser->job->per_thread_stream = choose(parser, value, LIST("per-thread", "legacy", "null")) == 0;
}

/* That of the device that a program would use here. */
static int native_architecture(void)
{
    g_autofree char *tool = process_home("cuda/bin/nvidia-smi");
    g_autoptr(Words) question = words_new();
    words_add(question, tool, "--query-gpu=compute_cap", "--format=csv,noheader");
    g_autofree char *answer = process_answer(question);
    int number = (int)(10 * g_ascii_strtod(answer, NULL) + 0.5);
    return number > 0 ? number : 80;
}

static struct architecture read_architecture(const struct job *job, const char *name)
{
    if (g_strv_contains(LIST("native", "all", "all-major"), name) && !job_is(job, IMAGE_CUDA))
        return (struct architecture){.number = job->vendor->default_architecture};
    if (g_str_equal(name, "native"))
        return (struct architecture){.number = native_architecture()};
    char *end = NULL;
    long number = strtol(name + strcspn(name, "0123456789"), &end, 10);
    if (job_is(job, IMAGE_BANG) && g_str_has_prefix(name, "compute_"))
        number = number < 30 ? 270 : number < 50 ? 372 : 592;
    if (number <= 0 || number > UINT16_MAX)
        fail("'%s' names no architecture; write one such as %s_%d", name,
             LIST("sm", "mp", "mtp")[job->vendor->dialect], job->vendor->default_architecture);
    return (struct architecture){.number = (int)number, .suffix = *(strchr("af", *end) ? end : "")};
}

/* Takes the first number of sm_80, arch=compute_80,code=sm_80, mp_21 or mtp_372; a list of them in clang's
 * flags. */
ACTION(add_architecture)
{
    struct job *job = parser->job;
    g_auto(GStrv) names = g_strsplit(value, ",", job_is(job, IMAGE_CUDA) ? 1 : -1);
    for (char **name = names; *name; name++) {
        struct architecture architecture = read_architecture(job, *name);
        architecture.yields = detail.number;
        g_array_append_val(job->architectures, architecture);
    }
}

ACTION(set_architecture)
{
    GArray *architectures = parser->job->architectures;
    for (unsigned i = architectures->len; i-- > 0;)
        if (g_array_index(architectures, struct architecture, i).yields)
            g_array_remove_index(architectures, i);
    static const char *const all[] = {"75",  "80",  "86",  "87",  "88",  "89", "90",
                                      "100", "103", "110", "120", "121", NULL};
    static const char *const major[] = {"75", "80", "90", "100", "110", "120", NULL};
    const char *const *names = g_str_equal(value, "all")         ? all
                               : g_str_equal(value, "all-major") ? major
                                                                 : LIST(value);
    for (const char *const *name = names; *name; name++)
        add_architecture(parser, *name, (union detail)NUMBER(true));
}

ACTION(list_architectures)
{
    parser->job->architecture_prefix = detail.text;
    set_goal(parser, value, (union detail)NUMBER(GOAL_ARCHITECTURES));
}

ACTION(set_contraction)
{
    words_add(parser->job->device_flags,
              choose(parser, value, LIST("false", "true")) ? "-ffp-contract=fast" : "-ffp-contract=off");
}

ACTION(flush_denormals)
{
    parser->job->flushes = ANSWER_TRUE;
}

ACTION(set_answer)
{
    FIELD_OF(enum answer) = ANSWER_FALSE + choose(parser, value, LIST("false", "true"));
}

ACTION(limit_registers)
{
    guint64 count = 0;
    if (!g_ascii_string_to_unsigned(value, 10, 0, G_MAXINT, &count, NULL))
        fail("-maxrregcount takes a number of registers, not '%s'", value);
    parser->job->max_registers = count ? (int)CLAMP(count, 16, 255) : 0; /* what a GPU allows */
}

/* Two of ptxas's flags decide whether a launch fits, and what a load sees of other blocks' stores. */
ACTION(read_assembler_flags)
{
    g_autoptr(GRegex) flag =
        g_regex_new("-(?:maxrregcount[=, ]+(\\d+)|(?:[df]lcm|(?:def|force)-load-cache)[=, ]+(\\w+))",
                    G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(flag, value, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *count = g_match_info_fetch(match, 1), *cache = g_match_info_fetch(match, 2);
        if (*count)
            limit_registers(parser, count, detail);
        else
            parser->job->load_cache = g_strv_contains(LIST("cg", "cv"), cache) ? g_strdup(cache) : NULL;
    }
}

ACTION(use_exact_math)
{
    parser->job->fast_math = false;
    words_add(parser->job->host_flags, "-fno-fast-math");
}

ACTION(use_fast_math)
{
    parser->job->fast_math = true;
    words_add(parser->job->host_flags, "-ffast-math", strcmp(value, "-Ofast") == 0 ? "-O3" : NULL);
}

ACTION(add_host_flag)
{
    words_format(parser->job->host_flags, "%s%s", detail.text, value);
}

ACTION(add_host_pair)
{
    words_add(parser->job->host_flags, detail.text, value);
}

ACTION(set_machine)
{
    if (strcmp(value, "32") == 0)
        fail("Heddle builds only 64-bit programs; remove %s", parser->word);
    if (strcmp(value, "64") != 0) /* the host's -m flags, such as -march=native */
        words_add(parser->unknown, parser->word);
}

ACTION(add_linker_word)
{
    struct input input = {.kind = INPUT_LINKER_WORD, .text = g_strdup(value)};
    g_array_append_val(parser->job->inputs, input);
}

ACTION(add_library)
{
    g_autofree char *flag = g_strconcat("-l", value, NULL);
    add_linker_word(parser, flag, detail);
}

ACTION(add_linker_flag)
{
    g_auto(GStrv) words =
        job_is(parser->job, IMAGE_CUDA) ? split_as_shell(parser, value) : g_strdupv((char **)LIST(value));
    for (char **word = words; *word; word++) {
        g_autofree char *flag = g_strconcat(detail.text ? detail.text : "", *word, NULL);
        add_linker_word(parser, "-Xlinker", detail);
        add_linker_word(parser, flag, detail);
    }
}

ACTION(ask_host_compiler)
{
    words_add(parser->job->host_flags, value);
    set_goal(parser, value, (union detail)NUMBER(GOAL_QUERY));
}

/* The host's compiler answers these, and reads no input. */
static bool is_question(const char *word)
{
    return g_regex_match_simple("^(-dump(machine|specs|(full)?version)|--version|--?print-.*)$", word,
                                G_REGEX_RAW, 0);
}

/* nvcc hands these to a shell, so one value may hold several. */
ACTION(add_compiler_words)
{
    char **words = split_as_shell(parser, value);
    for (char **word = words; *word; word++)
        if (word_begins_with_any(*word, LIST("-Wl,", "-l")))
            add_linker_word(parser, *word, detail);
        else if (g_str_has_prefix(*word, "-std=") ||
                 g_strv_contains(LIST("-MD", "-MMD", "-MP", "-shared"), *word))
            parse_words(parser, LIST(*word));
        else if (is_question(*word))
            ask_host_compiler(parser, *word, detail);
        else
            words_add(parser->job->host_flags, *word);
}

ACTION(forward_unknown)
{
    parser->forwards_unknown = true;
}

ACTION(set_runtime)
{
    parser->job->no_runtime = choose(parser, value, LIST("none", "static", "shared")) == 0;
}

ACTION(be_verbose)
{
    parser->job->verbose = true;
    if (!job_is(parser->job, IMAGE_CUDA))
        words_add(parser->job->host_flags, "-v");
}

ACTION(read_options)
{
    const char *path = value + (value == parser->word); /* past the @ */
    g_autofree char *text = NULL;
    g_autoptr(GError) error = NULL;
    if (!g_file_get_contents(path, &text, NULL, &error))
        fail("cannot read the options in '%s': %s", path, error->message);
    if (++parser->nesting > MAX_NESTING)
        fail("the options in '%s' name themselves, or files nested more than %d deep", path, MAX_NESTING);
    const char *start = g_str_has_prefix(text, "\xEF\xBB\xBF") ? text + 3 : text;
    g_strdelimit(text, "\r", '\n');
    parse_words(parser, (const char *const *)split_as_shell(parser, start));
    parser->nesting--;
}

static const struct option options[] = {
#define OPTION(...) {__VA_ARGS__},
#include "frontend/options.def"
#undef OPTION
};

struct match {
    const struct option *option;
    size_t length;     /* of the name */
    const char *value; /* NULL if it is the next word */
};

static bool matches(const struct job *job, const char *word, struct match *match)
{
    const char *rest = word + match->length;
    switch (match->option->form) {
    case FLAG: match->value = ""; return !*rest;
    case PREFIX: match->value = word; return true;
    default:
        match->value = !*rest ? NULL : rest + (*rest == '=');
        /* Of the names of one letter, -e, -t and -z would swallow flags that are meant for the host's
         * compiler. */
        return !*rest || *rest == '=' ||
               (match->length == 2 && (!strchr("etz", word[1]) || g_ascii_isdigit(*rest))) ||
               (!job_is(job, IMAGE_CUDA) &&
                word_begins_with_any(word, LIST("-isystem", "-iquote", "-MF", "-MT"))) ||
               g_str_has_prefix(word, "-isystem/");
    }
}

/* The longest name wins, so that -lineinfo is no library. */
static struct match find_option(const struct job *job, const char *word)
{
    struct match best = {0};
    for (const struct option *option = options; option < options + G_N_ELEMENTS(options); option++) {
        if (!(option->commands & 1u << job->vendor->dialect))
            continue;
        for (const char *name = option->names; *name; name += strspn(name, " ")) {
            struct match match = {.option = option, .length = strcspn(name, " ")};
            if (match.length > best.length && strncmp(word, name, match.length) == 0 &&
                matches(job, word, &match))
                best = match;
            name += match.length;
        }
    }
    return best;
}

/* Splits at the commas that are neither escaped nor within quotation marks. */
static void apply_to_items(struct parser *parser, const struct option *option, const char *list)
{
    GString *item = g_string_new(NULL);
    bool quoted = false;
    for (const char *c = list;; c++) {
        quoted ^= *c == '"';
        if (*c && (*c != ',' || quoted)) {
            c += c[0] == '\\' && c[1] == ',';
            g_string_append_c(item, *c);
            continue;
        }
        if (item->len > 0)
            option->action(parser, g_strdup(item->str), option->detail);
        g_string_truncate(item, 0);
        if (!*c)
            break;
    }
    g_string_free(item, true);
}

static void add_file(struct parser *parser, const char *path)
{
    struct input input = {.kind = INPUT_FILE, .text = path, .language = parser->language};
    g_array_append_val(parser->job->inputs, input);
}

static void parse_words(struct parser *parser, const char *const *words)
{
    for (; *words; words++) {
        const char *word = *words;
        struct match match = find_option(parser->job, word);
        if (!match.option) {
            if (word[0] == '-' && word[1])
                words_add(parser->unknown, word);
            else if (*word)
                add_file(parser, word);
            continue;
        }
        if (!match.value && strcmp(word, "-O") == 0 && !(words[1] && g_ascii_isdigit(*words[1])))
            match.value = "";
        const char *value = match.value ? match.value : *++words;
        if (!value)
            fail("%s needs a value after it", word);
        parser->word = word;
        if (match.option->form == ITEMS && job_is(parser->job, IMAGE_CUDA))
            apply_to_items(parser, match.option, value);
        else
            match.option->action(parser, value, match.option->detail);
    }
}

static void parse_variable(struct parser *parser, const char *name)
{
    parser->word = name;
    if (job_is(parser->job, IMAGE_CUDA) && g_getenv(name))
        parse_words(parser, (const char *const *)split_as_shell(parser, g_getenv(name)));
}

struct job *job_parse(char **argv)
{
    struct job *job = job_new(g_get_prgname());
    g_autoptr(Words) unknown = words_new();
    struct parser parser = {.job = job, .unknown = unknown};
    job->host_compiler = job_is(job, IMAGE_CUDA) ? g_getenv("NVCC_CCBIN") : NULL;
    parse_variable(&parser, "NVCC_PREPEND_FLAGS");
    parse_words(&parser, (const char *const *)argv + 1);
    parse_variable(&parser, "NVCC_APPEND_FLAGS");

    if (unknown->len > 0 && job_is(job, IMAGE_CUDA) && !parser.forwards_unknown)
        fail("unknown option '%s'; if it is for the host's compiler, write -Xcompiler %s, or see --help",
             words_list(unknown)[0], words_list(unknown)[0]);
    words_append(job->host_flags, unknown);
    if (job->per_thread_stream)
        words_format(job->macros, "-D%s_API_PER_THREAD_DEFAULT_STREAM=1",
                     job_is(job, IMAGE_CUDA) ? "CUDA" : "MUSA");

    /* nvcc's -x covers the whole line, and clang's what follows it. */
    EACH_INPUT (input, job)
        if (job_is(job, IMAGE_CUDA))
            input->language = parser.language;
    return job;
}

void job_print_options(const struct job *job)
{
    for (const struct option *option = options; option < options + G_N_ELEMENTS(options); option++) {
        if (!option->help || !(option->commands & 1u << job->vendor->dialect))
            continue;
        g_autofree char *usage = g_strdup_printf("%.*s%s", (int)strcspn(option->names, " "), option->names,
                                                 option->form == FLAG ? "" : " VALUE");
        printf("  %-24s %s\n", usage, option->help);
    }
}
