// Reads MNIST's format, IDX, plain or compressed: two zeros, a type, a count of sizes, the sizes, and the
// data.
#pragma once

#include "common.h"

#include <cstring>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

struct Idx {
    std::string path;
    std::vector<size_t> sizes;
    std::vector<unsigned char> data;

    [[noreturn]] void refuse(const std::string &why) const
    {
        fail((path + " " + why).c_str());
    }
};

// gzip passes on what is not compressed. `child` is for waitpid.
inline FILE *open_through_gzip(const Idx &file, pid_t *child)
{
    FILE *source = fopen(file.path.c_str(), "rb");
    if (!source)
        file.refuse(std::string("cannot be read: ") + strerror(errno));
    int ends[2];
    if (pipe(ends) != 0)
        fail(strerror(errno));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(source), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addclose(&actions, ends[0]);
    const char *words[] = {"gzip", "-dcf", nullptr};
    if (posix_spawnp(child, *words, &actions, nullptr, const_cast<char **>(words), environ) != 0)
        fail("cannot run gzip; install it");
    posix_spawn_file_actions_destroy(&actions);
    fclose(source);
    close(ends[1]);
    return fdopen(ends[0], "rb");
}

inline Idx read_idx(const std::string &path, int dimensions)
{
    const size_t most_bytes = 1 << 30;
    Idx file{access(path.c_str(), F_OK) == 0 ? path : path + ".gz", {}, {}};
    if (access(file.path.c_str(), F_OK) != 0)
        fail((path + " is missing, with or without .gz; Debian's package dataset-fashion-mnist has the data")
                 .c_str());
    pid_t gzip;
    FILE *stream = open_through_gzip(file, &gzip);
    auto read_word = [&]() -> size_t {
        unsigned char bytes[4];
        if (fread(bytes, sizeof bytes, 1, stream) != 1)
            file.refuse("ends within its header");
        return size_t(bytes[0]) << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];
    };

    if (read_word() != 0x800u + dimensions)
        file.refuse(dimensions == 1 ? "is not an IDX file of labels" : "is not an IDX file of images");
    size_t bytes = 1;
    for (int i = 0; i < dimensions; i++) {
        file.sizes.push_back(read_word());
        bytes *= file.sizes.back();
        if (bytes == 0 || bytes > most_bytes)
            file.refuse(bytes ? "claims more than 1 GiB of data" : "holds nothing");
    }
    file.data.resize(bytes);
    size_t found = fread(file.data.data(), 1, bytes, stream);
    if (found < bytes)
        file.refuse("is cut short: it has " + std::to_string(found) + " of " + std::to_string(bytes) +
                    " bytes");
    if (fgetc(stream) != EOF)
        file.refuse("is longer than its header says");
    fclose(stream);
    int status = 0;
    if (waitpid(gzip, &status, 0) != gzip || status != 0)
        file.refuse("is damaged");
    return file;
}
