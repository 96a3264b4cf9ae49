/* What the calls that share memory have in common. */
#ifndef HEDDLE_API_IPC_H
#define HEDDLE_API_IPC_H

#include "api/api.h"

/* Each says why, if it refuses. */
enum status api_check_handle_type(unsigned type);
enum status api_check_pool_sharing(unsigned type);

#endif
