/* User objects: counted references to a program's own data, which graphs can hold for as long as they may
 * run. */
#ifndef HEDDLE_GRAPH_OBJECTS_H
#define HEDDLE_GRAPH_OBJECTS_H

#include "runtime/backend.h"

struct object;
struct holding; /* a set of objects, each with a count */

/* Each function that takes an object checks that it is a live one. */
enum status object_create(struct object **object, void (*destroy)(void *data), void *data, unsigned count);
enum status object_retain(struct object *object, unsigned count);
enum status object_release(struct object *object, unsigned count);

/* With `moves`, the references are the caller's and not new ones. */
enum status holdings_retain(struct holding **holdings, struct object *object, unsigned count, bool moves);
enum status holdings_release(struct holding **holdings, struct object *object, unsigned count);
enum status holdings_copy(struct holding **copy, const struct holding *holdings);
/* No destructor runs before `last_use`, which may be null, has been passed. */
void holdings_clear(struct holding **holdings, struct marker *last_use);

#endif
