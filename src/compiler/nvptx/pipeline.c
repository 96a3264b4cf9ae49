/* The way from an image's bitcode to its PTX. LLVM ends the process over code that a GPU cannot run, and that
 * code may still run on a CPU, so the work is done in a child. */
#include "common/bang.h"
#include "common/log.h"
#include "common/parent.h"
#include "compiler/cpu/target/compilation.h"
#include "compiler/core/pins.h"
#include "compiler/nvptx/nvptx.h"
#include "compiler/nvptx/translation.h"

#include <errno.h>
#include <llvm-c/Analysis.h>
#include <llvm-c/DebugInfo.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* A pointer to a function is the same number as on the CPU, which is what the image's data holds. */
static void resolve_calls(struct translation *t)
{
    resolve_indirect_calls(&(struct compilation){.module = t->module, .keeps_kernel_addresses = true});
}

static void place_parameters(struct translation *t)
{
    prepare_launches(&(struct compilation){.module = t->module});
}

static void allow_unset(struct translation *t)
{
    allow_unset_values(&(struct compilation){.module = t->module});
}

static void spell_builtins(struct translation *t)
{
    expand_builtins(&(struct compilation){.module = t->module});
}

static const struct {
    const char *name;
    void (*run)(struct translation *t);
} passes[] = {
    {"ptx-indirect-calls", resolve_calls},
    {"ptx-symbols", ptx_export_symbols},
    {"ptx-scopes", ptx_apply_scopes},
    {"ptx-operations", ptx_lower_operations},
    {"ptx-launches", place_parameters},
    {"ptx-matrices", ptx_lower_matrices},
    {"ptx-builtins", spell_builtins},
    {"ptx-library", ptx_link_library},
    {"ptx-flushing", ptx_prepare_flushing},
    {"ptx-unset-values", allow_unset},
    {"ptx-optimise", ptx_optimise},
    {"ptx-matrix-spaces", ptx_place_matrices},
    {"ptx-polish", ptx_polish},
    {"ptx-merge", ptx_merge_blocks},
    {"ptx-signs", ptx_settle_flushing},
    {"ptx-errata", ptx_mend_shifts},
    {"ptx-wraps", ptx_hide_wraps},
    {"ptx-target", ptx_raise_target},
};

void translation_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    _exit(1);
}

void translation_optimise(struct translation *t, const char *pipeline)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMPassBuilderOptionsSetLoopVectorization(options, false);
    LLVMPassBuilderOptionsSetLoopInterleaving(options, false);
    LLVMCantFail(run_pinned(t->module, pipeline, t->machine, options));
    LLVMDisposePassBuilderOptions(options);
}

const char *translation_setting(LLVMValueRef function, const char *name)
{
    LLVMAttributeRef attribute =
        LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, name, strlen(name));
    unsigned length = 0;
    const char *value = attribute ? LLVMGetStringAttributeValue(attribute, &length) : NULL;
    return attribute && length == 0 ? "" : value;
}

static void translate(struct translation *t, int output)
{
    LLVMStripModuleDebugInfo(t->module);
    ptx_open_target(t);
    for (size_t i = 0; i < G_N_ELEMENTS(passes); i++) {
        gint64 start = g_get_monotonic_time();
        passes[i].run(t);
        pipeline_log_time(passes[i].name, start);
        if (log_enabled(LOG_IR)) {
            g_printerr("; after %s\n", passes[i].name);
            LLVMDumpModule(t->module);
        }
    }
    gint64 start = g_get_monotonic_time();
    char *problem = NULL;
    LLVMMemoryBufferRef text = NULL;
    if (LLVMVerifyModule(t->module, LLVMReturnStatusAction, &problem) ||
        LLVMTargetMachineEmitToMemoryBuffer(t->machine, t->module, LLVMAssemblyFile, &problem, &text))
        translation_fail("%s", problem);
    pipeline_log_time("ptx-emit", start);
    if (write(output, LLVMGetBufferStart(text), LLVMGetBufferSize(text)) != (ssize_t)LLVMGetBufferSize(text))
        translation_fail("%s", g_strerror(errno));
}

/* Closes the file too. */
static char *take_text(int file)
{
    g_autoptr(GMappedFile) mapped = g_mapped_file_new_from_fd(file, false, NULL);
    size_t size = mapped ? g_mapped_file_get_length(mapped) : 0;
    char *text = g_strndup(size ? g_mapped_file_get_contents(mapped) : "", size);
    close(file);
    return text;
}

static bool has_bang_kernel(LLVMModuleRef module)
{
    EACH_FUNCTION (function, module)
        if (g_strcmp0(LLVMGetSection(function), __BANG_KERNEL_SECTION) == 0)
            return true;
    return false;
}

char *ptx_generate(LLVMModuleRef module, const struct image *image, char **problem)
{
    if (has_bang_kernel(module)) {
        *problem = g_strdup("BANG C runs only on the CPU");
        return NULL;
    }
    int output = memfd_create("ptx", 0), messages = memfd_create("messages", 0), status = -1;
    signal(SIGCHLD, SIG_DFL);
    pid_t parent = getpid(), child = fork();
    if (child == 0) {
        stop_with_parent(parent);
        dup2(messages, STDERR_FILENO);
        translate(&(struct translation){.module = module, .image = image}, output);
        _exit(0);
    }
    if (child > 0)
        waitpid(child, &status, 0);
    g_autofree char *text = take_text(output), *said = take_text(messages);
    if (log_enabled(LOG_PASSES) || log_enabled(LOG_IR))
        fputs(said, stderr);
    if (status == 0)
        return ptx_bypass_caches(module, ptx_avoid_errata(g_steal_pointer(&text)));
    *problem = *said ? g_strndup(said, strcspn(said, "\n")) : g_strdup("LLVM failed to make PTX of it");
    return NULL;
}
