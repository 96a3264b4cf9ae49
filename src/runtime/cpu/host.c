#include "runtime/cpu/host.h"

#include "runtime/support.h"

#include <limits.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

struct host host = {.model = "unknown processor", .clock_khz = 1000000, .cache_bytes = 8 * MIB};

/* Calls `visit` with each "key: value" line, up to the first empty line. */
static void read_fields(const char *path, void (*visit)(const char *key, const char *value))
{
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    AUTO_FREE char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, file) > 1) {
        line[strcspn(line, "\n")] = '\0';
        char *colon = strchr(line, ':');
        if (!colon)
            continue;
        line[strcspn(line, "\t:")] = '\0';
        visit(line, colon + 1 + strspn(colon + 1, " "));
    }
    fclose(file);
}

static void visit_processor(const char *key, const char *value)
{
    static const char *const identifying[] = {"model name", "cpu family", "model",
                                              "flags",      "Features",   "CPU part"};
    for (size_t i = 0; i < COUNT_OF(identifying); i++)
        if (strcmp(key, identifying[i]) == 0)
            host.features = XXH3_64bits_withSeed(value, strlen(value), host.features);
    if (strcmp(key, "model name") == 0)
        snprintf(host.model, sizeof host.model, "%s", value);
    if (strcmp(key, "cpu MHz") == 0 && strtoul(value, NULL, 10) > 0)
        host.clock_khz = strtoul(value, NULL, 10) * 1000;
}

static void visit_memory(const char *key, const char *value)
{
    if (strcmp(key, "MemAvailable") == 0)
        host.free_bytes = strtoull(value, NULL, 10) * KIB;
}

/* Returns the number at `position` in a file's first line, or 0 if there is none, as where it says "max". */
static uint64_t read_number(const char *folder, const char *name, int position)
{
    char path[PATH_MAX + NAME_MAX], line[64] = "";
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    char *text = fgets(line, sizeof line, file);
    fclose(file);
    long long number = 0;
    for (int i = 0; text && i <= position; i++)
        number = strtoll(text, &text, 10);
    return MAX(number, 0);
}

static void limit_cores(uint64_t quota, uint64_t period)
{
    if (quota && period)
        host.cores = MIN(host.cores, howmany(quota, period));
}

static void limit_memory(uint64_t bytes)
{
    if (bytes)
        host.memory_bytes = MIN(host.memory_bytes, bytes);
}

/* The line of a version 2 group is "0::/path". The limits of all its ancestors bind too. */
static void visit_group(const char *key, const char *value)
{
    static const char root[] = "/sys/fs/cgroup";
    if (strcmp(key, "0") != 0 || *value != ':')
        return;
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s%s", root, value + 1);
    for (; strlen(folder) >= strlen(root); *strrchr(folder, '/') = '\0') {
        limit_cores(read_number(folder, "cpu.max", 0), read_number(folder, "cpu.max", 1));
        limit_memory(read_number(folder, "memory.max", 0));
    }
}

static void apply_container_limits(void)
{
    read_fields("/proc/self/cgroup", visit_group);
    limit_cores(read_number("/sys/fs/cgroup/cpu", "cpu.cfs_quota_us", 0),
                read_number("/sys/fs/cgroup/cpu", "cpu.cfs_period_us", 0));
    limit_memory(read_number("/sys/fs/cgroup/memory", "memory.limit_in_bytes", 0));
}

static unsigned cores_allowed_to(pid_t process)
{
    cpu_set_t allowed;
    bool known = sched_getaffinity(process, sizeof allowed, &allowed) == 0;
    return known ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
}

/* How many ranks of an MPI job are on this machine, as Open MPI, MPICH, MVAPICH or Slurm says. */
static unsigned count_local_ranks(void)
{
    static const char *const variables[] = {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS",
                                            "MV2_COMM_WORLD_LOCAL_SIZE", "SLURM_STEP_TASKS_PER_NODE"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *value = getenv(variables[i]);
        long ranks = value ? strtol(value, NULL, 10) : 0;
        if (ranks > 0)
            return MIN(ranks, INT_MAX);
    }
    return 1;
}

static void visit_group_leader(const char *key, const char *value)
{
    if (strcmp(key, "PPid") == 0)
        host.cores = MAX(host.cores, cores_allowed_to((pid_t)strtol(value, NULL, 10)));
}

/* Ranks divide the cores of their launcher, which may or may not have bound each to its own. It gives a rank
 * a process group, so it is the parent of that group's leader even if a script stands between. */
static void survey_cores(void)
{
    unsigned own = cores_allowed_to(0), ranks = count_local_ranks();
    host.cores = own;
    if (ranks > 1) {
        char path[64];
        snprintf(path, sizeof path, "/proc/%d/status", getpgrp());
        read_fields(path, visit_group_leader);
    }
    apply_container_limits();
    host.cores = MIN(own, MAX(host.cores / ranks, 1));
}

void host_survey(void)
{
    host.page_bytes = sysconf(_SC_PAGESIZE);
    host.free_bytes = host.memory_bytes = sysconf(_SC_PHYS_PAGES) * host.page_bytes;
    read_fields("/proc/cpuinfo", visit_processor);
    read_fields("/proc/meminfo", visit_memory);
    survey_cores();
    host.free_bytes = MIN(host.free_bytes, host.memory_bytes);

    static const char caches[] = "/sys/devices/system/cpu/cpu0/cache";
    uint64_t kibibytes = read_number(caches, "index3/size", 0);
    if (!kibibytes)
        kibibytes = read_number(caches, "index2/size", 0);
    if (kibibytes)
        host.cache_bytes = kibibytes * KIB;
}

static atomic_bool is_traced;

static void visit_status(const char *key, const char *value)
{
    if (strcmp(key, "TracerPid") == 0)
        is_traced = strtol(value, NULL, 10) != 0;
}

bool host_is_traced(void)
{
    read_fields("/proc/self/status", visit_status);
    return is_traced;
}
