/* Commands of heddle-compile. Each takes its own name as argv[0], and returns the exit status. */
#ifndef HEDDLE_COMPILER_CPU_COMMANDS_H
#define HEDDLE_COMPILER_CPU_COMMANDS_H

int command_cpu(int argc, char **argv); /* one kernel of an image to a shared object */
int command_opt(int argc, char **argv); /* chosen passes over textual IR, for tests */

#endif
