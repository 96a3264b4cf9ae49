/* The last step of a job whose sources have all become objects. */
#ifndef HEDDLE_FRONTEND_LINK_H
#define HEDDLE_FRONTEND_LINK_H

#include "frontend/job.h"

bool link_program(const struct job *job, const char *output);
bool link_archive(const struct job *job, const char *output);

/* device_link.c. The job's objects and archives. */
Words *link_list_files(const struct job *job);

/* The names that they expect a device link to define. */
Words *device_link_names(const struct job *job);

/* Writes the object that defines them, which is empty if there are none. */
bool device_link(const struct job *job, const Words *names, const char *output);
bool device_link_images(const struct job *job, const char *image); /* into a bare image */

#endif
