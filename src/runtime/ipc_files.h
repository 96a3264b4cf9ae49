/* Files in memory that the user's other processes can open, through /proc. The system keeps other users out,
 * and as such a file has no name anywhere else, it goes with the last process that has it. */
#ifndef HEDDLE_IPC_FILES_H
#define HEDDLE_IPC_FILES_H

#include "runtime/status.h"

#include <stddef.h>
#include <stdint.h>

/* It means the same in any process. */
struct ipc_file {
    int process, descriptor;
    uint64_t token; /* random, and never 0: numbers of processes and descriptors recur */
};

/* It is all zeros, and its size cannot change. */
enum status ipc_file_create(struct ipc_file *file, size_t bytes);
/* Gives a descriptor, for the caller to close, if the file still exists and has the range. */
enum status ipc_file_open(int *descriptor, struct ipc_file file, size_t offset, size_t bytes);
/* For a descriptor that came by other means. The token is 0 unless it is of such a file. */
uint64_t ipc_file_token(int descriptor);

#endif
