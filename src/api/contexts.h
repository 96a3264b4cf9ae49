/* Contexts, which the driver API shows and the runtime API uses in silence. Each thread has a stack of them,
 * whose top is the core's current one. */
#ifndef HEDDLE_API_CONTEXTS_H
#define HEDDLE_API_CONTEXTS_H

#include "api/api.h"

#include <cuda/cuda.h>

CUcontext contexts_current(void);       /* or null */
int contexts_number(CUcontext context); /* the core's, or negative if it is none */
CUcontext contexts_handle(int number);
bool contexts_is_active(int number);
uint64_t contexts_id(int number); /* never used again */

/* How calls begin. The runtime API's fall back on the primary context, and start it if need be. */
enum status contexts_check(void);
enum status contexts_check_or_start(void);
enum status contexts_use_primary(int device); /* in place of the current one */
bool contexts_is_created(void);               /* the current one, by cuCtxCreate */

enum status contexts_retain(CUcontext *context, CUdevice device);
enum status contexts_release(CUdevice device);
enum status contexts_reset(CUdevice device);
enum status contexts_create(CUcontext *context, const CUctxCreateParams *options, unsigned flags,
                            CUdevice device);
enum status contexts_destroy(CUcontext context);
enum status contexts_push(CUcontext context);
enum status contexts_pop(CUcontext *context);
enum status contexts_set(CUcontext context);
enum status contexts_check_flags(unsigned flags);
unsigned contexts_flags(void);
enum status contexts_link(int peer, unsigned flags, bool enable);
/* Waits for all of them. A fault in their work is not for this to report. */
enum status contexts_wait(int device);

#endif
