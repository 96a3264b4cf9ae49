/* Heddle has no cuSOLVER. This header and cusolverDn.h have the types that PyTorch's headers name. */
#pragma once

typedef enum { CUSOLVER_STATUS_SUCCESS } cusolverStatus_t;
