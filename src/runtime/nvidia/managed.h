/* A managed variable stays in the host's program. Each card that has loaded it reaches it over the bus,
 * through an address that a symbol of its module holds. */
#ifndef HEDDLE_NVIDIA_MANAGED_H
#define HEDDLE_NVIDIA_MANAGED_H

#include "runtime/backend.h"

/* For the current card. `holder` is that symbol. */
enum status managed_share(void *variable, size_t bytes, void *holder);
void managed_withdraw(void *variable);

/* Gives the other cards back what a reset has taken from them. */
void managed_restore(void);

#endif
