/* One kernel on its way from bitcode to code for the CPU, and the passes that take it there. */
#ifndef HEDDLE_COMPILER_COMPILATION_H
#define HEDDLE_COMPILER_COMPILATION_H

#include "common/abi.h"
#include "compiler/cfg.h"
#include "compiler/cpu/machine.h"
#include "compiler/primitive.h"

enum choice { CHOOSE_BEST, CHOOSE_VECTOR, CHOOSE_FIBER };

/* What the kernel does, wherever it matters to an executor. */
struct traits {
    bool barriers, warp_operations, volatile_accesses, atomics, fences, prints, waits;
};

struct compilation {
    /* The request. */
    struct machine machine;
    struct abi_facts facts;
    enum choice choice;
    unsigned architecture;          /* the image's */
    uint32_t declared_shared_bytes; /* likewise */
    bool wants_probes, wants_counters, has_debugger;
    bool keeps_kernel_addresses; /* as a GPU launches children by them */
    GPtrArray *variables;        /* the names of the image's variables */
    GArray *parameter_offsets;   /* uint32_t */

    /* The work in progress. */
    LLVMModuleRef module;
    LLVMValueRef kernel;
    struct traits traits;
    bool is_debugged;      /* it was built with -G, and is kept fit for a debugger */
    bool runs_tasks;       /* it is BANG C */
    bool has_flushes;      /* of subnormal floats, which flushing.c has yet to settle */
    GHashTable *constants; /* the size of each __constant__ variable, by its name */
    uint64_t shared_bytes; /* where dynamic shared memory begins */
    struct vectoriser *vectoriser;
    struct sites *sites;       /* of the probes or the counters */
    struct promises *promises; /* that the source makes to a GPU's compiler */

    /* The outcome. */
    struct abi_kernel result;    /* its numbers only */
    GHashTable *pointer_offsets; /* constants: where it follows pointers within struct arguments */
    char *obstacle;              /* why it cannot be vectorised */
    char *error;                 /* why it cannot be compiled at all */
    GString *report;
    GHashTable *reported;
};

