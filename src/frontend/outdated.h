/* Refuses to link an object that release 0.1 compiled from a device source, if it passes a structure that has
 * since taken CUDA's layout. A new link would bind it to the new functions, where the runtime cannot tell. */
#ifndef HEDDLE_FRONTEND_OUTDATED_H
#define HEDDLE_FRONTEND_OUTDATED_H

/* `path` is an object or an archive. */
void outdated_refuse(const char *path);

#endif
