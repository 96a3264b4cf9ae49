#include "frontend/commands.h"

#include "common/bang.h"
#include "frontend/extensions.h"
#include "frontend/host_compiler.h"
#include "frontend/process.h"

#include <string.h>

/* Clang's CUDA mode, with no toolkit. The version selects the launch sequence that the runtime expects. Its
 * device pass takes char as signed on any host, and the two passes must agree. */
static const char *const cuda_mode[] = {"-nocudainc",
                                        "-nocudalib",
                                        "--cuda-path=/nonexistent",
                                        "--cuda-feature=+ptx78",
                                        "--no-offload-new-driver",
                                        "-Xclang",
                                        "-target-sdk-version=12.4",
                                        "-Qunused-arguments",
                                        "-fsigned-char",
                                        "-D__HEDDLE__",
                                        NULL};

/* Code that the vendors' compilers take, and clang would refuse, warn about or run differently. */
static const char *const lenience[] = {"-fno-strict-return",
                                       "-fbracket-depth=2048",
                                       "-Wno-register",
                                       "-Wno-c++11-narrowing",
                                       "-Wno-reserved-user-defined-literal",
                                       "-Wno-vla-cxx-extension",
                                       "-Wno-unknown-warning-option",
                                       "-Wno-ignored-optimization-argument",
                                       "-Wno-unknown-cuda-version",
                                       "-Wno-cuda-compat",
                                       "-Wno-pass-failed",
                                       "-Wno-invalid-source-encoding",
                                       "-Wno-missing-template-arg-list-after-template-kw",
                                       "-Wno-error=non-pod-varargs",
                                       "-Wno-error=increment-bool",
                                       "-Wno-error=address-of-temporary",
                                       NULL};

/* Warnings that clang gives unasked, and neither nvcc nor gcc does. */
static const char *const nvcc_silence[] = {
    "-Wno-unused-value",       "-Wno-parentheses",
    "-Wno-dangling-else",      "-Wno-switch",
    "-Wno-absolute-value",     "-Wno-implicit-const-int-float-conversion",
    "-Wno-literal-conversion", "-Wno-format-security",
    "-Wno-unknown-attributes", "-Wno-ignored-attributes",
    "-Wno-c++17-extensions",   "-Wno-c++20-extensions",
    "-Wno-c99-designator",     "-Wno-deprecated-literal-operator",
    "-Wno-nontrivial-memcall", NULL};

/* cncc is an older clang with pragmas of its own, and its users build with -Wall -Werror. */
static const char *const cncc_silence[] = {"-Wno-unknown-pragmas", "-Wno-unused-but-set-variable",
                                           "-Wno-unused-but-set-parameter", "-Wno-duplicate-decl-specifier",
                                           NULL};

/* Optimisable code that is not yet optimised, with line tables. Kernels pun types freely. */
static const char *const device_code[] = {"--cuda-device-only",      "-O2",
                                          "-gline-tables-only",      "--cuda-noopt-device-debug",
                                          "-fno-strict-aliasing",    "-fno-discard-value-names",
                                          "-fno-threadsafe-statics", NULL};

/* The host's flags that are about its machine code, which the device pass must not see. */
static const char *const host_only[] = {"-O",
                                        "-g",
                                        "-pg",
                                        "-v",
                                        "-fopenmp",
                                        "-fsanitize",
                                        "-fprofile",
                                        "-fcoverage",
                                        "-ftest-coverage",
                                        "--coverage",
                                        "-fstack-",
                                        "-fcf-protection",
                                        "-finstrument",
                                        "-ffast-math",
                                        "-funsafe-math",
                                        "-ffinite-math",
                                        "-fno-inline",
                                        "-ftrapv",
                                        "-fstrict-aliasing",
                                        "-fvisibility",
                                        "-frounding-math",
                                        "-fno-builtin",
                                        NULL};

/* Under nvcc, the host's flags reach a kernel only through the preprocessor and the types. So of those that
 * begin with -f or -fno-, the device pass takes only these, which shape the language or the messages. */
static const char language_flags[] =
    "^-f(no-)?(.*(char8_t|exceptions|extensions|-charset=.*|-prefix-map=.*|diagnostics|-errors?(=.*)?)|"
    "rtti|permissive|asm|blocks|declspec|concepts|coroutines|operator-names|access-control|elide-constructors|"
    "sized-deallocation|lax-vector-conversions|dollars-in-identifiers|gnu-keywords|[Pp][Ii][CcEe]|"
    "(short-|pack-struct|aligned-new|template-|constexpr-|bracket-|delayed-|diagnostics-|message-|error-|show-|"
    "ms-|gnuc-|clang-abi|cuda-|gpu-).*)$";

