/* The types of surfaces, which are with those of textures. */
#ifndef __SURFACE_TYPES_H__
#define __SURFACE_TYPES_H__

#include "texture_types.h"

#endif
