/* The release of the runtime API that Heddle presents. */
#ifndef __MUSART_VERSION_H__
#define __MUSART_VERSION_H__

#define __MUSA_API_VER_MAJOR__ 5
#define __MUSA_API_VER_MINOR__ 1
#define __MUSA_API_VER_PATCH__ 0
#define MUSART_VERSION 50100
#define __MUSART_API_VERSION MUSART_VERSION

#endif
