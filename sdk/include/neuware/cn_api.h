/* Heddle does not have Cambricon's driver API. Programs include this header for CNRT's sake too, so it gives
 * the types that they keep in their own structs, and no calls. */
#ifndef CN_API_H_
#define CN_API_H_

#include <cnrt.h>

typedef enum { CN_SUCCESS } CNresult;
typedef uint64_t CNdev, CNaddr;
typedef struct CNcontext_st *CNcontext;

#endif
