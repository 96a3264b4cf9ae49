/* Clang registers a file's kernels after it has constructed the file's globals. nvcc registers them first,
 * and programs launch kernels and fill device variables from such constructors. */
#ifndef HEDDLE_FRONTEND_CONSTRUCTORS_H
#define HEDDLE_FRONTEND_CONSTRUCTORS_H

/* Moves the registration to the front of the constructors in an object that the host pass has just written.
 * Also lets the object be linked with others of the same source. */
void constructors_register_first(const char *object);

#endif
