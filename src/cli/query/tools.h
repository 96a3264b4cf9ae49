/* The vendors' query tools. Each takes its whole command line and returns the exit status.
 * They keep the layouts that scripts parse, and show N/A for what the runtime does not measure. */
#ifndef HEDDLE_CLI_TOOLS_H
#define HEDDLE_CLI_TOOLS_H

int tool_nvidia_smi(char **arguments);
int tool_device_query(char **arguments);
int tool_mthreads_gmi(char **arguments);
int tool_musa_info(char **arguments);
int tool_musa_version(char **arguments);
int tool_cnmon(char **arguments);

#endif
