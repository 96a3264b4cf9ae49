/* What a command line asks for, in no vendor's terms. A job lasts as long as the process, and so do its
 * strings. */
#ifndef HEDDLE_FRONTEND_JOB_H
#define HEDDLE_FRONTEND_JOB_H

#include "common/image.h"
#include "frontend/base/words.h"

/* Of several goals on one command line, the one that is listed last here wins. */
enum goal {
    GOAL_PROGRAM, /* or a shared library */
    GOAL_ARCHIVE,
    GOAL_DEVICE_LINK,
    GOAL_OBJECT,
    GOAL_ASSEMBLY,
    GOAL_IMAGE,
    GOAL_PTX,
    GOAL_SYNTAX,
    GOAL_PREPROCESSED,
    GOAL_DEPENDENCIES,
    GOAL_QUERY, /* a question for the host's compiler, such as -dumpmachine */
    GOAL_ARCHITECTURES,
    GOAL_VERSION,
    GOAL_HELP,
};

enum input_kind {
    INPUT_FILE,          /* until job_check_inputs finds out which kind */
    INPUT_DEVICE_SOURCE, /* may hold kernels */
    INPUT_HOST_SOURCE,
    INPUT_OBJECT,
    INPUT_LINKER_WORD, /* a library or a flag, whose place among the others matters */
};

struct input {
    enum input_kind kind;
    const char *text;
    const char *language; /* of a host source, as -x names it */
};

/* What differs between the vendors' commands and is plain data. */
struct vendor {
    enum image_dialect dialect;
    const char *dialect_name; /* as heddle-compile knows it */
    const char *folder;       /* of its SDK, within the installation */
    const char *libraries;    /* within that */
    const char *runtime;      /* the flag that links it */
    const char *suffix;       /* of its sources */
    const char *language;     /* as -x names it */
    int default_architecture;
};

/* What a flag such as -ftz says. Unless it is given, --use_fast_math decides, wherever that stands. */
enum answer { ANSWER_UNSAID, ANSWER_FALSE, ANSWER_TRUE };

struct architecture {
    int number;  /* 90 for sm_90a */
    char suffix; /* a for one card's own features, f for a family's, or 0 */
    bool yields; /* to a later -arch, as those of -gencode do not */
};

struct job {
    const struct vendor *vendor;
    const char *include_folder, *library_folder; /* the SDK's */

    enum goal goal;
    const char *output;
    const char *output_folder;
    const char *image_suffix; /* for GOAL_IMAGE */
    GArray *inputs;           /* struct input */

    Words *macros;       /* -D and -U, each with its value joined */
    Words *includes;     /* where headers are found, and which are forced in */
    Words *host_flags;   /* for the host's compiler; the device pass takes those that shape the language */
    Words *device_flags; /* for the device pass alone */
    Words *gcc_flags;    /* those of the host's that clang turned out not to know */
    Words *library_folders;
    Words *run_arguments;
    const char *standard;
    const char *source_name;   /* for NVRTC: the image records this, and no folder that the build used */
    const char *screen_folder; /* the last of `includes`, if there is one: see vendor_headers.h */
    const char *host_compiler;
    const char *architecture_prefix;        /* for GOAL_ARCHITECTURES */
    GArray *architectures;                  /* struct architecture */
    const struct image_target *alternative; /* in a copy of the job that compiles a further one */
    const char *load_cache;                 /* ptxas's -dlcm: the caches that a plain load may use, or NULL */
    int max_registers;                      /* for each thread on a GPU, or 0 */

    enum answer flushes, precise_division, precise_root;

    const char *dependency_mode; /* -M, -MM, -MD or -MMD */
    const char *dependency_file;
    Words *dependency_flags; /* -MT, -MQ, -MP and -MG */

    bool relocatable, fast_math, shared, no_runtime, no_device_link, run, plain_names;
    bool extended_lambda, relaxed_constexpr, device_debug, line_info, verbose, dry_run;
    bool links_device_code; /* which with -cubin or -fatbin gives the bare image */
    bool per_thread_stream;
    bool freestanding;   /* for NVRTC: none of the host's headers is included, or can be */
    bool is_extension;   /* of PyTorch: see extensions.h */
    bool wants_preamble; /* for NVRTC: see preamble.h */
};

/* options.c. Exits with a message if the command line is wrong. */
struct job *job_parse(char **argv);
void job_print_options(const struct job *job);

/* job.c */
struct job *job_new(const char *command);
void job_check_inputs(struct job *job);
bool job_is(const struct job *job, enum image_dialect dialect);
bool job_is_vendor_folder(const char *path); /* whether it holds the headers of NVIDIA's toolkit */
bool job_has_host_flag(const struct job *job, const char *prefix);

/* The architecture that the job's code is compiled for, as its vendor numbers it: that of `alternative`, or
 * else the one that the CPU runs. */
int job_architecture(const struct job *job);
char job_architecture_suffix(const struct job *job);

/* All of NVIDIA's that it names, in rising order and each once: struct image_target. */
GArray *job_targets(const struct job *job);

/* The output that was named, or else the name of `source` with `suffix` in place of its own. */
char *job_output(const struct job *job, const char *source, const char *suffix);

#define EACH_INPUT(item, job)                                                                               \
    for (struct input *item = (struct input *)(job)->inputs->data, *item##_end = item + (job)->inputs->len; \
         item != item##_end; item++)

#endif
