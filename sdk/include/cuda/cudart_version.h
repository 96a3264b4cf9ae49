/* The release of the runtime API that Heddle presents. */
#ifndef __CUDART_VERSION_H__
#define __CUDART_VERSION_H__

#define __CUDA_API_VER_MAJOR__ 13
#define __CUDA_API_VER_MINOR__ 0
#define CUDART_VERSION 13000
#define __CUDART_API_VERSION CUDART_VERSION

#endif
