/* The functions that PyTorch's libraries import and Heddle lacks. IMPORTS lists them. */
#include <stdio.h>

enum { NOT_SUPPORTED = 15 }; /* to cuBLAS; the other libraries need only see that it is not 0 */

#define REFUSE(name)                                           \
    int name(void)                                             \
    {                                                          \
        fputs("heddle: " #name " is not supported\n", stderr); \
        return NOT_SUPPORTED;                                  \
    }

#define EXPLANATION "Heddle does not have this library"

#define EXPLAIN(name)       \
    const char *name(void)  \
    {                       \
        return EXPLANATION; \
    }

#define EXPLAIN_THROUGH(name)               \
    int name(int status, const char **text) \
    {                                       \
        *text = EXPLANATION;                \
        return 0;                           \
    }

#ifdef IMPORTS
IMPORTS
#endif