/* The macros that the prelude may test. The others come after it, so they neither break it nor multiply the
 * precompiled copies of it. */
static bool shapes_prelude(const char *macro_flag)
{
    return word_begins_with_any(macro_flag + strlen("-D"), LIST("_", "NDEBUG", "CUDA_", "MUSA_", "HEDDLE_"));
}

static void add_macros(const struct job *job, Words *command, bool before_prelude)
{
    for (const char *const *flag = words_list(job->macros); *flag; flag++)
        if (shapes_prelude(*flag) == before_prelude)
            words_add(command, *flag);
}

static void add_string_macro(Words *command, const char *name, const char *text)
{
    words_format(command, "-D%s=\"%s\"", name, text);
}

/* The cards that clang and the PTX are told of. A later one runs their code. */
static int nearest_known(int asked)
{
    return asked < 80 ? 75 : asked < 86 ? 80 : asked < 89 ? 86 : asked == 89 ? 89 : 90;
}

int command_architecture(const struct job *job)
{
    return job_is(job, IMAGE_CUDA) ? job_architecture(job) : 80;
}

int command_oldest_architecture(const struct job *job)
{
    int oldest = job_is(job, IMAGE_CUDA) ? job_architecture(job) : 0;
    for (unsigned i = 0; !job->alternative && i < job->architectures->len; i++)
        oldest = MIN(oldest, g_array_index(job->architectures, struct architecture, i).number);
    return nearest_known(oldest);
}

static void add_release(Words *command)
{
    words_add(command, "-D__CUDACC_VER_MAJOR__=13", "-D__CUDACC_VER_MINOR__=0", "-D__CUDACC_VER_BUILD__=0");
    /* CCCL looks for headers that Heddle lacks, and would find those of a toolkit in /usr/include. */
    words_add(command, "-DCCCL_DISABLE_NVFP8_SUPPORT");
}

/* NVRTC has no host compiler, and headers such as CCCL's test for those first. They then no longer declare
 * themselves the system's. */
static void add_nvrtc_identity(const struct job *job, Words *command)
{
    words_add(command, "-D__CUDACC_RTC__", "-U__clang__", "-fgnuc-version=0", "-D__HEDDLE_FREESTANDING__",
              "-nostdinc");
    words_format(command, "-isystem%s/heddle/freestanding", job->include_folder);
    for (const char *const *library = LIST("cub", "cuda", "nv", "thrust"); *library; library++)
        words_format(command, "--system-header-prefix=%s/", *library);
}

static void add_nvcc_identity(const struct job *job, Words *command)
{
    words_add(command, "-D__NVCC__");
    if (!job_has_host_flag(job, "-fgnuc-version"))
        host_compiler_add_version(job, command);
}

static void add_cuda_architecture(const struct job *job, Words *command)
{
    int card = command_architecture(job);
    char suffix = job_architecture_suffix(job);
    words_add(command, "-U__CUDA_ARCH__");
    words_format(command, "-D__CUDA_ARCH__=%d0", card);
    if (suffix)
        words_format(command, "-D__CUDA_ARCH_FAMILY_SPECIFIC__=%d0", card);
    if (suffix == 'a') {
        words_format(command, "-D__CUDA_ARCH_SPECIFIC__=%d0", card);
        words_format(command, "-D__CUDA_ARCH_FEAT_SM%d_ALL", card);
    }
}

static void add_architecture_list(const struct job *job, Words *command)
{
    g_autoptr(GArray) targets = job_targets(job);
    g_autoptr(GString) list = g_string_new(NULL);
    int last = targets->len > 0 ? g_array_index(targets, struct image_target, 0).architecture
                                : job_architecture(job);
    g_string_printf(list, "-D__CUDA_ARCH_LIST__=%d0", last);
    for (unsigned i = 1; i < targets->len; i++) {
        int number = g_array_index(targets, struct image_target, i).architecture;
        if (number != last)
            g_string_append_printf(list, ",%d0", number);
        last = number;
    }
    words_add(command, list->str);
}

