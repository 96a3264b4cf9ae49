/* Gives each kernel a hash of all that its code for the CPU depends on, so that the cache keeps the kernels
 * that an edit leaves alone. Source lines have a hash of their own, as an edit moves all that follows it.
 *
 * What is hashed is the module's text, because that omits nothing, whatever LLVM may add to its instructions.
 * But the text numbers metadata, attributes, types and strings across the whole module. So a reference counts
 * by its rank in the order of first use, and the definition that it names is hashed afterwards:
 *
 *     store ptr @.str.7, ptr %p, !tbaa !52      =>      store ptr @<1>, ptr %p, !tbaa !<1>
 *
 * Each function and variable is hashed once. A kernel's hash is that of those that it reaches, and of how
 * they refer to each other. An indirect call reaches every function whose address is taken.
 *
 * Needs: the tables of kernels and variables. A module built with -G gets none, since every line of it leads
 * to the description of all the others; the hash of the whole image then serves. */
#include "compiler/image/listing.h"
#include "compiler/image/packing.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define HASH(state, value) XXH3_128bits_update(state, &(value), sizeof(value))

struct hashes {
    XXH3_state_t code, lines;
};

/* Definitions in the order of their first use. */
struct ranking {
    GPtrArray *definitions;
    GHashTable *ranks;
};

/* A function or a variable, with the types, attributes and metadata that it uses. */
struct symbol {
    XXH128_hash_t code, lines;
    GPtrArray *uses; /* the definitions of symbols, by their ranks */
    bool calls_indirectly;
    bool is_on_chip; /* in shared memory, or in one of BANG C's */
};

struct fingerprinter {
    struct listing listing;
    GHashTable *places;        /* in the table of variables, by name; the first is 1 */
    GHashTable *symbols;       /* by their definitions */
    GPtrArray *address_taken;  /* definitions */
    XXH128_hash_t environment; /* what concerns every kernel */
};

static void begin_hashes(struct hashes *hashes)
{
    memset(hashes, 0, sizeof *hashes);
    XXH3_128bits_reset(&hashes->code);
    XXH3_128bits_reset(&hashes->lines);
}

static void hash_rank(XXH3_state_t *state, struct ranking *ranking, const void *definition)
{
    if (!g_hash_table_contains(ranking->ranks, definition)) {
        g_hash_table_insert(ranking->ranks, (void *)definition, GUINT_TO_POINTER(ranking->definitions->len));
        g_ptr_array_add(ranking->definitions, (void *)definition);
    }
    void *rank = g_hash_table_lookup(ranking->ranks, definition);
    HASH(state, rank);
}

static bool is_debug_information(const struct definition *definition)
{
    return definition->name[0] == '!' &&
           g_strstr_len(definition->text, definition->end - definition->text, " !DI");
}

/* The node after !srcloc holds a position in the source, which only LLVM's own messages use. */
static void hash_definition(struct hashes *hashes, const struct listing *listing,
                            const struct definition *definition, struct ranking *symbols,
                            struct ranking *others)
{
    XXH3_state_t *state = is_debug_information(definition) ? &hashes->lines : &hashes->code;
    bool follows_srcloc = false;
    for (struct fragment f = {0}; listing_next(listing, definition, &f);) {
        XXH3_128bits_update(state, f.text, f.named ? 1 : f.end - f.text);
        if (f.named && !follows_srcloc)
            hash_rank(state, *f.text == '@' ? symbols : others, f.named);
        if (*f.text == '!')
            follows_srcloc = strncmp(f.text, "!srcloc ", strlen("!srcloc ")) == 0;
    }
}

static struct symbol hash_symbol(const struct listing *listing, const struct definition *definition)
{
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    g_autoptr(GHashTable) symbol_ranks = g_hash_table_new(NULL, NULL),
                          other_ranks = g_hash_table_new(NULL, NULL);
    struct ranking symbols = {g_ptr_array_new(), symbol_ranks}, others = {pending, other_ranks};
    struct hashes hashes;
    begin_hashes(&hashes);
    hash_rank(&hashes.code, &others, definition);
    for (unsigned i = 0; i < pending->len; i++)
        hash_definition(&hashes, listing, pending->pdata[i], &symbols, &others);
    return (struct symbol){.code = XXH3_128bits_digest(&hashes.code),
                           .lines = XXH3_128bits_digest(&hashes.lines),
                           .uses = symbols.definitions};
}

