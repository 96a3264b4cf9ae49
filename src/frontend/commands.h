/* The command lines for clang's two passes and for the host's compiler. The caller adds what to read and
 * write. */
#ifndef HEDDLE_FRONTEND_COMMANDS_H
#define HEDDLE_FRONTEND_COMMANDS_H

#include "frontend/job.h"

enum side { SIDE_DEVICE, SIDE_HOST, SIDES };

/* Clang, with all that can change the meaning of the prelude: the headers that every device source starts
 * with. */
Words *command_for_prelude(const struct job *job, enum side side);
char *command_prelude_path(void);

/* Adds the rest of the user's macros and folders. */
void command_add_user_flags(const struct job *job, Words *command);

/* The compiler that builds plain C and C++, and links. */
Words *command_for_host_compiler(const struct job *job);
Words *command_for_host_source(const struct job *job, const struct input *source);

/* The architecture of NVIDIA's that the code is compiled for, whatever the dialect. */
int command_architecture(const struct job *job);
/* The oldest of NVIDIA's cards that must be able to load the job's PTX. */
int command_oldest_architecture(const struct job *job);

#endif
