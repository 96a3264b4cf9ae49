/* What the files that read a whole module share.
 *
 * module.c goes through the text once, and keeps the bodies of functions for afterwards, since .file may come
 * last. declarations.c parses variables and signatures, variables.c, initialisers.c and functions.c define
 * them, and lines.c gives each instruction its place in the source. */
#ifndef HEDDLE_COMPILER_PTX_READER_MODULE_H
#define HEDDLE_COMPILER_PTX_READER_MODULE_H

#include "compiler/ptx_reader/emitter.h"

struct ptx_module {
    struct lexer lexer; /* which keeps the first error */
    struct ptx_reader *reader;
    LLVMModuleRef module;
    GHashTable *globals;   /* a name to struct symbol */
    GPtrArray *signatures; /* owns them all */
    uint64_t register_count, initialised_bytes;
    struct lines *lines;
};

/* declarations.c */
enum state_space { STATE_NONE, STATE_REG, STATE_PARAM, STATE_LOCAL, STATE_SHARED, STATE_GLOBAL, STATE_CONST };

enum { MAX_RANK = 8 };

struct declaration {
    const char *at, *name;
    enum state_space space;
    struct type type;
    uint64_t alignment;
    uint64_t count;             /* of numbers, over all dimensions; 0 if the first is left open */
    uint32_t lengths[MAX_RANK]; /* of each dimension after the first, and then of a vector */
    unsigned rank;              /* how many of those there are */
    unsigned lanes;             /* of a vector, or 1 */
    bool is_managed;
    bool is_aggregate; /* anything but one number with its natural alignment */
};

struct signature {
    const char *at, *name;
    GArray *results, *parameters; /* struct declaration */
    bool is_kernel;
};

enum state_space parse_state_space(struct lexer *l);
struct declaration parse_type(struct lexer *l, enum state_space space);
struct declaration parse_declarator(struct lexer *l, struct declaration common); /* a name, and dimensions */
uint64_t declaration_size(const struct declaration *declaration);
const struct signature *parse_signature(struct ptx_module *m, struct lexer *l, bool is_kernel);
void signature_free(void *signature);

/* initialisers.c. Gives `d` its size, if that was left open. Returns NULL if it fails. */
LLVMValueRef parse_initialiser(struct ptx_module *m, struct lexer *l, struct declaration *d);

/* variables.c */
void declare_globals(struct ptx_module *m, enum state_space space, bool is_extern, LLVMLinkage linkage);
void declare_in_body(struct emitter *e); /* whatever the statement declares, if anything */
struct symbol add_local(struct routine *routine, const struct declaration *declaration);

/* functions.c */
LLVMValueRef declare_function(struct ptx_module *m, const struct signature *signature);
void define_function(struct ptx_module *m, const struct signature *signature, struct syntax body,
                     LLVMLinkage linkage);
void parse_alias(struct ptx_module *m);

/* system_calls.c */
void define_system_calls(struct ptx_module *m); /* those that it has only declared */

/* idioms.c. Needs: registers in SSA form. */
void simplify_idioms(LLVMModuleRef module);

/* lines.c */
struct lines *lines_new(LLVMModuleRef module, const char *path);
void lines_finish(struct lines *lines); /* and frees it */
void lines_add_file(struct lines *lines, uint64_t number, const char *path);
void lines_add_name(struct lines *lines, const char *label, const char *name);
void lines_begin(struct routine *routine, LLVMBuilderRef builder, const char *at);
void lines_follow(struct emitter *e); /* before each statement */

#endif
