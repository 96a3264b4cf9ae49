/* The way from an image's bitcode to its PTX. LLVM ends the process over code that a GPU cannot run, and that
 * code may still run on a CPU, so the work is done in a child. */
#include "common/bang.h"
#include "common/log.h"
#include "common/parent.h"
#include "compiler/nvptx/nvptx.h"
#include "compiler/nvptx/passes.h"

#include <errno.h>
#include <llvm-c/DebugInfo.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static void run_passes(void *target)
{
    struct ptx_target *t = target;
    struct unit *unit = &t->unit;
    /* A pointer to a function is the same number as on the CPU, which is what the image's data holds. */
    PASS(unit, "indirect-calls", resolve_indirect_calls(unit, KERNELS_BY_ADDRESS));
    PASS(unit, "symbols", nvptx_export_symbols(t));
    PASS(unit, "scopes", nvptx_apply_scopes(t));
    PASS(unit, "operations", nvptx_lower_operations(t));
    PASS(unit, "parameter-buffers", place_parameter_buffers(unit));
    PASS(unit, "matrices", nvptx_lower_matrices(t));
    PASS(unit, "builtins", expand_builtins(unit));
    PASS(unit, "library", nvptx_link_library(t));
    PASS(unit, "flushing", nvptx_prepare_flushing(t));
    PASS(unit, "drop-noundef", drop_noundef(unit));
    PASS(unit, "optimise", nvptx_optimise(t));
    PASS(unit, "matrix-spaces", nvptx_place_matrices(t));
    PASS(unit, "peephole", nvptx_peephole(t));
    PASS(unit, "coarsen-blocks", nvptx_coarsen_blocks(t));
    PASS(unit, "flush-signs", nvptx_flush_signs(t));
    PASS(unit, "shift-erratum", nvptx_drop_shift_nsw(t));
    PASS(unit, "wrap-erratum", nvptx_freeze_wrapping_indices(t));
    PASS(unit, "target", nvptx_raise_target(t));
}

void nvptx_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    _exit(1);
}

const char *nvptx_setting(LLVMValueRef function, const char *name)
{
    LLVMAttributeRef attribute =
        LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, name, strlen(name));
    unsigned length = 0;
    const char *value = attribute ? LLVMGetStringAttributeValue(attribute, &length) : NULL;
    return attribute && length == 0 ? "" : value;
}

static void translate(struct ptx_target *t, int output)
{
    /* Clang always gives lines, for the CPU's sake. NVVM IR has them only if they were asked for. */
    if (!nvptx_is_relocatable(t))
        LLVMStripModuleDebugInfo(t->unit.module);
    nvptx_open_target(t);
    run_passes(t);
    unit_verify(&t->unit);
    if (t->unit.error)
        nvptx_fail("%s", t->unit.error);
    gint64 start = g_get_monotonic_time();
    char *problem = NULL;
    LLVMMemoryBufferRef text = NULL;
    if (LLVMTargetMachineEmitToMemoryBuffer(t->unit.machine, t->unit.module, LLVMAssemblyFile, &problem,
                                            &text))
        nvptx_fail("%s", problem);
    log_time_since(start, "ptx-text");
    if (write(output, LLVMGetBufferStart(text), LLVMGetBufferSize(text)) != (ssize_t)LLVMGetBufferSize(text))
        nvptx_fail("%s", g_strerror(errno));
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
        if (ir_in_section(function, __BANG_KERNEL_SECTION))
            return true;
    return false;
}

char *nvptx_generate(LLVMModuleRef module, const struct image *image, char **problem)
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
        translate(&(struct ptx_target){.unit.module = module, .image = image}, output);
        _exit(0);
    }
    if (child > 0)
        waitpid(child, &status, 0);
    g_autofree char *text = take_text(output), *said = take_text(messages);
    if (log_enabled(LOG_PASSES) || log_enabled(LOG_IR))
        fputs(said, stderr);
    if (status == 0)
        return nvptx_bypass_caches(module, nvptx_avoid_errata(g_steal_pointer(&text)));
    *problem = *said ? g_strndup(said, strcspn(said, "\n")) : g_strdup("LLVM failed to make PTX of it");
    return NULL;
}

char *nvptx_run_named_passes(LLVMModuleRef module, const struct image *image, const char *names)
{
    struct ptx_target t = {.unit.module = module, .image = image};
    nvptx_open_target(&t);
    unit_run_named_passes(&t.unit, names, run_passes, &t);
    return t.unit.error;
}
