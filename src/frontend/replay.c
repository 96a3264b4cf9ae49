#include "frontend/replay.h"

#include "frontend/process.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#define REPLAY_FLAG "--heddle-job"

bool replay_is_wanted(const struct job *job, char **argv)
{
    const char *const *words = (const char *const *)argv;
    return job->dry_run && job_is(job, IMAGE_CUDA) &&
           (g_strv_contains(words, "--keep") || g_strv_contains(words, "-keep"));
}

void replay_describe(const struct job *job, char **argv)
{
    g_autofree char *tool = process_home("cuda/bin/nvlink"), *folder = g_get_current_dir();
    g_autoptr(Words) step = words_new();
    words_add(step, tool, REPLAY_FLAG, folder);
    words_add_list(step, (const char *const *)argv + 1);
    fprintf(stderr, "#$ PATH=%s\n", process_search_path());
    process_run(job, step);
}

struct job *replay_parse(char **argv)
{
    if (g_strcmp0(argv[1], REPLAY_FLAG) != 0 || !argv[2])
        return NULL;
    g_set_prgname("nvcc");
    if (chdir(argv[2]) != 0)
        fail("cannot enter '%s': %s", argv[2], g_strerror(errno));
    struct job *job = job_parse(argv + 2);
    job->dry_run = false;
    return job;
}
