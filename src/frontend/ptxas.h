/* NVIDIA's assembler of PTX, as Triton and people call it. What it writes is an image, where NVIDIA's writes
 * a cubin. */
#ifndef HEDDLE_FRONTEND_PTXAS_H
#define HEDDLE_FRONTEND_PTXAS_H

/* `release` is the line that --version ends with. Returns the exit status. */
int ptxas_run(char **argv, const char *release);

#endif
