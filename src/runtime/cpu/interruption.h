/* Control-C names the kernel that was running. */
#ifndef HEDDLE_INTERRUPTION_H
#define HEDDLE_INTERRUPTION_H

/* Does nothing if the program handles or ignores SIGINT itself. */
void interruption_watch(void);

#endif