static bool calls_indirectly(LLVMValueRef function)
{
    EACH_INSTRUCTION_OF (instruction, function)
        if (is_indirect_call(instruction))
            return true;
    return false;
}

static GHashTable *number_variables(const struct packing *packing)
{
    GHashTable *places = g_hash_table_new(g_str_hash, g_str_equal);
    const GByteArray *table = packing->sections[IMAGE_VARIABLES];
    const struct image_variable *variables = (void *)table->data;
    for (unsigned i = 0; i < table->len / sizeof *variables; i++)
        g_hash_table_insert(places, packing->sections[IMAGE_STRINGS]->data + variables[i].name,
                            GUINT_TO_POINTER(i + 1));
    return places;
}

/* Code finds a variable by its place in the table. Returns 0 if it has none. */
static unsigned place_of(const struct fingerprinter *f, LLVMValueRef variable)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(f->places, ir_name(variable)));
}

/* What follows a dot in a variable's name only makes it unique: one new string renumbers all later ones. */
static uint64_t hash_name(const struct fingerprinter *f, LLVMValueRef global)
{
    const char *name = ir_name(global);
    if (!LLVMIsAGlobalVariable(global) || LLVMIsDeclaration(global))
        return XXH3_64bits(name, strlen(name));
    return XXH3_64bits_withSeed(name, strcspn(name, "."), place_of(f, global));
}

static void add_symbol(struct fingerprinter *f, LLVMValueRef global)
{
    const struct definition *definition = g_hash_table_lookup(f->listing.by_symbol, global);
    struct symbol symbol = hash_symbol(&f->listing, definition);
    bool is_function = LLVMIsAFunction(global);
    symbol.code = XXH3_128bits_withSeed(&symbol.code, sizeof symbol.code, hash_name(f, global));
    symbol.calls_indirectly = is_function && calls_indirectly(global);
    symbol.is_on_chip =
        LLVMIsAGlobalVariable(global) && (address_space_of(global) == NVVM_SHARED || LLVMGetSection(global));
    g_hash_table_insert(f->symbols, (void *)definition, g_memdup2(&symbol, sizeof symbol));
    if (is_function && !defines_kernel(global) && has_address_taken(global))
        g_ptr_array_add(f->address_taken, (void *)definition);
}

/* Code may ask of any address whether it is in a __constant__ variable. And every task of BANG C makes room
 * for all the on-chip variables that have initial values. */
static bool concerns_every_kernel(const struct fingerprinter *f, LLVMValueRef variable)
{
    return is_declared_constant(variable)
               ? place_of(f, variable) != 0
               : LLVMGetSection(variable) && address_space_of(variable) != NVVM_SHARED;
}

static XXH128_hash_t hash_environment(const struct fingerprinter *f, const struct packing *packing)
{
    struct hashes hashes;
    begin_hashes(&hashes);
    HASH(&hashes.code, packing->header.dialect);
    HASH(&hashes.code, packing->header.architecture);
    EACH_GLOBAL (variable, packing->unit.module)
        if (concerns_every_kernel(f, variable)) {
            uint64_t facts[] = {hash_name(f, variable), ir_variable_size(variable)};
            HASH(&hashes.code, facts);
        }
    const struct definition *flags = g_hash_table_lookup(f->listing.by_name, "!llvm.module.flags");
    if (flags) {
        struct symbol symbol = hash_symbol(&f->listing, flags);
        HASH(&hashes.code, symbol.code);
        g_ptr_array_unref(symbol.uses);
    }
    return XXH3_128bits_digest(&hashes.code);
}

static void hash_ranks(XXH3_state_t *state, struct ranking *ranking, const GPtrArray *definitions)
{
    HASH(state, definitions->len);
    for (unsigned i = 0; i < definitions->len; i++)
        hash_rank(state, ranking, definitions->pdata[i]);
}

static int in_module_order(const void *a, const void *b)
{
    const struct definition *first = *(void *const *)a, *second = *(void *const *)b;
    return (first->text > second->text) - (first->text < second->text);
}

