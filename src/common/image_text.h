/* An image as text: its PTX, and then the whole image in a comment. NVIDIA's tools read the first part, and
 * Heddle loads the second, on any device. */
#ifndef HEDDLE_IMAGE_TEXT_H
#define HEDDLE_IMAGE_TEXT_H

#include "common/image.h"

/* The caller frees both results, which are null if there is too little memory. */
char *image_to_text(const struct image *image);
/* Also null if the text holds no image, or if its PTX has been changed since. */
void *image_from_text(const char *text, size_t length);

bool image_text_is_marked(const char *text, size_t length); /* as holding an image, changed or not */

#endif
