/* The card's own arrays, textures and surfaces. */
#ifndef HEDDLE_NVIDIA_ARRAYS_H
#define HEDDLE_NVIDIA_ARRAYS_H

#include "runtime/view.h"

enum status card_create_array(struct mipmap *mipmap);
void card_destroy_array(struct mipmap *mipmap);
enum status card_create_view(struct view *view);
void card_destroy_view(unsigned long long object, bool is_surface);

#endif
