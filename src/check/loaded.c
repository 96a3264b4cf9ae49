#include "check/loaded.h"

#include "check/findings.h"
#include "runtime/support.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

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

/* A file whose imports are yet to be redirected. */
struct importer {
    struct importer *next;
    uintptr_t bias, sealed, sealed_end; /* the pages that the loader made read-only after relocation */
    char name[];
};

struct scan {
    size_t files, unloads; /* as of the last one; while nothing is unloaded, new files come last */
    size_t counted;
    struct importer *new_files;
};

static int count_file(struct dl_phdr_info *info, size_t size, void *data)
{
    (void)size;
    struct scan *scan = data;
    if (scan->unloads != info->dlpi_subs)
        *scan = (struct scan){.unloads = info->dlpi_subs};
    if (scan->counted++ < scan->files)
        return false;
    struct importer *file = or_give_up(malloc(sizeof *file + strlen(info->dlpi_name) + 1));
    *file = (struct importer){.next = scan->new_files, .bias = info->dlpi_addr};
    memcpy(file->name, info->dlpi_name, strlen(info->dlpi_name) + 1);
    uintptr_t page_mask = -(uintptr_t)sysconf(_SC_PAGESIZE);
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum; segment++)
        if (segment->p_type == PT_GNU_RELRO) {
            file->sealed = (file->bias + segment->p_vaddr) & page_mask;
            file->sealed_end = (file->bias + segment->p_vaddr + segment->p_memsz) & page_mask;
        }
    scan->new_files = file;
    return false;
}

static uintptr_t dynamic_value(const struct link_map *map, ElfW(Sxword) tag)
{
    const ElfW(Dyn) *entry = map->l_ld;
    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

/* The loader relocates these addresses, unless their section is read-only. */
static const void *dynamic_table(const struct link_map *map, ElfW(Sxword) tag)
{
    uintptr_t address = dynamic_value(map, tag);
    return (const void *)(address < map->l_addr ? address + map->l_addr : address);
}

static void rewrite_slot(const struct importer *file, void **slot, void *value)
{
    bool is_sealed = (uintptr_t)slot >= file->sealed && (uintptr_t)slot < file->sealed_end;
    if (is_sealed && mprotect((void *)file->sealed, file->sealed_end - file->sealed, PROT_READ | PROT_WRITE))
        return;
    *slot = value;
    if (is_sealed)
        mprotect((void *)file->sealed, file->sealed_end - file->sealed, PROT_READ);
}

/* A slot of the PLT may not be bound yet; any other may be a variable, which the program has changed. An
 * import that has a value is the function's address for the whole process, the original's included. */
static void redirect(const struct importer *file, const struct link_map *map, bool in_plt,
                     const struct detour *detours, size_t count)
{
    const ElfW(Sym) *symbols = dynamic_table(map, DT_SYMTAB);
    const char *names = dynamic_table(map, DT_STRTAB);
    const ElfW(Rela) *relocations = dynamic_table(map, in_plt ? DT_JMPREL : DT_RELA);
    for (size_t i = 0; i < dynamic_value(map, in_plt ? DT_PLTRELSZ : DT_RELASZ) / sizeof *relocations; i++) {
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
        void **slot = (void **)(map->l_addr + relocations[i].r_offset);
        if (symbol == symbols || symbol->st_shndx != SHN_UNDEF || symbol->st_value)
            continue;
        for (const struct detour *detour = detours; detour < detours + count; detour++)
            if (strcmp(detour->name, names + symbol->st_name) == 0 && *detour->original &&
                (in_plt || *slot == *detour->original))
                rewrite_slot(file, slot, detour->replacement);
    }
}

static struct importer *find_new_files(const struct detour *detours, size_t count)
{
    static struct scan scan;
    for (size_t i = 0; scan.files == 0 && i < count; i++)
        *detours[i].original = dlsym(RTLD_DEFAULT, detours[i].name);
    scan.counted = 0;
    scan.new_files = NULL;
    dl_iterate_phdr(count_file, &scan);
    scan.files = scan.counted;
    return scan.new_files;
}

/* Opening a file waits for a thread that is still loading it. That thread may come here from a constructor,
 * so nobody waits for a turn: the next call catches up. */
void loaded_files_redirect(const struct detour *detours, size_t count)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (pthread_mutex_trylock(&lock))
        return;
    for (struct importer *file = find_new_files(detours, count), *next; file; file = next) {
        void *handle = dlopen(*file->name ? file->name : NULL, RTLD_LAZY | RTLD_NOLOAD);
        struct link_map *map;
        if (handle && !dlinfo(handle, RTLD_DI_LINKMAP, (void *)&map) && map->l_addr == file->bias &&
            map->l_ld != _DYNAMIC) {
            redirect(file, map, true, detours, count);
            redirect(file, map, false, detours, count);
        }
        if (handle)
            dlclose(handle);
        next = file->next;
        free(file);
    }
    pthread_mutex_unlock(&lock);
}
