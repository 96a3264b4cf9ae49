#include "api/driver/files.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct bytes file_read_open(int file)
{
    struct stat about;
    char *start = fstat(file, &about) == 0 && S_ISREG(about.st_mode) ? calloc(about.st_size + 1, 1) : NULL;
    ssize_t count = start ? pread(file, start, about.st_size, 0) : -1;
    if (count >= 0)
        return (struct bytes){start, count};
    free(start);
    return (struct bytes){0};
}

struct bytes file_read(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return (struct bytes){0};
    struct bytes bytes = file_read_open(file);
    close(file);
    return bytes;
}
