#include "frontend/ptxas.h"

#include "frontend/process.h"

#include <glib/gstdio.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_OPTION_FILES = 64 };

static const char help[] =
    "Usage: ptxas [options] FILE\n"
    "Makes an image of a module of PTX, for cuModuleLoad. FILE may be - for the standard input.\n\n"
    "  -o, --output-file FILE       Write the image here (elf.o)\n"
    "  -arch, --gpu-name sm_NN      Refuse PTX whose .target is newer\n"
    "  -c, --compile-only           Make a relocatable image, to link with others\n"
    "  -ias, --input-as-string PTX  Read this text\n"
    "  -optf, --options-file FILE   Read more options from this file\n"
    "  -v, --verbose                List the kernels\n"
    "  -V, --version\n\n"
    "NVIDIA's other options tune the code for a card. They are taken, and have no effect.\n";

/* Names are spelt without their dashes, of which NVIDIA's takes one or two. */
static const char idle_flags[] =
    " annotate compiler-annotations g device-debug disable-optimizer-constants disable-optimizer-consts w"
    " disable-warnings dont-merge-basicblocks no-bb-merge ewp extensible-whole-program lineinfo"
    " generate-line-info g-tensor-memory-access-check g-tmem-access-check gno-tensor-memory-access-check"
    " gno-tmem-access-check make-errors-visible-at-exit optimize-float-atomics opt-fp-atomics"
    " override-directive-values preserve-relocs return-at-end ret-end sp-bounds-check"
    " suppress-async-bulk-multicast-advisory-warning suppress-debug-info suppress-double-demote-warning"
    " suppress-sparse-mma-advisory-info suppress-stack-size-warning warn-on-double-precision-use"
    " warn-double-usage warn-on-local-memory-usage warn-lmem-usage warn-on-spills warn-spills Werror"
    " warning-as-error ";
static const char idle_settings[] =
    " Ofast-compile Ofc allow-expensive-optimizations def-load-cache dlcm def-store-cache dscm"
    " device-function-maxrregcount func-maxrregcount device-stack-protector entry e force-load-cache flcm"
    " force-store-cache fscm maxntid maxrregcount minnctapersm opt-level O position-independent-code pic"
    " register-usage-level regUsageLevel regAllocOptLevel split-compile ";
static const char settings[] =
    " o output-file arch gpu-name m machine fmad ias input-as-string optf options-file ";

struct request {
    const char *input, *output, *release;
    Words *flags; /* for heddle-compile */
    unsigned option_files;
    bool is_verbose;
};

static bool is_among(const char *name, const char *list)
{
    g_autofree char *word = g_strconcat(" ", name, " ", NULL);
    return !strchr(name, ' ') && strstr(list, word);
}

static void set_input(struct request *r, const char *path)
{
    if (r->input)
        fail("there is more than one input; assemble each by itself");
    r->input = path;
}

static void parse(struct request *r, char **words);

static void parse_file(struct request *r, const char *path)
{
    g_autofree char *text = NULL;
    g_autoptr(GError) error = NULL;
    char **words = NULL;
    if (++r->option_files > MAX_OPTION_FILES)
        fail("there are more than %d files of options", MAX_OPTION_FILES);
    if (!g_file_get_contents(path, &text, NULL, &error) ||
        (*g_strstrip(g_strdelimit(text, "\r", ' ')) && !g_shell_parse_argv(text, NULL, &words, &error)))
        fail("%s", error->message);
    if (words)
        parse(r, words);
}

static void set_architecture(struct request *r, const char *name)
{
    if (!g_regex_match_simple("^(sm|compute|lto)_\\d{2,3}[af]?$", name, G_REGEX_RAW, 0))
        fail("'%s' names no GPU; try sm_80", name);
    words_format(r->flags, "--newest-target=%ld", strtol(strchr(name, '_') + 1, NULL, 10));
}

static void apply_setting(struct request *r, const char *name, const char *value)
{
    if (is_among(name, " o output-file "))
        r->output = value;
    else if (is_among(name, " arch gpu-name "))
        set_architecture(r, value);
    else if (is_among(name, " m machine ") && !g_str_equal(value, "64"))
        fail("only addresses of 64 bits are supported");
    else if (g_str_equal(name, "fmad") && g_str_equal(value, "false"))
        words_add(r->flags, "--no-fusing");
    else if (is_among(name, " ias input-as-string "))
        set_input(r, scratch_write("input.ptx", value, -1));
    else if (is_among(name, " optf options-file "))
        parse_file(r, value);
}

static bool apply_flag(struct request *r, const char *name)
{
    if (is_among(name, " V version "))
        exit(printf("Heddle " HEDDLE_VERSION
                    ", standing in for ptxas: NVIDIA (R) Ptx optimizing assembler\n%s",
                    r->release) < 0);
    if (is_among(name, " h help "))
        exit(fputs(help, stdout) < 0);
    if (is_among(name, " c compile-only "))
        words_add(r->flags, "--relocatable");
    else if (is_among(name, " v verbose "))
        r->is_verbose = true;
    else
        return is_among(name, idle_flags);
    return true;
}

/* A value follows an equals sign, is the next word, or in -O3 and -m64 follows the letter. */
static void parse(struct request *r, char **words)
{
    for (; *words; words++) {
        const char *word = *words, *start = word + strspn(word, "-");
        if (start == word || !*start) {
            set_input(r, word);
            continue;
        }
        size_t length = strchr("Om", *start) && g_ascii_isdigit(start[1]) ? 1 : strcspn(start, "=");
        g_autofree char *name = g_strndup(start, length);
        const char *value = start[length] ? start + length + (start[length] == '=') : NULL;
        if (!value && apply_flag(r, name))
            continue;
        if (!is_among(name, settings) && !is_among(name, idle_settings))
            fail("the option %s is not supported; --help lists those that are", word);
        value = value ? value : *++words;
        if (!value)
            fail("%s needs a value after it", word);
        apply_setting(r, name, value);
    }
}

static void protect_input(const struct request *r)
{
    GStatBuf written, read;
    if (g_stat(r->output, &written) == 0 && S_ISREG(written.st_mode) && g_stat(r->input, &read) == 0 &&
        read.st_dev == written.st_dev && read.st_ino == written.st_ino)
        fail("the output would overwrite the input '%s'; give -o another name", r->input);
}

static void list_kernels(const char *path)
{
    g_autofree char *bytes = NULL;
    gsize size = 0;
    struct image image;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents(path, &bytes, &size, NULL) ||
        image_open(&image, bytes, size))
        return;
    for (const struct image_kernel *k = image.kernels; k < image.kernels + image.kernel_count; k++)
        fprintf(stderr, "ptxas info    : Entry function '%s': %u bytes smem, %u bytes of parameters\n",
                image.strings + k->name, k->shared_bytes, k->parameter_bytes);
}

int ptxas_run(char **argv, const char *release)
{
    g_autoptr(Words) flags = words_new(), command = words_new();
    struct request r = {.output = "elf.o", .release = release, .flags = flags};
    parse(&r, argv + 1);
    if (!r.input)
        fail("no input file; name a module of PTX");
    if (g_str_equal(r.input, "-"))
        r.input = "/dev/stdin";
    protect_input(&r);
    g_autofree char *compiler = process_home("heddle-compile");
    words_add(command, compiler, "pack", "--ptx", "-o", r.output);
    words_append(command, flags);
    words_add(command, "--", r.input);
    if (!process_run(job_new("nvcc"), command))
        return 1;
    if (r.is_verbose)
        list_kernels(r.output);
    return 0;
}
