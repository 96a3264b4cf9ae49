/* Peer access. It goes one way, from a context to one of another device, and lasts until either ends. */
#ifndef HEDDLE_PEERS_H
#define HEDDLE_PEERS_H

#include "runtime/backend.h"

enum status peers_link(int peer, bool enable); /* from the current context */
bool peers_reach(int context, int peer);       /* always, within one device */
void peers_reset(void);

#endif
