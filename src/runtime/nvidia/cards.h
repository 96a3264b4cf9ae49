/* The cards that the program may use, and their contexts. A device's number is its place among them. */
#ifndef HEDDLE_NVIDIA_CARDS_H
#define HEDDLE_NVIDIA_CARDS_H

#include "runtime/nvidia/driver.h"

/* The back end's hooks. */
enum status cards_open(struct hardware *about);
void card_reset(void);
bool card_attribute(int device, int number, int *value);
enum status card_apply(int setting, size_t value);
enum status card_link_attribute(int *value, int number, int device, int peer);
enum status card_link(int peer, bool enable);

/* Makes the device's context the thread's own, which the driver needs for most calls. The first call creates
 * it. */
enum status card_enter(int device);

int card_handle(int device);
unsigned card_resets(int device); /* how often it has lost its context */

#endif
