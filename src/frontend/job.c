#include "frontend/job.h"

#include "common/image_targets.h"
#include "frontend/process.h"

#include <ar.h>
#include <elf.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

static const struct vendor vendors[] = {
    [IMAGE_CUDA] = {IMAGE_CUDA, "cuda", "cuda", "lib64", "-lcudart", ".cu", "cu", 75},
    [IMAGE_MUSA] = {IMAGE_MUSA, "musa", "musa", "lib", "-lmusart", ".mu", "musa", 31},
    [IMAGE_BANG] = {IMAGE_BANG, "bang", "neuware", "lib64", "-lcnrt", ".mlu", "bang", 372},
};

static const struct {
    const char *suffix, *language;
} host_languages[] = {
    {".c", "c"},          {".cc", "c++"},
    {".cpp", "c++"},      {".cxx", "c++"},
    {".c++", "c++"},      {".C", "c++"},
    {".i", "cpp-output"}, {".ii", "c++-cpp-output"},
    {".s", "assembler"},  {".S", "assembler-with-cpp"},
};

/* Python's cuda.pathfinder follows the link named nvcc, and gives what it leads to. */
static const struct vendor *find_vendor(const char *command)
{
    if (word_begins_with_any(command, LIST("nvcc", "heddle-frontend")))
        return &vendors[IMAGE_CUDA];
    if (word_begins_with_any(command, LIST("mcc", "clang")))
        return &vendors[IMAGE_MUSA];
    if (g_str_has_prefix(command, "cncc"))
        return &vendors[IMAGE_BANG];
    fail("call this program as nvcc, mcc or cncc; eval \"$(heddle env)\" puts them on PATH");
}

struct job *job_new(const char *command)
{
    const struct vendor *vendor = find_vendor(command);
    g_autofree char *root = process_home(vendor->folder);
    struct job job = {
        .vendor = vendor,
        .include_folder = g_build_filename(root, "include", NULL),
        .library_folder = g_build_filename(root, vendor->libraries, NULL),
        .inputs = g_array_sized_new(false, false, sizeof(struct input), 1),
        .macros = words_new(),
        .includes = words_new(),
        .host_flags = words_new(),
        .device_flags = words_new(),
        .gcc_flags = words_new(),
        .library_folders = words_new(),
        .run_arguments = words_new(),
        .architectures = g_array_new(false, false, sizeof(struct architecture)),
        .dependency_flags = words_new(),
    };
    return g_memdup2(&job, sizeof job);
}

bool job_is(const struct job *job, enum image_dialect dialect)
{
    return job->vendor->dialect == dialect;
}

static bool holds(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

/* The runtime's wheel may be installed without the one that holds crt. */
bool job_is_vendor_folder(const char *path)
{
    return holds(path, "crt/host_config.h") ||
           (holds(path, "cuda_runtime_api.h") && holds(path, "vector_functions.hpp"));
}

bool job_has_host_flag(const struct job *job, const char *prefix)
{
    for (const char *const *flag = words_list(job->host_flags); *flag; flag++)
        if (g_str_has_prefix(*flag, prefix))
            return true;
    return false;
}

/* The Cambricon tutorial keeps its kernel in a .cpp file. */
static bool defines_kernel(const char *path)
{
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) &&
           g_regex_match_simple("^[^/*\\n]*\\b__(global|mlu_global|mlu_entry)__\\b", text,
                                G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

static bool is_for_linker(const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    if (!file || g_mapped_file_get_length(file) < SARMAG)
        return false;
    const char *start = g_mapped_file_get_contents(file);
    return memcmp(start, ELFMAG, SELFMAG) == 0 || memcmp(start, ARMAG, SARMAG) == 0 ||
           g_str_has_suffix(path, ".ld");
}

static const char *language_of(const struct job *job, const char *path)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);
    if (g_str_has_suffix(lower, job->vendor->suffix) ||
        (job_is(job, IMAGE_MUSA) && g_str_has_suffix(lower, ".cu")))
        return job->vendor->language;
    for (size_t i = 0; i < G_N_ELEMENTS(vendors); i++)
        if (g_str_has_suffix(path, vendors[i].suffix))
            fail("'%s' is in another vendor's language; build it with %s, or pass -x %s", path,
                 LIST("nvcc", "mcc", "cncc")[i], job->vendor->language);
    for (size_t i = 0; i < G_N_ELEMENTS(host_languages); i++)
        if (g_str_has_suffix(path, host_languages[i].suffix))
            return job_is(job, IMAGE_BANG) && defines_kernel(path) ? job->vendor->language
                                                                   : host_languages[i].language;
    if (!is_for_linker(path))
        fail("'%s' is neither a source file nor an object; to compile it as source, pass -x %s", path,
             job->vendor->language);
    return NULL;
}

