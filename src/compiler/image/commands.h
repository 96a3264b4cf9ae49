/* Commands of heddle-compile. Each takes its own name as argv[0], and returns the exit status. */
#ifndef HEDDLE_COMPILER_IMAGE_COMMANDS_H
#define HEDDLE_COMPILER_IMAGE_COMMANDS_H

int command_pack(int argc, char **argv);  /* clang's bitcode to an image */
int command_agree(int argc, char **argv); /* whether both passes lay out the parameters alike */
int command_link(int argc, char **argv);  /* relocatable images to one image */
int command_nvvm(int argc, char **argv);  /* NVVM IR to a relocatable image */
int command_ptx(int argc, char **argv);   /* an image without PTX to one with it */

#endif
