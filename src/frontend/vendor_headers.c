#include "frontend/vendor_headers.h"

#include "frontend/process.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { NOTICE_BYTES = 4096 };

struct screen {
    const struct job *job;
    char *folder; /* of the headers that stand in the way */
};

/* The folder is shared with the rest of the system, so a header is known by its notice of copyright. */
static bool is_nvidias(const char *path)
{
    char start[NOTICE_BYTES];
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    start[fread(start, 1, sizeof start - 1, file)] = '\0';
    fclose(file);
    return strcasestr(start, "NVIDIA Corp") != NULL;
}

static void write_refusal(struct screen *screen, const char *root, const char *name)
{
    if (!screen->folder)
        screen->folder = scratch_path("missing");
    g_autofree char *path = g_build_filename(screen->folder, name, NULL), *parent = g_path_get_dirname(path);
    g_autofree char *message =
        g_strdup_printf("Heddle does not have %s, and NVIDIA's in %s does not fit its headers", name, root);
    g_autofree char *text = g_strdup_printf("#error \"%s\"\n", g_strdelimit(message, "\"\\\n", '?'));
    if (g_mkdir_with_parents(parent, 0700) != 0 ||
        !g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL))
        fail("cannot write '%s': %s", path, g_strerror(errno));
}

static bool is_toolkit_part(const char *name)
{
    g_autofree char *first = g_strndup(name, strcspn(name, "/"));
    return g_strv_contains(LIST("cccl", "cooperative_groups", "crt", "cub", "cuda", "nv", "nvtx3", "thrust"),
                           first);
}

static void hide_within(struct screen *screen, const char *root, const char *part)
{
    g_autofree char *folder = g_build_filename(root, part, NULL);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *entry; listing && (entry = g_dir_read_name(listing));) {
        g_autofree char *name = g_build_filename(part, entry, NULL),
                        *path = g_build_filename(root, name, NULL);
        g_autofree char *ours = g_build_filename(screen->job->include_folder, name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
            if (is_toolkit_part(name))
                hide_within(screen, root, name);
        } else if (!g_file_test(ours, G_FILE_TEST_EXISTS) && (*part || is_nvidias(path))) {
            write_refusal(screen, root, name);
        }
    }
}

static void add_folders(Words *folders, const char *variable)
{
    g_auto(GStrv) list = g_strsplit(g_getenv(variable) ? g_getenv(variable) : "", ":", -1);
    words_add_list(folders, (const char *const *)list);
}

/* The folders of CPATH come before Heddle's own, so a toolkit among them moves to the end of the search. */
static void demote_cpath(struct job *job)
{
    g_autoptr(Words) all = words_new(), kept = words_new();
    add_folders(all, "CPATH");
    for (const char *const *folder = words_list(all); *folder; folder++)
        if (job_is_vendor_folder(*folder))
            words_add(job->includes, "-idirafter", *folder);
        else
            words_add(kept, *folder);
    g_autofree char *rest = g_strjoinv(":", (char **)words_list(kept));
    if (kept->len < all->len)
        g_setenv("CPATH", rest, true);
}

void vendor_headers_hide(struct job *job)
{
    if (job->freestanding) { /* no folder is searched but those that the options name */
        for (const char *const *name = LIST("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"); *name; name++)
            g_unsetenv(*name);
        return;
    }
    g_autoptr(Words) folders = words_new();
    words_add(folders, "/usr/include", "/usr/local/include");
    for (const char *const *name = LIST("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"); *name; name++)
        add_folders(folders, *name);
    struct screen screen = {.job = job};
    for (const char *const *folder = words_list(folders); *folder; folder++)
        if (job_is_vendor_folder(*folder))
            hide_within(&screen, *folder, "");
    if (screen.folder)
        words_add(job->includes, "-isystem", screen.folder);
    job->screen_folder = screen.folder;
    demote_cpath(job);
}
