/* The key under which NVRTC's result is cached, for a source that reads no file. CuPy compiles an empty one
 * in every process, for each set of options, to learn whether its own cache is still good. */
#include "api/driver/sources.h"

#include "runtime/support.h"

static void add_text(struct jit_key *key, const char *text)
{
    jit_key_add(key, text, strlen(text));
}

/* A backslash at the end of a line could hide one of the words. */
static bool may_look_outside(const char *text)
{
    static const char *const signs[] = {"include", "import", "embed", "__DATE", "__TIME", "\\\n", "\\\r"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strstr(text, signs[i]))
            return true;
    return false;
}

/* A folder of headers is harmless, as nothing is looked for. */
static bool may_name_file(const char *option)
{
    const char *word = option + strspn(option, "-");
    if (*option != '-')
        return true;
    if (*word == 'I' || text_begins_with(word, "include-path="))
        return false;
    return *word == 'X' || strstr(word, "options") || strstr(word, "optf") || may_look_outside(word);
}

/* The build touches the prelude whenever any header of the SDK changes. */
static void add_front_end(struct jit_key *key)
{
    static const char *const names[] = {"heddle-frontend", "prelude.h", "libheddle.so.1"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        jit_key_add_build(key, names[i]);
}

bool sources_key(struct jit_key *key, const struct sources *sources, int count, const char *const *options)
{
    bool is_closed = sources->dialect == IMAGE_CUDA && !may_look_outside(sources->main->text) &&
                     !getenv("NVCC_PREPEND_FLAGS") && !getenv("NVCC_APPEND_FLAGS") && !getenv("HEDDLE_CLANG");
    *key = jit_key_start();
    add_front_end(key);
    add_text(key, sources->main->name);
    add_text(key, sources->main->text);
    jit_key_add(key, &count, sizeof count);
    for (int i = 0; i < count; i++) {
        is_closed &= !may_name_file(options[i]);
        add_text(key, options[i]);
    }
    for (const struct source *expression = sources->expressions; expression; expression = expression->next) {
        is_closed &= !may_look_outside(expression->text);
        add_text(key, expression->text);
    }
    return is_closed;
}
