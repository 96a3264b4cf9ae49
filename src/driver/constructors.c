#include "driver/constructors.h"

#include "driver/process.h"

#include <elf.h>
#include <string.h>

/* The list of constructors is a list of relocations, and the registration is the last. */
static bool rotate(Elf64_Rela *entries, size_t count)
{
    for (size_t i = 0; i < count; i++)
        entries[i].r_offset = (entries[i].r_offset + sizeof(Elf64_Addr)) % (count * sizeof(Elf64_Addr));
    return count > 1;
}

static bool reorder(char *bytes)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)bytes;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(bytes + header->e_shoff);
    size_t count = header->e_shnum ? header->e_shnum : sections[0].sh_size;
    const Elf64_Shdr *names =
        &sections[header->e_shstrndx == SHN_XINDEX ? sections[0].sh_link : header->e_shstrndx];
    if (!memmem(bytes + names->sh_offset, names->sh_size, "__cuda_module_ctor", sizeof "__cuda_module_ctor"))
        return false; /* LLVM keeps the names of sections and of symbols in one table */

    for (const Elf64_Shdr *section = sections; section < sections + count; section++)
        if (!(section->sh_flags & SHF_GROUP) &&
            strcmp(bytes + names->sh_offset + section->sh_name, ".rela.init_array") == 0)
            return rotate((Elf64_Rela *)(bytes + section->sh_offset), section->sh_size / sizeof(Elf64_Rela));
    return false;
}

void constructors_register_first(const char *object)
{
    g_autofree char *bytes = NULL;
    gsize size = 0;
    if (!g_file_test(object, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents(object, &bytes, &size, NULL) ||
        !g_str_has_prefix(bytes, ELFMAG) || !reorder(bytes))
        return;
    g_autoptr(GError) error = NULL;
    if (!g_file_set_contents_full(object, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0666, &error))
        fail("%s", error->message);
}