static void add_cuda_macros(const struct job *job, enum side side, Words *command)
{
    if (side == SIDE_DEVICE)
        add_cuda_architecture(job, command);
    add_release(command);
    (job->freestanding ? add_nvrtc_identity : add_nvcc_identity)(job, command);
    words_add(command, "-D__CUDACC__");
    add_architecture_list(job, command);
    if (job->relocatable)
        words_add(command, "-D__CUDACC_RDC__");
    if (job->device_debug)
        words_add(command, "-D__CUDACC_DEBUG__");
    if (job->extended_lambda)
        words_add(command, "-D__CUDACC_EXTENDED_LAMBDA__");
    if (job->relaxed_constexpr)
        words_add(command, "-D__CUDACC_RELAXED_CONSTEXPR__");
    words_add_list(command, nvcc_silence);
}

static void add_musa_macros(const struct job *job, enum side side, Words *command)
{
    words_add(command, "-U__CUDA__", "-U__CUDA_ARCH__", "-D__MUSA__", "-D__MUSACC__",
              "-D__MUSACC_VER_MAJOR__=5", "-D__MUSACC_VER_MINOR__=1", "-D__MUSACC_VER_PATCHLEVEL__=0");
    words_format(command, "-D__MUSA_ARCH_LIST__=%d0", job_architecture(job));
    if (side == SIDE_DEVICE)
        words_format(command, "-D__MUSA_ARCH__=%d0", job_architecture(job));
    if (job->relocatable)
        words_add(command, "-D__MUSACC_RDC__");
}

static void add_bang_macros(const struct job *job, enum side side, Words *command)
{
    int card = job_architecture(job);
    words_add(command, "-U__CUDA__", "-U__CUDA_ARCH__", "-D__BANG__");
    words_add(command, "-Xclang", "-fnative-half-type", "-Xclang", "-fnative-half-arguments-and-returns");
    if (side == SIDE_DEVICE)
        words_format(command, "-D__BANG_ARCH__=%d", card);
    words_format(command, "-D__MLU_NRAM_SIZE__=%d", bang_capacity(BANG_NRAM, card));
    words_format(command, "-D__MLU_WRAM_SIZE__=%d", bang_capacity(BANG_WRAM, card));
    words_format(command, "-D__MLU_SRAM_SIZE__=%d", bang_capacity(BANG_SRAM, card));
}

static const char *cxx_standard(const struct job *job)
{
    if (!job->standard || !strstr(job->standard, "++"))
        return "gnu++17";
    bool too_old = g_str_has_suffix(job->standard, "98") || g_str_has_suffix(job->standard, "03");
    /* BANG C's kernels call std::min and std::max, which the device has only where they are constexpr. */
    if (job_is(job, IMAGE_BANG) && (too_old || g_str_has_suffix(job->standard, "11")))
        return "gnu++14";
    return too_old ? "gnu++11" : job->standard;
}

static bool reaches_device(const struct job *job, const char *flag)
{
    if (job_is(job, IMAGE_CUDA) && g_str_has_prefix(flag, "-f"))
        return g_regex_match_simple(language_flags, flag, G_REGEX_RAW, 0);
    return !word_begins_with_any(flag, host_only);
}

static void add_host_flags(const struct job *job, enum side side, Words *command)
{
    for (const char *const *flag = words_list(job->host_flags); *flag; flag++) {
        if (g_str_has_prefix(*flag, "-X") && flag[1]) {
            words_add(command, flag[0], flag[1]);
            flag++;
        } else if (side == SIDE_HOST && g_str_equal(*flag, "-fsingle-precision-constant")) {
            words_add(command, "-Xclang", "-cl-single-precision-constant"); /* clang ignores gcc's name */
        } else if (!word_begins_with_any(*flag, words_list(job->gcc_flags)) &&
                   (side == SIDE_HOST || reaches_device(job, *flag))) {
            words_add(command, *flag);
        }
    }
}

/* Code in device sources uses the same OpenMP runtime as the files that gcc compiles: see openmp/calls.h.
 */
static void add_gcc_openmp(const struct job *job, enum side side, Words *command)
{
    g_autoptr(Words) question = command_for_host_compiler(job);
    words_add(question, "-print-file-name=include/omp.h");
    g_autofree char *header = process_answer(question);
    g_autofree char *folder = process_home("openmp"), *calls = process_home("openmp/openmp.bc");
    add_string_macro(command, "__HEDDLE_GCC_OMP_H", header);
    words_add(command, "-isystem", folder, "-U_OPENMP", "-D_OPENMP=201511");
    if (side == SIDE_HOST)
        words_add(command, "-Xclang", "-mlink-builtin-bitcode", "-Xclang", calls);
}

static bool uses_gcc_openmp(const struct job *job)
{
    bool names_clang = job->host_compiler && strstr(job->host_compiler, "clang");
    return job_is(job, IMAGE_CUDA) && !names_clang &&
           g_strv_contains(words_list(job->host_flags), "-fopenmp");
}

