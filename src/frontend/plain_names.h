/* Older BANG C programs declare a kernel as a plain function in a file for g++, and launch it by its address.
 * They may declare it extern "C", and a half as an integer of 16 bits, whatever its definition says. */
#ifndef HEDDLE_FRONTEND_PLAIN_NAMES_H
#define HEDDLE_FRONTEND_PLAIN_NAMES_H

#include "frontend/job.h"

/* Gives each kernel in the object the names that such declarations have. They are weak, and beside clang's
 * for its stub. */
bool plain_names_give(const struct job *job, const char *object);

/* The same if it may be such a program's, though no flag says so: it is for no newer card, and launches
 * nothing. */
bool plain_names_offer(const struct job *job, const char *object);

#endif
