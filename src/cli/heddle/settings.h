/* The environment variables that point other programs at Heddle. Each call exits if they cannot. */
#ifndef HEDDLE_CLI_SETTINGS_H
#define HEDDLE_CLI_SETTINGS_H

/* Prints those of the SDKs, as commands of a POSIX shell. */
void settings_print(void);

/* Sets those in this process, and with them the ones that make Heddle the CUDA that Python finds. */
void settings_apply_for_python(void);

#endif
