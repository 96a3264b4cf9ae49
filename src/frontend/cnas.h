/* Older BANG C projects build a kernel in two steps: cncc -S, and then Cambricon's assembler. What Heddle's
 * cncc -S writes is the host's assembly, with the image in it. */
#ifndef HEDDLE_FRONTEND_CNAS_H
#define HEDDLE_FRONTEND_CNAS_H

/* Returns the exit status. */
int cnas_run(char **argv);

#endif
