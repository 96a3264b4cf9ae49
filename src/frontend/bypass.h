/* MUSA's SDK has commands named clang and clang++, and projects use them for their kernels. With that SDK on
 * PATH they hide the user's own, so a command line with nothing of MUSA's on it goes to the clang that it was
 * meant for. */
#ifndef HEDDLE_FRONTEND_BYPASS_H
#define HEDDLE_FRONTEND_BYPASS_H

/* Returns only if the command line is the front end's to handle. */
void bypass_unless_ours(char **argv);

#endif
