/* The device's printf. */
#ifndef HEDDLE_FORMAT_H
#define HEDDLE_FORMAT_H

/* Adds to the calling thread's output. primitives.def gives the layout of the arguments, and the result. */
int format_print(const char *format, const void *arguments);

#endif
