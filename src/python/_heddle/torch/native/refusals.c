/* The functions that PyTorch's libraries import and Heddle lacks. IMPORTS lists them. */
#include <stdio.h>

enum { NOT_SUPPORTED = 15 }; /* to cuBLAS; the other libraries need only see that it is not 0 */

#define REFUSE(name)                                           \
    int name(void)                                             \
    {                                                          \
        fputs("heddle: " #name " is not supported\n", stderr); \
        return NOT_SUPPORTED;                                  \
    }

#define EXPLAIN(name)                               \
    const char *name(void)                          \
    {                                               \
        return "Heddle does not have this library"; \
    }

#ifdef IMPORTS
IMPORTS
#endif
