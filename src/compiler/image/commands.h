/* The commands of heddle-compile. Each takes its own name as argv[0], and returns the exit status. */
#ifndef HEDDLE_COMPILER_COMMANDS_H
#define HEDDLE_COMPILER_COMMANDS_H

int command_pack(int argc, char **argv);  /* clang's bitcode to an image */
int command_agree(int argc, char **argv); /* whether both passes lay out the parameters alike */
int command_link(int argc, char **argv);  /* relocatable images to one image */
int command_cpu(int argc, char **argv);   /* one kernel of an image to a shared object */
int command_opt(int argc, char **argv);   /* chosen passes over textual IR, for tests */

#endif
