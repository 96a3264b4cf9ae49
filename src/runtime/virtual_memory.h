/* Ranges of addresses that a program reserves, and the memory that it maps in them. Neither belongs to a
 * context. Each function checks its handles and ranges. */
#ifndef HEDDLE_VIRTUAL_MEMORY_H
#define HEDDLE_VIRTUAL_MEMORY_H

#include "runtime/memory.h"

/* Physical memory, which lasts while the program holds it or has it mapped. */
struct backing;

enum status virtual_reserve(void **start, size_t bytes, size_t alignment, void *wish);
enum status virtual_unreserve(void *start, size_t bytes);

enum status backing_create(struct backing **backing, struct physical wanted);
enum status backing_import(struct backing **backing, int file);
enum status backing_export(int *file, struct backing *backing);
enum status backing_describe(struct physical *physical, struct backing *backing);
enum status backing_retain(struct backing **backing, const void *address); /* which is mapped there */
enum status backing_release(struct backing *backing);

enum status virtual_map(void *start, size_t bytes, struct backing *backing);
/* These two take whole mappings, with no gaps between them. No work uses those that are unmapped. */
enum status virtual_permit(void *start, size_t bytes, int device, enum rights rights);
enum status virtual_unmap(void *start, size_t bytes);

#endif
