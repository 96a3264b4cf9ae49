#include "common/shared_file.h"

#include "common/log.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void *shared_file_create(const char *folder, size_t bytes)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%010d-XXXXXX", folder, getpid());
    int file = mkostemp(path, O_CLOEXEC);
    void *mapped = file >= 0 && ftruncate(file, (off_t)bytes) == 0
                       ? mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                       : MAP_FAILED;
    if (mapped == MAP_FAILED)
        log_always("cannot write results to %s: %s", folder, strerror(errno));
    if (file >= 0)
        close(file);
    return mapped == MAP_FAILED ? NULL : mapped;
}
