/* All that this header has on a card is in bang.h. */
#ifndef HEDDLE_MLU_H
#define HEDDLE_MLU_H

#include <bang.h>

#endif
