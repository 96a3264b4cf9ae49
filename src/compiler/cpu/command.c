/* heddle-compile cpu, which the runtime calls, and heddle-compile opt, with which tests run passes one by
 * one. */
#include "common/home.h"
#include "common/log.h"
#include "common/parent.h"
#include "compiler/core/source.h"
#include "compiler/cpu/commands.h"
#include "compiler/cpu/load.h"
#include "compiler/cpu/pipeline.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/IRReader.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PATIENCE_MICROSECONDS = 2000000, MAX_SHOWN_NAME = 120 };

struct options {
    char *output, *executor, *block, *cpu, *textures, *host_pointers, *strides, *passes;
    int span_bits, parent;
    gboolean disjoint, streaming, probes, counters, debugger, lines;
};

static void parse_block(struct compilation *c, const char *text)
{
    g_auto(GStrv) sides = g_strsplit(text ? text : "0,0,0", ",", -1);
    for (unsigned axis = 0; axis < 3; axis++) {
        guint64 side = 0;
        if (g_strv_length(sides) != 3 ||
            !g_ascii_string_to_unsigned(sides[axis], 10, 0, ABI_MAX_THREADS, &side, NULL))
            unit_fail(&c->unit, "--block takes X,Y,Z, each from 0 to %d", ABI_MAX_THREADS);
        c->facts.block[axis] = (uint16_t)side;
    }
}

static struct abi_textures parse_textures(const char *text)
{
    char *rest = NULL;
    uint32_t always = g_ascii_strtoull(text, &rest, 16);
    return (struct abi_textures){always, *rest == ',' ? g_ascii_strtoull(rest + 1, NULL, 16) : 0};
}

static struct abi_strides parse_strides(char *text)
{
    struct abi_strides strides = {0};
    for (unsigned plane = 0; plane < ABI_STRIDE_PLANES; plane++, text += *text == ',')
        strides.planes[plane] = g_ascii_strtoull(text, &text, 16);
    return strides;
}

/* Leaves the operands in argv. */
static void begin(struct compilation *c, struct options *o, int *argc, char ***argv, const char *operands)
{
    *o = (struct options){.span_bits = ABI_MIN_SPAN_BITS};
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &o->output, "The shared object to write (cpu)", "FILE"},
        {"passes", 0, 0, G_OPTION_ARG_STRING, &o->passes,
         "The passes to run on the function \"kernel\" (opt)", "A,B"},
        {"executor", 0, 0, G_OPTION_ARG_STRING, &o->executor, "Insist on one executor", "vector|fiber"},
        {"block", 0, 0, G_OPTION_ARG_STRING, &o->block, "The block's shape; 0 leaves a side open", "X,Y,Z"},
        {"disjoint", 0, 0, G_OPTION_ARG_NONE, &o->disjoint, "The arguments point into different allocations",
         NULL},
        {"streaming", 0, 0, G_OPTION_ARG_NONE, &o->streaming, "The data is larger than the caches", NULL},
        {"probes", 0, 0, G_OPTION_ARG_NONE, &o->probes, "Tell an observer of every access", NULL},
        {"counters", 0, 0, G_OPTION_ARG_NONE, &o->counters, "Tell an observer what each warp does", NULL},
        {"debugger", 0, 0, G_OPTION_ARG_NONE, &o->debugger, "A debugger is attached", NULL},
        {"lines", 0, 0, G_OPTION_ARG_NONE, &o->lines, "Give the code a line table (cpu)", NULL},
        {"span-bits", 0, 0, G_OPTION_ARG_INT, &o->span_bits, "No allocation exceeds 2 to this power", "N"},
        {"textures", 0, 0, G_OPTION_ARG_STRING, &o->textures,
         "The traits that all textures have, and that none has", "HEX,HEX"},
        {"host-pointers", 0, 0, G_OPTION_ARG_STRING, &o->host_pointers,
         "The words of the arguments that point to the host", "HEX"},
        {"strides", 0, 0, G_OPTION_ARG_STRING, &o->strides, "The planes of struct abi_strides",
         "HEX,HEX,HEX"},
        {"cpu", 0, 0, G_OPTION_ARG_STRING, &o->cpu, "Not for this processor, but another", "LEVEL"},
        {"parent", 0, 0, G_OPTION_ARG_INT, &o->parent, "Stop if this process, the caller, dies", "PID"},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new(operands);
    g_option_context_add_main_entries(context, entries, NULL);
    g_autoptr(GError) error = NULL;
    *c = (struct compilation){.variables = g_ptr_array_new(),
                              .parameter_offsets = g_array_new(false, false, sizeof(uint32_t)),
                              .pointer_offsets = g_hash_table_new(NULL, NULL),
                              .report = g_string_new(""),
                              .reported = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    if (!g_option_context_parse(context, argc, argv, &error))
        unit_fail(&c->unit, "%s", error->message);
    if (o->parent)
        stop_with_parent(o->parent);
    if (!machine_open(&c->machine, o->cpu))
        unit_fail(&c->unit, "the processor %s is not supported", o->cpu ? o->cpu : "of this machine");
    c->unit.machine = c->machine.llvm;
    c->facts = (struct abi_facts){
        .span_bits = (uint8_t)o->span_bits, .disjoint = o->disjoint, .streaming = o->streaming};
    c->wants_probes = o->probes;
    c->wants_counters = o->counters;
    c->has_debugger = o->debugger;
    parse_block(c, o->block);
    if (o->textures)
        c->facts.textures = parse_textures(o->textures);
    if (o->host_pointers)
        c->facts.host_pointers = g_ascii_strtoull(o->host_pointers, NULL, 16);
    if (o->strides)
        c->facts.strides = parse_strides(o->strides);
    if (o->executor)
        c->choice = strcmp(o->executor, "fiber") == 0 ? CHOOSE_FIBER : CHOOSE_VECTOR;
}

