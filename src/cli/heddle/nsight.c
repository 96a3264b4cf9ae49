/* ncu and nsys, as courses type them. With a GPU and NVIDIA's own tool on PATH, that runs; otherwise the
 * options that mean something here go to `heddle profile`, and the rest are passed over. */
#include "cli/cli.h"
#include "cli/heddle/commands.h"
#include "cli/heddle/profile.h"
#include "cli/heddle/watch.h"

#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The options that take no value. In nsys a switch may also be followed by true or false. */
static const char *const ncu_switches[] = {"-f",
                                           "--force-overwrite",
                                           "--nvtx",
                                           "--csv",
                                           "--quiet",
                                           "--print-fp",
                                           "--print-metric-instances",
                                           "--verbose",
                                           "--null-stdin",
                                           "--disable-profiler-start-stop",
                                           "--open-in-ui",
                                           "--call-stack",
                                           "--disable-extra-suffixes",
                                           NULL};
static const char *const nsys_switches[] = {"--stats", "--force-overwrite", "-f", "--cuda-memory-usage",
                                            NULL};

/* What these ask for would change the result, so the user is told. */
static const char *const unheeded[] = {"-c",
                                       "--launch-count",
                                       "-s",
                                       "--launch-skip",
                                       "--kernel-id",
                                       "--csv",
                                       "--metrics",
                                       "--nvtx-include",
                                       "--nvtx-exclude",
                                       "--profile-from-start",
                                       NULL};

struct options {
    bool is_ncu;
    struct profile_request request;
    const char *output, *input;
};

static void hand_over(char **arguments)
{
    g_autofree char *tool = cli_find_real_tool(g_get_prgname());
    struct cudaDeviceProp device;
    if (tool && cudaGetDeviceProperties(&device, 0) == cudaSuccess &&
        !g_str_has_prefix(device.name, "Heddle CPU"))
        cli_hand_over(tool, arguments);
}

static void add_kernel(struct options *o, const char *name)
{
    GRegex *pattern = g_str_has_prefix(name, "regex:")
                          ? g_regex_new(name + strlen("regex:"), G_REGEX_RAW, 0, NULL)
                          : filter_glob(name);
    if (!pattern)
        cli_fail(EXIT_USAGE, "'%s' is not a regular expression", name + strlen("regex:"));
    g_ptr_array_add(o->request.kernels, pattern);
}

static bool is_one_of(const char *flag, const char *brief, const char *full)
{
    return g_str_equal(flag, brief) || g_str_equal(flag, full);
}

static void apply(struct options *o, const char *flag, const char *value)
{
    if (is_one_of(flag, "-o", o->is_ncu ? "--export" : "--output"))
        o->output = value;
    else if (o->is_ncu && is_one_of(flag, "-i", "--import"))
        o->input = value;
    else if (o->is_ncu && is_one_of(flag, "-k", "--kernel-name"))
        add_kernel(o, value);
    else if (o->is_ncu && g_strv_contains(unheeded, flag))
        cli_warn("%s has no effect: every launch is counted, and heddle profile --json has all the counts",
                 flag);
}

static void answer_questions(const struct options *o, const char *word)
{
    if (!word || is_one_of(word, "-h", "--help")) {
        printf("Usage: %s [OPTION...] PROGRAM [ARGUMENT...]\n\n"
               "With no GPU, this is heddle profile: it counts on the CPU, and measures no GPU's time.\n"
               "-o NAME writes NAME.html, NAME.json and NAME.trace.json. See heddle profile --help.\n",
               o->is_ncu ? "ncu [-k KERNEL]" : "nsys profile");
        exit(word ? EXIT_SUCCESS : EXIT_USAGE);
    }
    if (is_one_of(word, "-v", "--version")) {
        printf("Heddle %s, in place of NVIDIA Nsight %s\n", HEDDLE_VERSION,
               o->is_ncu ? "Compute" : "Systems");
        exit(EXIT_SUCCESS);
    }
}

/* Returns the words that are left. */
static char **parse(struct options *o, char **words)
{
    for (; *words && **words == '-'; words++) {
        if (g_str_equal(*words, "--"))
            return words + 1;
        answer_questions(o, *words);
        char **pair = g_strsplit(*words, "=", 2);
        const char *value = pair[1];
        bool is_switch = g_strv_contains(o->is_ncu ? ncu_switches : nsys_switches, *pair);
        if (!value && (!is_switch || (words[1] && is_one_of(words[1], "true", "false")))) {
            value = *++words;
            if (!value)
                cli_fail(EXIT_USAGE, "%s needs a value", *pair);
        }
        apply(o, *pair, value ? value : "");
    }
    return words;
}

static char *name_of(const char *path, const char *suffix)
{
    g_autoptr(GRegex) known = g_regex_new("\\.(ncu-rep|nsys-rep|qdrep|sqlite|json)$", G_REGEX_RAW, 0, NULL);
    g_autofree char *stem = g_regex_replace_literal(known, path, -1, 0, "", 0, NULL);
    return g_strconcat(stem, suffix, NULL);
}

static char *unused_name(void)
{
    for (unsigned number = 1;; number++) {
        g_autofree char *stem = g_strdup_printf("report%u", number), *json = name_of(stem, ".json"),
                        *page = name_of(stem, ".html");
        if (access(json, F_OK) != 0 && access(page, F_OK) != 0)
            return g_steal_pointer(&stem);
    }
}

int command_nsight(char **arguments)
{
    hand_over(arguments);
    struct options o = {.is_ncu = g_str_equal(g_get_prgname(), "ncu"),
                        .request = {.kernels = g_ptr_array_new(), .prints_to_output = true}};
    char **words = arguments + 1;
    answer_questions(&o, *words);
    const char *verb = o.is_ncu ? "profile" : *words++;
    if (!g_strv_contains((const char *[]){"profile", "nvprof", "stats", "analyze", NULL}, verb))
        cli_fail(EXIT_USAGE, "'%s' is not supported without a GPU; use nsys profile or nsys stats", verb);
    words = parse(&o, words);
    o.request.with_lines = o.is_ncu;
    if (o.input || (*words && is_one_of(verb, "stats", "analyze")))
        return profile_show(&o.request, name_of(o.input ? o.input : *words, ".json"));

    const char *stem = o.output ? o.output : o.is_ncu ? NULL : unused_name();
    if (stem && *words) {
        o.request.json = name_of(stem, ".json");
        o.request.html = name_of(stem, ".html");
        o.request.trace = name_of(stem, ".trace.json");
    }
    cli_warn("this is heddle profile, which counts on the CPU what a GPU would do");
    int status = profile_run(&o.request, words);
    if (stem)
        printf("\nOpen %s in a browser, or %s in Perfetto.\n", o.request.html, o.request.trace);
    return status;
}
