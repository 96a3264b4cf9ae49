/* Finds the installation and the cache. It uses libc alone, because it runs inside users' programs. */
#include "common/home.h"

#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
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

char *home_tool(const char *name)
{
    char *path = home ? format_path("%s/tools/%s", home, name) : NULL;
    if (path && access(path, F_OK) == 0)
        return path;
    free(path);
    return strdup(name);
}

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* A group with the user's own number is taken for the private one that most systems give each user. */
static bool others_can_write(const struct stat *status)
{
    bool has_private_group = status->st_gid == getegid() && getegid() == geteuid();
    return status->st_mode & (has_private_group ? S_IWOTH : S_IWOTH | S_IWGRP);
}

/* Whether nobody else can replace what we put in this folder, or any folder on the way to it. The owner of
 * the root is the administrator, whatever number a container gives them. */
static bool is_safe(char *path)
{
    struct stat root, status;
    bool safe = stat("/", &root) == 0;
    for (char *end = path; safe && *end;) {
        end = strchrnul(end + 1, '/');
        char separator = *end;
        *end = '\0';
        safe = lstat(path, &status) == 0 &&
               (status.st_uid == geteuid() || status.st_uid == 0 || status.st_uid == root.st_uid) &&
               (!others_can_write(&status) || status.st_mode & S_ISVTX);
        *end = separator;
    }
    return safe;
}

static char *refuse(char *path, int error)
{
    free(path);
    errno = error;
    return NULL;
}

/* Returns its real path. It creates what is missing, but only in safe places. */
static char *make_safe_folder(const char *path)
{
    char *real = realpath(path, NULL);
    if (!real && errno == ENOENT && strcmp(path, ".") != 0) {
        char *copy = strdup(path), *parent = copy ? make_safe_folder(dirname(copy)) : NULL;
        if (parent && (mkdir(path, S_IRWXU) == 0 || errno == EEXIST))
            real = realpath(path, NULL);
        free(parent);
        free(copy);
    }
    return real && !is_safe(real) ? refuse(real, EPERM) : real;
}

/* The cache holds code that we load, so it must be ours alone. */
static char *folder_under(const char *base, const char *middle, const char *name)
{
    char *path = format_path("%s%s/%s", base, middle, name), *real = path ? make_safe_folder(path) : NULL;
    free(path);
    struct stat status;
    if (!real || stat(real, &status) != 0 || access(real, W_OK | X_OK) != 0)
        return refuse(real, errno);
    return status.st_uid != geteuid() || others_can_write(&status) ? refuse(real, EPERM) : real;
}

static char *temporary_folder(const char *name)
{
    const char *temporary = variable("TMPDIR");
    char middle[32];
    snprintf(middle, sizeof middle, "/heddle-%u", (unsigned)geteuid());
    return folder_under(temporary ? temporary : "/tmp", middle, name);
}

char *home_cache_folder(const char *name)
{
    const char *chosen = variable("HEDDLE_CACHE");
    if (chosen)
        return folder_under(chosen, "", name);

    const char *caches = variable("XDG_CACHE_HOME");
    const char *user = variable("HOME");
    char *folder = NULL;
    if (caches && *caches == '/')
        folder = folder_under(caches, "/heddle", name);
    else if (user)
        folder = folder_under(user, "/.cache/heddle", name);
    return folder ? folder : temporary_folder(name);
}