/* Both passes read a device source, and a pipe can be read only once. */
static char *save_stream(const char *path)
{
    g_autofree char *text = NULL;
    gsize size = 0;
    g_autoptr(GError) error = NULL;
    if (!g_file_get_contents(strcmp(path, "-") == 0 ? "/dev/stdin" : path, &text, &size, &error))
        fail("%s", error->message);
    return scratch_write("input", text, (gssize)size);
}

static void classify(const struct job *job, struct input *input)
{
    const char *path = input->text, *language = input->language;
    if (strcmp(path, "-") != 0 && access(path, R_OK) != 0)
        fail("cannot read '%s': %s; check its name and the current folder", path, g_strerror(errno));
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        fail("'%s' is a folder; name the files within it", path);

    /* nvcc's -x covers every source on the line, but not its objects and libraries. */
    bool is_object = g_str_has_suffix(path, ".o") || g_str_has_suffix(path, ".obj");
    if (is_object || g_regex_match_simple("\\.(a|so[.0-9]*)$", path, G_REGEX_RAW, 0))
        language = NULL;
    else if (!language)
        language = language_of(job, path);

    input->language = language;
    if (!language)
        input->kind = is_object ? INPUT_OBJECT : INPUT_LINKER_WORD;
    else if (g_strv_contains(LIST(job->vendor->language, "cuda"), language))
        input->kind = INPUT_DEVICE_SOURCE;
    else
        input->kind = INPUT_HOST_SOURCE;
    if (input->kind == INPUT_DEVICE_SOURCE && !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        input->text = save_stream(path);
        words_add(job->includes, "-iquote", ".");
    }
}

void job_check_inputs(struct job *job)
{
    if (job->inputs->len == 0)
        fail("no input files; name a source file, or see --help");
    EACH_INPUT (input, job)
        if (input->kind == INPUT_FILE)
            classify(job, input);
}

static int compare_targets(const void *one, const void *other)
{
    return image_target_rank(one) - image_target_rank(other);
}

GArray *job_targets(const struct job *job)
{
    enum { TURING = 75 };
    GArray *targets = g_array_new(false, false, sizeof(struct image_target));
    for (unsigned i = 0; job_is(job, IMAGE_CUDA) && i < job->architectures->len; i++) {
        struct architecture named = g_array_index(job->architectures, struct architecture, i);
        struct image_target target = {.architecture = MAX(named.number, TURING), .suffix = named.suffix};
        if (!g_array_binary_search(targets, &target, compare_targets, NULL))
            g_array_sort(g_array_append_val(targets, target), compare_targets);
    }
    return targets;
}

/* The CPU reports CUDA's capability 8.0, so code for a later card is a last resort. */
static struct image_target find_target(const struct job *job)
{
    if (job->alternative)
        return *job->alternative;
    g_autoptr(GArray) targets = job_targets(job);
    for (unsigned i = targets->len; i-- > 0;)
        if (i == 0 || g_array_index(targets, struct image_target, i).architecture <= 80)
            return g_array_index(targets, struct image_target, i);

    int highest = 0;
    for (unsigned i = 0; i < job->architectures->len; i++)
        highest = MAX(highest, g_array_index(job->architectures, struct architecture, i).number);
    return (struct image_target){.architecture = highest ? highest : job->vendor->default_architecture};
}

int job_architecture(const struct job *job)
{
    return find_target(job).architecture;
}

char job_architecture_suffix(const struct job *job)
{
    return find_target(job).suffix;
}

char *job_output(const struct job *job, const char *source, const char *suffix)
{
    g_autofree char *stem = g_path_get_basename(source);
    char *dot = strrchr(stem, '.');
    if (dot)
        *dot = '\0';
    g_autofree char *name = job->output ? g_strdup(job->output) : g_strconcat(stem, suffix, NULL);
    if (job->output_folder && !g_path_is_absolute(name))
        return g_build_filename(job->output_folder, name, NULL);
    return g_steal_pointer(&name);
}