static LLVMMemoryBufferRef read_input(struct compilation *c, const char *path)
{
    LLVMMemoryBufferRef buffer = NULL;
    g_autofree char *problem = NULL;
    if (strcmp(path, "-") == 0 ? LLVMCreateMemoryBufferWithSTDIN(&buffer, &problem)
                               : LLVMCreateMemoryBufferWithContentsOfFile(path, &buffer, &problem))
        unit_fail(&c->unit, "cannot read %s: %s", path, problem);
    return buffer;
}

static bool needs_sleef(const struct compilation *c)
{
    EACH_FUNCTION (function, c->unit.module)
        if (g_str_has_prefix(ir_name(function), "Sleef_"))
            return true;
    return false;
}

static void add_library(GStrvBuilder *command, const char *name)
{
    g_autofree char *file = home_tool(name), *folder = g_path_get_dirname(file);
    g_autofree char *by_name = g_strconcat("-l:", name, NULL);
    if (g_path_is_absolute(file))
        g_strv_builder_add_many(command, file, "-rpath", folder, NULL);
    else
        g_strv_builder_add(command, by_name);
}

/* A kernel also calls memcpy, fmod and helpers for half precision. */
static char **linker_command(const struct compilation *c, const char *object, const char *path)
{
    g_autofree char *linker = home_tool("ld");
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, linker, "-shared", "-z", "noexecstack", "-o", path, object, NULL);
    add_library(command, "libm.so.6");
    add_library(command, "libgcc_s.so.1");
    if (needs_sleef(c))
        add_library(command, "libsleef.so.3");
    return g_strv_builder_end(command);
}

/* The object is a file in memory, so nothing is left behind, however this process ends. */
static void write_shared_object(struct compilation *c, const char *path)
{
    g_autofree char *object = g_strdup_printf("/proc/self/fd/%d", memfd_create("heddle-object", 0));
    g_autofree char *problem = NULL;
    if (LLVMTargetMachineEmitToFile(c->machine.llvm, c->unit.module, object, LLVMObjectFile, &problem)) {
        unit_fail(&c->unit, "cannot write %s: %s", object, problem);
        return;
    }
    g_auto(GStrv) command = linker_command(c, object, path);
    g_autoptr(GError) error = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_LEAVE_DESCRIPTORS_OPEN, NULL, NULL,
                      NULL, NULL, &status, &error))
        unit_fail(&c->unit, "cannot run the linker, ld; install binutils (%s)", error->message);
    else if (!g_spawn_check_wait_status(status, NULL))
        unit_fail(&c->unit, "the linker failed");
}

