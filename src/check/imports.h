/* Puts the checker between the program and the C library, where a closed page would otherwise change what the
 * program does. A system call does not fault on such a page but fails, and a handler that the program
 * installs would be given the checker's own faults. */
#ifndef HEDDLE_CHECK_IMPORTS_H
#define HEDDLE_CHECK_IMPORTS_H

/* Does so in the files that have been loaded since the last call. The caller must not hold the checker's
 * lock. */
void imports_intercept(void);

#endif
