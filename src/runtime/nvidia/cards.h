/* The cards that the program may use, and their contexts. A device's number is its place among them. */
#ifndef HEDDLE_NVIDIA_CARDS_H
#define HEDDLE_NVIDIA_CARDS_H

#include "runtime/nvidia/driver.h"

/* The back end's hooks. */
enum status cards_open(struct hardware *about);
enum status card_begin_context(unsigned flags);
void card_end_context(void);
void card_reset(void);
bool card_attribute(int device, int number, int *value);
enum status card_apply(int setting, size_t value);
enum status card_link_attribute(int *value, int number, int device, int peer);
enum status card_link(int peer, bool enable);

/* Makes the driver's context the thread's own, which it needs for most calls. The first call creates a
 * primary one. */
enum status card_enter(int context);

int card_handle(int device);
unsigned card_resets(int context); /* how often the driver's context of that number has ended */

#endif
