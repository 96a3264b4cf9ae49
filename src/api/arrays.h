/* What the calls for arrays, copies and textures share. */
#ifndef HEDDLE_API_ARRAYS_H
#define HEDDLE_API_ARRAYS_H

#include "api/api.h"
#include "runtime/array.h"

enum { API_TEXTURE_ALIGNMENT = 256 }; /* as the attribute says */

enum status api_read_format(struct texel_format *format, const struct cudaChannelFormatDesc *bits);
struct cudaChannelFormatDesc api_spell_format(struct texel_format format);

/* Restates a copy in terms of pitched memory alone. If it has an array, the runtime API counts its width and
 * the columns of both ends in texels, and the driver API in bytes. */
enum status api_replace_arrays(struct cudaMemcpy3DParms *copy, bool counts_texels);

/* For texture<> variables: the first comes before a launch, and the second after a reset. */
enum status api_refresh_references(void);
void api_forget_references(void);

#endif
