/* Runs the steps that make an image of a module, and lays the result out as common/image.h describes. */
#include "compiler/image/packing.h"

#include "compiler/ir.h"
#include "compiler/ptx/ptx.h"
#include "compiler/source.h"

#include <errno.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/IRReader.h>
#include <stdio.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

const char *packing_name(LLVMValueRef value)
{
    size_t length = 0;
    return LLVMGetValueName2(value, &length);
}

char *packing_source_name(LLVMValueRef value)
{
    const char *name = packing_name(value);
    char *demangled = g_str_has_prefix(name, "_Z") ? __cxa_demangle(name, NULL, NULL, NULL) : NULL;
    return demangled ? demangled : g_strdup(name);
}

static char *file_of(LLVMValueRef place)
{
    unsigned folder_length = 0, file_length = 0;
    const char *folder = LLVMGetDebugLocDirectory(place, &folder_length),
               *file = LLVMGetDebugLocFilename(place, &file_length);
    return source_path(folder, folder_length, file, file_length);
}

void packing_error(struct packing *packing, LLVMValueRef place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    unsigned line = place ? LLVMGetDebugLocLine(place) : 0;
    if (line) {
        g_autofree char *file = file_of(place);
        fprintf(stderr, "%s:%u:", file, line);
        if (LLVMIsAInstruction(place))
            fprintf(stderr, "%u:", LLVMGetDebugLocColumn(place));
    } else {
        size_t length = 0;
        fprintf(stderr, "%s:", LLVMGetSourceFileName(packing->module, &length));
    }
    fprintf(stderr, " error: %s\n", message);
    packing->failed = true;
}

uint32_t packing_add_string(struct packing *packing, const char *text)
{
    GByteArray *strings = packing->sections[IMAGE_STRINGS];
    uint32_t offset = strings->len;
    g_byte_array_append(strings, (const guint8 *)text, strlen(text) + 1);
    return offset;
}

LLVMModuleRef packing_parse(const void *bytes, size_t size, const char *name)
{
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(bytes, size, name);
    LLVMModuleRef module = NULL;
    char *message = NULL;
    if (LLVMParseIRInContext2(ir_context(), buffer, &module, &message)) {
        fputs(message, stderr);
        LLVMDisposeMessage(message);
        module = NULL;
    }
    LLVMDisposeMemoryBuffer(buffer);
    return module;
}

static void add_bitcode(struct packing *packing)
{
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(packing->module);
    g_byte_array_append(packing->sections[IMAGE_BITCODE], (const guint8 *)LLVMGetBufferStart(bitcode),
                        LLVMGetBufferSize(bitcode));
    LLVMDisposeMemoryBuffer(bitcode);
}

static GByteArray *lay_out(const struct packing *packing)
{
    static const guint8 padding[8];
    struct image_header header = packing->header;
    struct image_section directory[IMAGE_SECTION_KINDS];
    GByteArray *image = g_byte_array_set_size(g_byte_array_new(), sizeof header + sizeof directory);
    for (unsigned kind = 0; kind < IMAGE_SECTION_KINDS; kind++) {
        const GByteArray *section = packing->sections[kind];
        directory[kind] = (struct image_section){kind, image->len, section->len};
        g_byte_array_append(image, section->data, section->len);
        g_byte_array_append(image, padding, -image->len % sizeof padding);
    }
    memcpy(image->data + sizeof header, directory, sizeof directory);

    XXH128_hash_t hash = XXH3_128bits(image->data + sizeof header, image->len - sizeof header);
    memcpy(header.magic, IMAGE_MAGIC, sizeof header.magic);
    header.version = IMAGE_VERSION;
    header.section_count = IMAGE_SECTION_KINDS;
    header.size = image->len;
    header.hash[0] = hash.low64;
    header.hash[1] = hash.high64;
    memcpy(image->data, &header, sizeof header);
    return image;
}

/* Code that only the CPU can run is no error. */
static void add_ptx(struct packing *packing)
{
    g_autoptr(GByteArray) bytes = lay_out(packing);
    struct image image;
    image_open(&image, bytes->data, bytes->len);
    g_autofree char *problem = NULL;
    g_autofree char *ptx = ptx_generate(packing->module, &image, &problem);
    const char *text = ptx ? ptx : problem;
    g_byte_array_append(packing->sections[ptx ? IMAGE_PTX : IMAGE_PTX_PROBLEM], (const guint8 *)text,
                        strlen(text) + 1);
    if (!ptx && packing->header.flags & IMAGE_ALTERNATIVE)
        packing_error(packing, NULL, "%s", problem);
    else if (!ptx && packing->header.dialect != IMAGE_BANG)
        fprintf(stderr, "%s: warning: this code will not run on NVIDIA GPUs: %s\n",
                LLVMGetSourceFileName(packing->module, &(size_t){0}), problem);
}

static struct image_header *finish(struct packing *packing)
{
    if (!(packing->header.flags & IMAGE_RELOCATABLE))
        add_ptx(packing);
    if (packing->header.flags != IMAGE_ALTERNATIVE) /* a card needs only the PTX */
        add_bitcode(packing);
    return packing->failed ? NULL : (struct image_header *)g_byte_array_free(lay_out(packing), false);
}

bool packing_write(const struct image_header *image, const char *path)
{
    FILE *file = fopen(path, "wb");
    bool written = file && fwrite(image, image->size, 1, file) == 1;
    if (file && fclose(file) == 0 && written)
        return true;
    fprintf(stderr, "heddle-compile: error: cannot write '%s': %s\n", path, g_strerror(errno));
    return false;
}

struct image_header *packing_run(LLVMModuleRef module, const struct image_header *header)
{
    static void (*const steps[])(struct packing *) = {packing_prune,     packing_objects, packing_check,
                                                      packing_variables, packing_on_chip, packing_kernels};
    g_autoptr(GHashTable) managed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct packing packing = {.header = *header, .module = module, .managed = managed};
    for (unsigned kind = 0; kind < IMAGE_SECTION_KINDS; kind++)
        packing.sections[kind] = g_byte_array_new();

    /* What relocatable code needs is known only once it is linked, so it is stored whole, with no tables. */
    if (!(header->flags & IMAGE_RELOCATABLE))
        for (size_t i = 0; i < G_N_ELEMENTS(steps) && !packing.failed; i++)
            steps[i](&packing);
    struct image_header *image = packing.failed ? NULL : finish(&packing);

    for (unsigned kind = 0; kind < IMAGE_SECTION_KINDS; kind++)
        g_byte_array_unref(packing.sections[kind]);
    return image;
}
