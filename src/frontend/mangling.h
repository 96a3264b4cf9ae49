/* As much of the Itanium ABI's mangling as plain functions need: built-in and named types, with pointers,
 * references and qualifiers. */
#ifndef HEDDLE_FRONTEND_MANGLING_H
#define HEDDLE_FRONTEND_MANGLING_H

/* The name of a function that is in no namespace and is no template; otherwise NULL. */
char *mangling_identifier(const char *symbol);

/* The function's symbol if its parameters had the built-in type `to` wherever they have `from`. Both are
 * given as they are mangled. Returns NULL for a symbol of any other form. */
char *mangling_replace_type(const char *symbol, const char *from, const char *to);

#endif