/* Both keep the first reason that they are given. `where` is an instruction, or NULL. */
void compilation_decline(struct compilation *c, LLVMValueRef where, const char *what);
void compilation_fail(struct compilation *c, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Adds a line about an instruction to the report, once for each source line. */
void compilation_remark(struct compilation *c, LLVMValueRef where, const char *what);

/* Runs a pipeline of LLVM's own passes. */
void compilation_optimise(struct compilation *c, const char *passes);

/* Runs every pass, or the one named. The second returns false if there is none of that name. */
void pipeline_run(struct compilation *c);
bool pipeline_run_one(struct compilation *c, const char *name);
void pipeline_log_time(const char *name, gint64 start);

/* The passes that both executors share, in order. Each file introduces its own. */
void resolve_indirect_calls(struct compilation *c);
void isolate_kernel(struct compilation *c);
void describe_variables(struct compilation *c);
void forbid_optimisation(struct compilation *c);
void prepare_launches(struct compilation *c);
void translate_assembly(struct compilation *c);
void add_probes(struct compilation *c);
void note_promises(struct compilation *c);
void add_counters(struct compilation *c);
void link_library(struct compilation *c);
void allow_unset_values(struct compilation *c);
void expand_builtins(struct compilation *c);
void saturate_conversions(struct compilation *c);
void inline_calls(struct compilation *c);
void settle_assembly(struct compilation *c);
void specialise_textures(struct compilation *c);
void reserve_tiles(struct compilation *c);
void fuse_multiply_adds(struct compilation *c);
void specialise(struct compilation *c);
void drop_duplicates(struct compilation *c);
void guard_strays(struct compilation *c);
void place_variables(struct compilation *c);
void guard_arithmetic(struct compilation *c);
void scope_atomics(struct compilation *c);
void add_yields(struct compilation *c);
void classify(struct compilation *c);

/* For a GPU's floats and address spaces: flushing.c, extremes.c, spaces.c, arithmetic.c and atomics.c. */
void note_constants(struct compilation *c);
void note_grid_constants(struct compilation *c);
void approximate_divisions(struct compilation *c);
void order_zeros(struct compilation *c);
void mark_flushes(struct compilation *c);
void answer_traced_spaces(struct compilation *c);
void answer_spaces(struct compilation *c);
void separate_shared_atomics(struct compilation *c);
void choose_float_mode(struct compilation *c);
void drop_flushes(struct compilation *c);
void expand_extremes(struct compilation *c);
void declare_float_mode(const struct compilation *c); /* to LLVM, before it optimises */
bool is_extreme(LLVMValueRef value);
LLVMValueRef flush_subnormal(LLVMBuilderRef builder, LLVMValueRef value);
bool may_be_shared_or_not(const struct compilation *c, LLVMValueRef pointer); /* until variables are placed */

/* For the fiber executor. */
void add_switch_points(struct compilation *c);
void lower_to_threads(struct compilation *c);

/* For BANG C. */
void recognise_tasks(struct compilation *c);
void declare_on_chip_variables(struct compilation *c);
void expand_task_variables(struct compilation *c);
void place_on_chip_variables(struct compilation *c);
void add_task_switch_points(struct compilation *c);
void vectorise_intrinsics(struct compilation *c);
bool function_is_bulk(LLVMValueRef function);

/* For both again. */
void lower_maths(struct compilation *c);
void flush_float_atomics(struct compilation *c);
void define_tile_products(struct compilation *c);
void avoid_errata(struct compilation *c);
void cut_long_blocks(struct compilation *c);
void export_sites(struct compilation *c);
void export_kernel(struct compilation *c);

/* What several passes share. */
#define SHARED_SECTION "heddle.shared"
#define VARIABLE_SECTION "heddle.variable"
#define STRUCT_ARGUMENT "heddle-struct" /* an attribute */
#define SPINS "heddle.spins"            /* metadata of a yield, from a loop that needs one at each turn */
#define SITES_SYMBOL "heddle.sites"
#define SLEEF_PREFIX "__heddle_sleef_"
void link_bitcode(struct compilation *c, const char *name); /* what the kernel needs of a library of ours */
void build_trap(LLVMBuilderRef builder);
void choose_inlined_calls(struct compilation *c);
void simplify_and_unroll(struct compilation *c);
void count_by_lane(LLVMBuilderRef builder, LLVMValueRef call, LLVMValueRef running);
bool is_maths_call(LLVMValueRef value);      /* one that lower_maths lowers, for scalars and vectors alike */
bool atomic_is_private(LLVMValueRef atomic); /* no other core can touch its address */
bool is_tile_product(LLVMValueRef value);
bool atomic_flushes(LLVMValueRef instruction);
LLVMValueRef add_flushing(LLVMBuilderRef builder, LLVMValueRef a, LLVMValueRef b);
bool is_block_memory(LLVMValueRef pointer); /* shared or local */

/* aliases.c. */
bool is_struct_argument(LLVMValueRef value); /* a parameter that points into the packed arguments */
bool reads_argument(LLVMValueRef value);     /* a load through one of those */
bool pointers_are_apart(const struct compilation *c, LLVMValueRef a, LLVMValueRef b);
bool kernel_may_synchronise(const struct compilation *c); /* with other blocks, or with the host */
/* Where a parameter, or a load from a struct parameter, has its value, if that is one fixed place. */
bool find_in_arguments(const struct compilation *c, LLVMValueRef value, unsigned *parameter,
                       uint32_t *offset);
/* Whether, while a block runs, each buffer that it touches is touched through its own parameter alone. If so,
 * the caller may rely on it. */
bool claim_arguments(struct compilation *c);

/* The value of a primitive that reads the launch, or the call of a service; NULL for any other primitive. */
LLVMValueRef lower_launch_primitive(LLVMBuilderRef builder, LLVMValueRef call, LLVMValueRef launch,
                                    LLVMValueRef *arguments);

/* Calls the runtime's function of that name, which has no result. */
void call_service(LLVMBuilderRef builder, enum primitive primitive, LLVMValueRef launch,
                  LLVMValueRef *arguments, unsigned count);

LLVMValueRef load_block_side(LLVMBuilderRef builder, LLVMValueRef launch, unsigned axis);

/* Loads the kernel's `count` own parameters from the launch. */
void unpack_arguments(struct compilation *c, LLVMBuilderRef builder, LLVMValueRef launch,
                      LLVMValueRef *arguments, unsigned count);

/* Adds an empty function that is `function` with more parameters, and takes over its name and line table. */
LLVMValueRef succeed_function(LLVMValueRef function, LLVMTypeRef *extra, unsigned extra_count);

#endif
