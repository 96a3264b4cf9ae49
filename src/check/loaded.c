#include "check/loaded.h"

#include <link.h>
#include <sys/param.h>

struct search {
    struct loaded_file *file;
    const void *address;
};

static int try_file(struct dl_phdr_info *info, size_t size, void *data)
{
    (void)size;
    struct search *search = data;
    struct loaded_file file = {*info->dlpi_name ? info->dlpi_name : "/proc/self/exe", info->dlpi_addr,
                               UINTPTR_MAX, 0};
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum; segment++)
        if (segment->p_type == PT_LOAD) {
            file.start = MIN(file.start, file.bias + segment->p_vaddr);
            file.end = MAX(file.end, file.bias + segment->p_vaddr + segment->p_memsz);
        }
    *search->file = file;
    return loaded_file_holds(&file, search->address);
}

/* _dl_find_object does this, but only from glibc 2.35, and the conda package is built for 2.34. */
bool loaded_file_find(struct loaded_file *file, const void *address)
{
    return dl_iterate_phdr(try_file, &(struct search){file, address});
}
