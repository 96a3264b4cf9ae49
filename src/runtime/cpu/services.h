/* What kernels call in the runtime. */
#ifndef HEDDLE_SERVICES_H
#define HEDDLE_SERVICES_H

#include "common/abi.h"

extern const struct abi_services services;

bool services_heap_holds(const void *address);

/* Frees all that kernels have allocated. */
void services_reset(void);

#endif