/* On-chip variables are laid out in the module's order, which a kernel sees if it strays out of one. */
static void hash_layout(XXH3_state_t *state, const struct fingerprinter *f, struct ranking *reached)
{
    g_autoptr(GPtrArray) variables = g_ptr_array_new();
    for (unsigned i = 0; i < reached->definitions->len; i++) {
        const struct symbol *symbol = g_hash_table_lookup(f->symbols, reached->definitions->pdata[i]);
        if (symbol->is_on_chip)
            g_ptr_array_add(variables, reached->definitions->pdata[i]);
    }
    g_ptr_array_sort(variables, in_module_order);
    hash_ranks(state, reached, variables);
}

static struct image_fingerprint fingerprint(const struct fingerprinter *f, LLVMValueRef function,
                                            const struct image_kernel *kernel)
{
    g_autoptr(GPtrArray) reached = g_ptr_array_new();
    g_autoptr(GHashTable) ranks = g_hash_table_new(NULL, NULL);
    struct ranking ranking = {reached, ranks};
    bool wants_lines = ir_get_attribute(function, LLVMAttributeFunctionIndex, "heddle-line-info");
    uint64_t flags = wants_lines ? IMAGE_WANTS_LINES : 0;
    struct hashes hashes;
    begin_hashes(&hashes);
    HASH(&hashes.code, f->environment);
    HASH(&hashes.code, kernel->shared_bytes);
    hash_rank(&hashes.code, &ranking, g_hash_table_lookup(f->listing.by_symbol, function));
    for (unsigned i = 0; i < reached->len; i++) {
        const struct symbol *symbol = g_hash_table_lookup(f->symbols, reached->pdata[i]);
        HASH(&hashes.code, symbol->code);
        HASH(&hashes.lines, symbol->lines);
        hash_ranks(&hashes.code, &ranking, symbol->uses);
        if (symbol->calls_indirectly && !(flags & IMAGE_CALLS_INDIRECTLY)) {
            flags |= IMAGE_CALLS_INDIRECTLY;
            hash_ranks(&hashes.code, &ranking, f->address_taken);
        }
    }
    hash_layout(&hashes.code, f, &ranking);
    XXH128_hash_t code = XXH3_128bits_digest(&hashes.code);
    return (struct image_fingerprint){
        {code.low64, code.high64}, XXH3_128bits_digest(&hashes.lines).low64, flags};
}

static bool is_for_debugger(LLVMModuleRef module)
{
    EACH_FUNCTION (function, module)
        if (ir_get_attribute(function, LLVMAttributeFunctionIndex, "heddle-debug"))
            return true;
    return false;
}

static void free_symbol(void *symbol)
{
    g_ptr_array_unref(((struct symbol *)symbol)->uses);
    g_free(symbol);
}

void packing_fingerprints(struct packing *packing)
{
    LLVMModuleRef module = packing->unit.module;
    if (is_for_debugger(module))
        return;
    g_autoptr(GHashTable) symbols = g_hash_table_new_full(NULL, NULL, NULL, free_symbol);
    g_autoptr(GHashTable) places = number_variables(packing);
    g_autoptr(GPtrArray) address_taken = g_ptr_array_new();
    struct fingerprinter f = {listing_new(module), places, symbols, address_taken, {0}};
    f.environment = hash_environment(&f, packing);
    EACH_GLOBAL (global, module)
        add_symbol(&f, global);
    EACH_ALIAS (alias, module)
        add_symbol(&f, alias);
    EACH_FUNCTION (function, module)
        add_symbol(&f, function);
    const GByteArray *table = packing->sections[IMAGE_KERNELS];
    for (const struct image_kernel *k = (void *)table->data; (guint8 *)k < table->data + table->len; k++) {
        const char *name = (const char *)packing->sections[IMAGE_STRINGS]->data + k->name;
        struct image_fingerprint record = fingerprint(&f, LLVMGetNamedFunction(module, name), k);
        g_byte_array_append(packing->sections[IMAGE_FINGERPRINTS], (const guint8 *)&record, sizeof record);
    }
    listing_free(&f.listing);
}
