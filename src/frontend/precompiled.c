#include "frontend/precompiled.h"

#include "common/cached.h"
#include "common/home.h"
#include "frontend/commands.h"
#include "frontend/process.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#define FOLDER_BYTES (UINT64_C(2) << 30) /* the prelude takes a few megabytes, and PyTorch's headers 200 */

static time_t modified(const char *path)
{
    GStatBuf status;
    return g_stat(path, &status) == 0 ? status.st_mtime : 0;
}

/* The build touches the prelude whenever any header of the SDK changes. */
char *precompiled_key(const Words *command)
{
    g_autofree char *prelude = command_prelude_path();
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    for (const char *const *word = words_list(command); *word; word++)
        g_checksum_update(sum, (const guchar *)*word, (gssize)strlen(*word) + 1);
    time_t times[] = {modified(process_clang()), modified(prelude)};
    g_checksum_update(sum, (const guchar *)times, sizeof times);
    return g_strndup(g_checksum_get_string(sum), CACHED_KEY_DIGITS);
}

/* Flags from -Xcompiler may name files, which the key does not cover; and -v must show the prelude's folders.
 */
bool precompiled_is_possible(const struct job *job)
{
    return !job->dry_run && job->goal != GOAL_PREPROCESSED && job->goal != GOAL_DEPENDENCIES &&
           !job_has_host_flag(job, "-i") && !job_has_host_flag(job, "-v");
}

struct precompiled precompiled_start(const struct job *job, const Words *command)
{
    struct precompiled header = {0};
    g_autofree char *folder = precompiled_is_possible(job) ? home_cache_folder("headers") : NULL;
    if (!folder)
        return header;
    g_autofree char *prelude = command_prelude_path();
    g_autofree char *key = precompiled_key(command);
    header.path = g_strdup_printf("%s/%s.pch", folder, key);
    if (cached_is_sound(header.path))
        return header;

    header.partial = scratch_path("prelude.pch");
    g_autoptr(Words) making = words_new();
    words_append(making, command);
    words_add(making, "-S", "-Xclang", "-emit-pch", "-x", "cuda", prelude, "-o", header.partial);
    header.process = process_start(job, making, "/dev/null", -1);
    return header;
}

/* Clang reads on past the last block, and fails over one in some hundreds of the checksums that the cache
 * adds. A word of zeros stops it first. */
bool precompiled_keep(const char *made, const char *path)
{
    int file = open(made, O_RDWR | O_CLOEXEC);
    if (file < 0)
        return false;
    bool kept = ftruncate(file, lseek(file, 0, SEEK_END) + 4) == 0 && lseek(file, 0, SEEK_SET) == 0 &&
                cached_keep(file, path, FOLDER_BYTES);
    close(file);
    return kept;
}

void precompiled_finish(struct precompiled *header, Words *command)
{
    /* If that failed, the pass itself will meet the same fault and report it. */
    if (header->partial &&
        !(process_wait(header->process) && precompiled_keep(header->partial, header->path)))
        g_clear_pointer(&header->path, g_free);
    g_clear_pointer(&header->partial, g_free);

    g_autofree char *prelude = command_prelude_path();
    if (header->path)
        words_add(command, "-Xclang", "-include-pch", "-Xclang", header->path, "-Xclang",
                  "-fmodules-validate-system-headers");
    else
        words_add(command, "-include", prelude);
}

void precompiled_discard(const struct precompiled *header)
{
    if (header->path)
        g_unlink(header->path);
}
