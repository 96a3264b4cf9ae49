#include "common/bundle.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct header {
    uint64_t size;
    uint32_t name_size, is_library;
};

bool bundle_add(struct bundle *bundle, struct bundle_file file)
{
    struct header header = {file.size, strlen(file.name) + 1, file.is_library};
    size_t size = bundle->size + sizeof header + header.name_size + file.size;
    char *bytes = size > file.size ? realloc(bundle->bytes, size) : NULL;
    if (!bytes)
        return false;
    char *name = mempcpy(bytes + bundle->size, &header, sizeof header);
    memcpy(mempcpy(name, file.name, header.name_size), file.bytes, file.size);
    *bundle = (struct bundle){bytes, size};
    return true;
}

bool bundle_next(struct bundle *rest, struct bundle_file *file)
{
    struct header header;
    if (rest->size < sizeof header)
        return false;
    memcpy(&header, rest->bytes, sizeof header);
    char *name = rest->bytes + sizeof header;
    size_t left = rest->size - sizeof header;
    if (header.name_size == 0 || header.name_size > left || header.size > left - header.name_size ||
        name[header.name_size - 1] != '\0')
        return false;
    *file = (struct bundle_file){name, name + header.name_size, header.size, header.is_library};
    *rest = (struct bundle){name + header.name_size + header.size, left - header.name_size - header.size};
    return true;
}
