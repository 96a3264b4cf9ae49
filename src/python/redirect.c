/* What the glue cannot do in Python. Some extensions hold a copy of NVIDIA's runtime, or the host's side of
 * kernels that NVIDIA's compiler built, and call them directly, where no other library can come between. The
 * extension's symbol table still tells where each function begins, so a jump to Heddle's goes there, in this
 * process's memory alone. Nothing of the function is read. */
#include "common/home.h"
#include "common/processor.h"

#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

struct redirection {
    const struct link_map *module, *library;
    void *handle;
    const char *prefix;
};

static int write_jump(unsigned char *code, const void *target)
{
    size_t lead = (uintptr_t)code % sysconf(_SC_PAGESIZE), length = lead + PROCESSOR_JUMP_BYTES;
    if (mprotect(code - lead, length, PROT_READ | PROT_WRITE) != 0)
        return -errno;
    processor_write_jump(code, target);
    __builtin___clear_cache((char *)code, (char *)code + PROCESSOR_JUMP_BYTES);
    return mprotect(code - lead, length, PROT_READ | PROT_EXEC) == 0 ? 1 : -errno;
}

/* dlsym also searches the libraries that this one needs. */
static void *find_own(const struct redirection *r, const char *name)
{
    void *function = dlsym(r->handle, name), *owner = NULL;
    return function && dladdr1(function, &(Dl_info){0}, &owner, RTLD_DL_LINKMAP) && owner == r->library
               ? function
               : NULL;
}

static int redirect_function(const struct redirection *r, const Elf64_Sym *symbol, const char *name)
{
    if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC || ELF64_ST_BIND(symbol->st_info) == STB_WEAK ||
        symbol->st_size < PROCESSOR_JUMP_BYTES || strncmp(name, r->prefix, strlen(r->prefix)) != 0)
        return 0;
    void *target = find_own(r, name);
    return target ? write_jump((unsigned char *)(r->module->l_addr + symbol->st_value), target) : 0;
}

static int redirect_table(const struct redirection *r, const char *file, const Elf64_Shdr *symbols,
                          const Elf64_Shdr *names)
{
    const Elf64_Sym *first = (const Elf64_Sym *)(file + symbols->sh_offset);
    int count = 0;
    for (size_t i = 0; i < symbols->sh_size / sizeof *first; i++) {
        bool is_named = first[i].st_name < names->sh_size;
        int result =
            is_named ? redirect_function(r, &first[i], file + names->sh_offset + first[i].st_name) : 0;
        if (result < 0)
            return result;
        count += result;
    }
    return count;
}

static bool fits(uint64_t offset, uint64_t bytes, size_t size)
{
    return offset <= size && bytes <= size - offset;
}

/* The loader has checked the header, but never looks at the sections. */
static int redirect_file(const struct redirection *r, const char *file, size_t size)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)file;
    if (!fits(header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr), size))
        return -ENOEXEC;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(file + header->e_shoff);
    for (const Elf64_Shdr *symbols = sections; symbols < sections + header->e_shnum; symbols++) {
        if (symbols->sh_type != SHT_SYMTAB || symbols->sh_link >= header->e_shnum)
            continue;
        const Elf64_Shdr *names = &sections[symbols->sh_link];
        if (!fits(symbols->sh_offset, symbols->sh_size, size) ||
            !fits(names->sh_offset, names->sh_size, size))
            return -ENOEXEC;
        return redirect_table(r, file, symbols, names);
    }
    return 0;
}

// NOLINTBEGIN(misc-use-internal-linkage): ctypes finds these by name

/* `module` and `library` are handles from dlopen. Each function of the module whose name begins with `prefix`
 * becomes the library's of that name, if it has one. No thread may run the module's code meanwhile. Returns
 * how many, or minus an errno. */
EXPORT int heddle_redirect(void *module, void *library, const char *prefix)
{
    struct redirection r = {.handle = library, .prefix = prefix};
    if (dlinfo(module, RTLD_DI_LINKMAP, (void *)&r.module) ||
        dlinfo(library, RTLD_DI_LINKMAP, (void *)&r.library))
        return -EINVAL;
    struct stat status;
    int file = open(r.module->l_name, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return -errno;
    void *bytes =
        fstat(file, &status) == 0 ? mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0) : MAP_FAILED;
    int result = bytes == MAP_FAILED ? -errno : redirect_file(&r, bytes, status.st_size);
    if (bytes != MAP_FAILED)
        munmap(bytes, status.st_size);
    close(file);
    return result;
}

EXPORT char *heddle_cache_folder(const char *name)
{
    return home_cache_folder(name);
}

// NOLINTEND(misc-use-internal-linkage)
