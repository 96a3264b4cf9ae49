/* Finds the installation and the cache. It uses libc alone, because it runs inside users' programs. */
#include "common/home.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char *home;

__attribute__((format(printf, 1, 2))) static char *format_path(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *path = NULL;
    int length = vasprintf(&path, format, arguments);
    va_end(arguments);
    return length < 0 ? NULL : path;
}

/* Runs at load time: the loader may know a library by a relative path, which a later chdir would spoil. */
__attribute__((constructor(101))) static void find_home(void)
{
    Dl_info symbol;
    struct link_map *object = NULL;
    if (!dladdr1((const void *)&home, &symbol, (void **)&object, RTLD_DL_LINKMAP))
        return;
    char *folder = realpath(*object->l_name ? object->l_name : "/proc/self/exe", NULL);
    if (!folder)
        return;
    *strrchr(folder, '/') = '\0';
    char *last = strrchr(folder, '/');
    if (last && strcmp(last, "/bin") == 0) {
        *last = '\0';
        home = format_path("%s/lib/heddle", folder);
        free(folder);
    } else {
        home = folder;
    }
}

char *home_path(const char *name)
{
    if (!home) {
        errno = ENOENT;
        return NULL;
    }
    return format_path("%s%s%s", home, *name ? "/" : "", name);
}

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* Creates `path` and its parents. The last mkdir and the access check speak for all of them. */
static bool make_writable_folder(char *path)
{
    if (access(path, W_OK | X_OK) == 0)
        return true;
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    return (mkdir(path, 0700) == 0 || errno == EEXIST) && access(path, W_OK | X_OK) == 0;
}

static char *folder_under(const char *base, const char *middle, const char *name)
{
    char *path = format_path("%s/%s/%s", base, middle, name);
    char *resolved = path && make_writable_folder(path) ? realpath(path, NULL) : NULL;
    free(path);
    return resolved;
}

/* The cache holds code that we load, so a folder in a shared place must be ours alone. */
static char *temporary_folder(const char *name)
{
    const char *temporary = variable("TMPDIR");
    char *base = format_path("%s/heddle-%u", temporary ? temporary : "/tmp", (unsigned)geteuid());
    char *folder = NULL;
    struct stat status;
    if (base && make_writable_folder(base) && lstat(base, &status) == 0) {
        if (S_ISDIR(status.st_mode) && status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH)))
            folder = folder_under(base, ".", name);
        else
            errno = EACCES;
    }
    free(base);
    return folder;
}

char *home_cache_folder(const char *name)
{
    const char *chosen = variable("HEDDLE_CACHE");
    if (chosen)
        return folder_under(chosen, ".", name);

    const char *caches = variable("XDG_CACHE_HOME");
    const char *user = variable("HOME");
    char *folder = NULL;
    if (caches && *caches == '/')
        folder = folder_under(caches, "heddle", name);
    else if (user)
        folder = folder_under(user, ".cache/heddle", name);
    return folder ? folder : temporary_folder(name);
}
