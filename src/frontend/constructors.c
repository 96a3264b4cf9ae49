#include "frontend/constructors.h"

#include "frontend/process.h"

#include <elf.h>
#include <string.h>

/* The list of constructors is a list of relocations, and the registration is the last. */
static bool rotate(Elf64_Rela *entries, size_t count)
{
    for (size_t i = 0; i < count; i++)
        entries[i].r_offset = (entries[i].r_offset + sizeof(Elf64_Addr)) % (count * sizeof(Elf64_Addr));
    return count > 1;
}

/* Clang names a relocatable image after its source alone, so two objects of one source would clash. Nothing
 * refers to the name. */
static bool weaken_image(Elf64_Sym *symbols, size_t count, const char *names)
{
    for (Elf64_Sym *symbol = symbols; symbol < symbols + count; symbol++)
        if (g_str_has_prefix(names + symbol->st_name, "__fatbinwrap") &&
            ELF64_ST_BIND(symbol->st_info) == STB_GLOBAL) {
            symbol->st_info = ELF64_ST_INFO(STB_WEAK, ELF64_ST_TYPE(symbol->st_info));
            return true;
        }
    return false;
}

static bool mend(char *bytes)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)bytes;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(bytes + header->e_shoff);
    size_t count = header->e_shnum ? header->e_shnum : sections[0].sh_size;
    const Elf64_Shdr *table =
        &sections[header->e_shstrndx == SHN_XINDEX ? sections[0].sh_link : header->e_shstrndx];
    const char *names = bytes + table->sh_offset; /* LLVM has one table for sections and symbols */
    if (!memmem(names, table->sh_size, "__cuda_module_ctor", sizeof "__cuda_module_ctor"))
        return false;

    bool changed = false;
    for (const Elf64_Shdr *section = sections; section < sections + count; section++) {
        void *contents = bytes + section->sh_offset;
        if (section->sh_type == SHT_SYMTAB)
            changed |= weaken_image(contents, section->sh_size / sizeof(Elf64_Sym), names);
        else if (!(section->sh_flags & SHF_GROUP) &&
                 g_str_equal(names + section->sh_name, ".rela.init_array"))
            changed |= rotate(contents, section->sh_size / sizeof(Elf64_Rela));
    }
    return changed;
}

void constructors_register_first(const char *object)
{
    g_autofree char *bytes = NULL;
    gsize size = 0;
    if (!g_file_test(object, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents(object, &bytes, &size, NULL) ||
        !g_str_has_prefix(bytes, ELFMAG) || !mend(bytes))
        return;
    g_autoptr(GError) error = NULL;
    if (!g_file_set_contents_full(object, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0666, &error))
        fail("%s", error->message);
}
