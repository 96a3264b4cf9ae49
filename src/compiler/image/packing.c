/* Runs the steps that make an image of a module, and lays the result out as common/image.h describes. */
#include "compiler/image/packing.h"

#include "compiler/core/ir.h"
#include "compiler/core/source.h"
#include "compiler/nvptx/nvptx.h"

#include <errno.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/IRReader.h>
#include <stdio.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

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
        fprintf(stderr, "%s:", LLVMGetSourceFileName(packing->unit.module, &length));
    }
    fprintf(stderr, " error: %s\n", message);
    unit_fail(&packing->unit, "%s", ""); /* with nothing more to say */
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
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(packing->unit.module);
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

static void add_text(struct packing *packing, enum image_section_kind kind, const char *text, size_t length)
{
    g_byte_array_append(packing->sections[kind], (const guint8 *)text, length);
    g_byte_array_append(packing->sections[kind], (const guint8 *)"", 1);
}

/* Returns why a card cannot be given the text that the module was read from, or NULL. */
static const char *find_obstacle_to_text(const struct packing *packing, unsigned texts)
{
    bool is_linked = texts > 1;
    EACH_FUNCTION (function, packing->unit.module)
        is_linked |= !LLVMIsDeclaration(function) && !is_from_ptx(function);
    if (is_linked)
        return "a module of PTX that was linked with others runs only on the CPU";
    return g_hash_table_size(packing->managed) ? "a module of PTX with managed variables runs only on the CPU"
                                               : NULL;
}

/* The instructions are the CPU's by now, so a card gets what was written. The bitcode need not keep that. */
static void add_foreign_ptx(struct packing *packing)
{
    g_autoptr(GPtrArray) texts = ir_named_metadata(packing->unit.module, FROM_PTX_NOTE);
    const char *obstacle = find_obstacle_to_text(packing, texts->len);
    unsigned length = obstacle ? strlen(obstacle) : 0;
    const char *text = obstacle ? obstacle : LLVMGetMDString(LLVMGetOperand(texts->pdata[0], 0), &length);
    add_text(packing, obstacle ? IMAGE_PTX_PROBLEM : IMAGE_PTX, text, length);
    packing->header.flags |= obstacle ? 0 : IMAGE_FOREIGN_PTX;
    for (unsigned i = 0; i < texts->len; i++)
        LLVMReplaceMDNodeOperandWith(texts->pdata[i], 0, LLVMValueAsMetadata(ir_int32(i)));
}

/* Code that only the CPU can run is no error. */
static void add_ptx(struct packing *packing)
{
    g_autoptr(GByteArray) bytes = lay_out(packing);
    struct image image;
    image_open(&image, bytes->data, bytes->len);
    g_autofree char *problem = NULL;
    g_autofree char *ptx = nvptx_generate(packing->unit.module, &image, &problem);
    const char *text = ptx ? ptx : problem;
    add_text(packing, ptx ? IMAGE_PTX : IMAGE_PTX_PROBLEM, text, strlen(text));
    if (!ptx && packing->header.flags & IMAGE_ALTERNATIVE)
        packing_error(packing, NULL, "%s", problem);
    else if (!ptx && packing->header.dialect != IMAGE_BANG)
        fprintf(stderr, "%s: warning: this code will not run on NVIDIA GPUs: %s\n",
                LLVMGetSourceFileName(packing->unit.module, &(size_t){0}), problem);
}

static struct image_header *finish(struct packing *packing)
{
    if (!(packing->header.flags & IMAGE_RELOCATABLE) && !packing->defers_ptx &&
        !has_code_from_ptx(packing->unit.module))
        add_ptx(packing);
    if (packing->header.flags != IMAGE_ALTERNATIVE) /* a card needs only the PTX */
        add_bitcode(packing);
    return packing->unit.error ? NULL : (struct image_header *)g_byte_array_free(lay_out(packing), false);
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

/* What relocatable code needs is known only once it is linked, so it is stored whole, with no tables. */
static bool fill_tables(struct packing *packing)
{
    struct unit *unit = &packing->unit;
    packing->managed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned kind = 0; kind < IMAGE_SECTION_KINDS; kind++)
        packing->sections[kind] = g_byte_array_new();
    packing_expressions(packing);
    if (packing->header.flags & IMAGE_RELOCATABLE)
        return true;
    PASS(unit, "prune", packing_prune(packing));
    if (has_code_from_ptx(unit->module))
        add_foreign_ptx(packing);
    PASS(unit, "calls", packing_calls(packing));
    PASS(unit, "pointers", packing_pointers(packing));
    PASS(unit, "objects", packing_objects(packing));
    PASS(unit, "check", packing_check(packing));
    PASS(unit, "variable-table", packing_variables(packing));
    PASS(unit, "on-chip-sizes", packing_on_chip(packing));
    PASS(unit, "kernel-table", packing_kernels(packing));
    if (!(packing->header.flags & IMAGE_ALTERNATIVE))
        PASS(unit, "fingerprints", packing_fingerprints(packing));
    if (unit->error && *unit->error)
        fprintf(stderr, "heddle-compile: error: %s\n", unit->error);
    return !unit->error;
}

struct image_header *packing_run(LLVMModuleRef module, const struct image_header *header)
{
    struct packing packing = {.unit.module = module, .header = *header};
    return fill_tables(&packing) ? finish(&packing) : NULL;
}

struct image_header *packing_run_without_ptx(LLVMModuleRef module, const struct image_header *header)
{
    struct packing packing = {.unit.module = module, .header = *header, .defers_ptx = true};
    return fill_tables(&packing) ? finish(&packing) : NULL;
}

struct image_header *packing_add_ptx(const struct image *image, LLVMModuleRef module)
{
    struct packing packing = {.unit.module = module, .header = *image->header};
    if (!LLVMGetNamedMetadataNumOperands(module, FROM_NVVM_NOTE))
        packing.header.flags &= ~IMAGE_RELOCATABLE;
    struct packing made = {.header = *image->header};
    const struct image_section *directory = (const struct image_section *)(image->header + 1);
    for (unsigned kind = 0; kind < IMAGE_SECTION_KINDS; kind++)
        packing.sections[kind] = made.sections[kind] = g_byte_array_new();
    for (unsigned i = 0; i < image->header->section_count; i++)
        if (directory[i].kind < IMAGE_SECTION_KINDS)
            g_byte_array_append(made.sections[directory[i].kind],
                                (const guint8 *)image->header + directory[i].offset, directory[i].size);
    if (!(image->header->flags & IMAGE_RELOCATABLE) || fill_tables(&packing))
        add_ptx(&packing);
    made.sections[IMAGE_PTX] = packing.sections[IMAGE_PTX];
    made.sections[IMAGE_PTX_PROBLEM] = packing.sections[IMAGE_PTX_PROBLEM];
    return (struct image_header *)g_byte_array_free(lay_out(&made), false);
}

int packing_show_nvptx_passes(LLVMModuleRef module, const struct image_header *header, const char *names)
{
    struct packing packing = {.unit.module = module, .header = *header};
    if (!fill_tables(&packing))
        return 1;
    g_autoptr(GByteArray) bytes = lay_out(&packing);
    struct image image;
    image_open(&image, bytes->data, bytes->len);
    const char *problem = nvptx_run_named_passes(module, &image, names);
    if (problem)
        fprintf(stderr, "heddle-compile: error: %s\n", problem);
    else
        fputs(LLVMPrintModuleToString(module), stdout);
    return problem != NULL;
}
