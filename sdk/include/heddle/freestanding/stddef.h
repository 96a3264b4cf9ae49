/* The one standard header that NVRTC's first attempt can find, as the SDK's own need it. Clang's others would
 * serve without the host's, but not alike: its int_fast16_t has another size. */
#ifndef HEDDLE_FREESTANDING_STDDEF_H
#define HEDDLE_FREESTANDING_STDDEF_H

typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;

#define NULL __null

#endif