/* Under NVIDIA's nvcc, gcc compiles the host code, and programs come to rely on the overflows that it happens
 * to wrap. Clang exploits others, and drops a store through a null pointer where gcc's code crashes. Taming
 * it would hide such faults from a user who is looking for them. */
static bool tames_host(const struct job *job)
{
    return job_is(job, IMAGE_CUDA) && !job_has_host_flag(job, "-fsanitize");
}

Words *command_for_prelude(const struct job *job, enum side side)
{
    static void (*const add_vendor_macros[])(const struct job *, enum side, Words *) = {
        [IMAGE_CUDA] = add_cuda_macros, [IMAGE_MUSA] = add_musa_macros, [IMAGE_BANG] = add_bang_macros};
    Words *command = words_new();
    words_add(command, process_clang(), "--driver-mode=g++", "-isystem", job->include_folder);
    words_format(command, "-isystem%s/heddle/wrappers", job->include_folder);
    words_add_list(command, cuda_mode);
    words_format(command, "--cuda-gpu-arch=sm_%d", nearest_known(command_architecture(job)));
    words_format(command, "-std=%s", cxx_standard(job));
    add_vendor_macros[job->vendor->dialect](job, side, command);
    if (job->fast_math)
        words_add(command, "-D__HEDDLE_FAST_MATH__");
    if (job->relocatable)
        words_add(command, "-fgpu-rdc");
    if (job->is_extension)
        words_add(command, CLANG_AS_GCC);
    add_macros(job, command, true);

    if (side == SIDE_DEVICE) {
        words_add_list(command, device_code);
        if (job->device_debug)
            words_add(command, "-g", "-Xclang", "-default-function-attr", "-Xclang", "heddle-debug");
        if (job->line_info)
            words_add(command, "-Xclang", "-default-function-attr", "-Xclang", "heddle-line-info");
        if (job->flushes ? job->flushes == ANSWER_TRUE : job->fast_math)
            words_add(command, "-fgpu-flush-denormals-to-zero");
        words_append(command, job->device_flags);
    } else {
        g_autofree char *runtime = process_home("libheddle.so.1");
        add_string_macro(command, "__HEDDLE_RUNTIME_PATH", runtime);
        words_add(command, "--cuda-host-only", "-gline-tables-only"); /* for the checker; -g overrides it */
        if (tames_host(job))
            words_add(command, "-fwrapv", "-fno-delete-null-pointer-checks");
        /* As gcc does. Clang's default fuses the products that it folds, even for a processor without FMA. */
        if (job_is(job, IMAGE_CUDA))
            words_add(command, "-ffp-contract=fast-honor-pragmas");
    }
    words_append(command, host_compiler_flags(job));
    add_host_flags(job, side, command);
    if (uses_gcc_openmp(job))
        add_gcc_openmp(job, side, command);
    else if (side == SIDE_DEVICE && job_has_host_flag(job, "-fopenmp"))
        words_add(command, "-D_OPENMP=201511"); /* for a later one, omp.h needs the pragmas to work */
    words_add(command,
              "-fno-lto"); /* any linker must be able to read the object, and a device link its image */
    words_add_list(command, lenience);
    if (job_is(job, IMAGE_BANG))
        words_add_list(command, cncc_silence);
    return command;
}

char *command_prelude_path(void)
{
    return process_home("prelude.h");
}

void command_add_user_flags(const struct job *job, Words *command)
{
    add_macros(job, command, false);
    words_append(command, job->includes);
}

Words *command_for_host_compiler(const struct job *job)
{
    Words *command = words_new();
    if (!job_is(job, IMAGE_CUDA))
        words_add(command, process_clang(), "--driver-mode=g++", "-Qunused-arguments");
    else
        words_add(command, host_compiler_path(job));
    words_add(command, "-g1"); /* line tables for the checker; -g overrides it */
    words_append(command, job->host_flags);
    return command;
}

Words *command_for_host_source(const struct job *job, const struct input *source)
{
    Words *command = command_for_host_compiler(job);
    if (job_is(job, IMAGE_CUDA)) {
        words_add(command, "-D__NVCC__");
        add_release(command);
    } else {
        words_add(command, "-Wno-unknown-warning-option");
    }
    if (job->standard && !strstr(job->standard, "++") == !strstr(source->language, "++"))
        words_format(command, "-std=%s", job->standard);
    words_append(command, job->macros);
    words_add(command, "-isystem", job->include_folder);
    words_append(command, job->includes);
    return command;
}