static int finish(const struct compilation *c, const char *subject)
{
    if (c->unit.error)
        (void)fprintf(stderr, "heddle: cannot compile %s: %s\n", subject, c->unit.error);
    return c->unit.error != NULL;
}

static void *explain_wait(void *name)
{
    g_usleep(PATIENCE_MICROSECONDS);
    log_always("still compiling %s for this processor; later runs will find it in the cache", (char *)name);
    return NULL;
}

/* A script's output stays the same however busy its machine is. */
static void explain_long_wait(const struct compilation *c)
{
    if (!isatty(STDERR_FILENO))
        return;
    char *name = source_name(c->unit.kernel);
    name[MIN(strlen(name), MAX_SHOWN_NAME)] = '\0';
    GThread *thread = g_thread_try_new("patience", explain_wait, name, NULL);
    if (thread)
        g_thread_unref(thread);
}

int command_cpu(int argc, char **argv)
{
    struct compilation c;
    struct options o;
    begin(&c, &o, &argc, &argv, "IMAGE KERNEL - compile one kernel for this processor");
    if (argc != 3 || !o.output) {
        unit_fail(&c.unit, "usage: heddle-compile cpu IMAGE KERNEL -o FILE [OPTION...]");
        return finish(&c, "a kernel");
    }
    LLVMMemoryBufferRef image = read_input(&c, argv[1]);
    if (!c.unit.error)
        load_kernel(&c, LLVMGetBufferStart(image), LLVMGetBufferSize(image), argv[2]);
    if (!c.unit.error) {
        explain_long_wait(&c);
        pipeline_run(&c);
    }
    if (!c.unit.error && !o.lines)
        LLVMStripModuleDebugInfo(c.unit.module);
    gint64 start = g_get_monotonic_time();
    if (!c.unit.error)
        write_shared_object(&c, o.output);
    log_time_since(start, "machine-code");
    return finish(&c, argv[2]);
}

/* Stands in for what an image would say: variables are those marked as initialised from outside. */
static void load_text(struct compilation *c, const char *path)
{
    LLVMMemoryBufferRef input = read_input(c, path);
    g_autofree char *problem = NULL;
    if (!c->unit.error && !LLVMParseIRInContext2(ir_context(), input, &c->unit.module, &problem))
        c->unit.kernel = LLVMGetNamedFunction(c->unit.module, "kernel");
    if (!c->unit.kernel) {
        unit_fail(&c->unit, "%s", problem ? problem : "there is no function \"kernel\"");
        return;
    }
    EACH_GLOBAL (global, c->unit.module)
        if (LLVMIsExternallyInitialized(global))
            g_ptr_array_add(c->variables, g_strdup(ir_name(global)));
    for (uint32_t offset = 0; c->parameter_offsets->len < LLVMCountParams(c->unit.kernel);
         offset += sizeof(void *))
        g_array_append_val(c->parameter_offsets, offset);
    primitive_describe_all(c->unit.module);
}

int command_opt(int argc, char **argv)
{
    struct compilation c;
    struct options o;
    begin(&c, &o, &argc, &argv, "FILE.ll - run passes and print the result");
    if (argc != 2 || !o.passes) {
        unit_fail(&c.unit, "usage: heddle-compile opt FILE.ll --passes=A,B [OPTION...]");
        return finish(&c, "a kernel");
    }
    load_text(&c, argv[1]);
    if (!c.unit.error && strcmp(o.passes, "all") == 0)
        pipeline_run(&c);
    else if (!c.unit.error)
        pipeline_run_named_passes(&c, o.passes);
    if (!c.unit.error) {
        g_autofree char *text = LLVMPrintModuleToString(c.unit.module);
        printf("%s%s%s%s%s", c.obstacle ? "declined: " : "", c.obstacle ? c.obstacle : "",
               c.obstacle ? "\n" : "", c.report->str, text);
    }
    return finish(&c, argv[1]);
}
