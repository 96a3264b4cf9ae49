/* How a watched process hands its results to the tool that started it. */
#ifndef HEDDLE_SHARED_FILE_H
#define HEDDLE_SHARED_FILE_H

#include <stddef.h>

/* Maps a new file of zeros in `folder`, whose name begins with the process's number. If it cannot, it says
 * why and returns NULL. */
void *shared_file_create(const char *folder, size_t bytes);

#endif
