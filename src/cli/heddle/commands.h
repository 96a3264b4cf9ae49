/* The subcommands of heddle. Each takes its arguments from its own name on, and returns the exit status. */
#ifndef HEDDLE_CLI_COMMANDS_H
#define HEDDLE_CLI_COMMANDS_H

int command_run(char **arguments);
int command_python(char **arguments);
int command_check(char **arguments);
int command_sanitizer(char **arguments); /* as compute-sanitizer */
int command_profile(char **arguments);
int command_nsight(char **arguments); /* as ncu or nsys */
int command_nvprof(char **arguments);
int command_env(char **arguments);
int command_link(char **arguments);
int command_devices(char **arguments);
int command_doctor(char **arguments);

#endif
