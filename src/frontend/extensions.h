/* PyTorch's extensions. Their sources stay as they are: the headers that come precompiled have guards, so the
 * source's own #include of each does nothing. */
#ifndef HEDDLE_FRONTEND_EXTENSIONS_H
#define HEDDLE_FRONTEND_EXTENSIONS_H

/* PyTorch's libraries have g++'s names for the instances of templates, from which clang's have since parted.
 */
#define CLANG_AS_GCC "-fclang-abi-compat=17"

/* The source's first #include lines, up to the last that is PyTorch's. It is empty if there is none. */
char *extensions_preamble(const char *source);

/* The command heddle-c++, which stands in for c++. */
int extensions_run_as_cxx(char **argv);

#endif
