/* Numba mangles a function's name as C++ would, with tags for its flags that run to a hundred characters. */
#ifndef HEDDLE_PYTHON_NAMES_H
#define HEDDLE_PYTHON_NAMES_H

/* The name that Python has for such a symbol, such as "filters.blur", for the caller to free. Null for any
 * other symbol. */
char *python_name(const char *symbol);

#endif
