#include "frontend/base/scratch.h"

#include "frontend/base/messages.h"

#include <ftw.h>
#include <stdio.h>

static char *scratch_folder;

char *scratch_path(const char *name)
{
    static unsigned count;
    g_autoptr(GError) error = NULL;
    if (!scratch_folder)
        scratch_folder = g_dir_make_tmp("heddle-XXXXXX", &error);
    if (!scratch_folder)
        fail("%s; set TMPDIR to a folder that can be written", error->message);
    return g_strdup_printf("%s/%u-%s", scratch_folder, count++, name);
}

char *scratch_write(const char *name, const char *text, gssize length)
{
    char *path = scratch_path(name);
    g_autoptr(GError) error = NULL;
    if (!g_file_set_contents_full(path, text, length, G_FILE_SET_CONTENTS_NONE, 0600, &error))
        fail("%s", error->message);
    return path;
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED, int kind G_GNUC_UNUSED,
                        struct FTW *place G_GNUC_UNUSED)
{
    return remove(path);
}

void scratch_remove(void)
{
    if (scratch_folder)
        nftw(scratch_folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}
