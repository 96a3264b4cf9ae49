/* Clang's OpenMP calls, carried out by gcc's runtime.
 *
 * nvcc's users link libgomp, often with plain g++, and mix their device sources with files that gcc compiles.
 * Clang's own runtime would be missing there, or worse, a second one with its own idea of the team. So the
 * front end has clang link what it needs of this folder, as bitcode, into each object, which then asks for
 * libgomp alone.
 *
 * Every call begins with a source location and most with a thread's number; neither is used. */
#ifndef HEDDLE_OPENMP_CALLS_H
#define HEDDLE_OPENMP_CALLS_H

#include "openmp/gomp.h"

#include <stdio.h>
#include <stdlib.h>

#define UNUSED __attribute__((unused))
#define CALLER UNUSED void *place, UNUSED int thread

__attribute__((noreturn)) static inline void give_up(const char *reason)
{
    fprintf(stderr, "heddle: OpenMP: %s\n", reason);
    abort();
}

#endif
