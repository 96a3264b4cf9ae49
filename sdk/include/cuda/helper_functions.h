/* The helpers that need no device, for programs that follow the CUDA samples. */
#pragma GCC system_header

/* A project's own copy wins, wherever it is on the path. */
#if __has_include_next(<helper_functions.h>)
#include_next <helper_functions.h>
#elif !defined(COMMON_HELPER_FUNCTIONS_H_) && !defined(HELPER_FUNCTIONS_H)
#define COMMON_HELPER_FUNCTIONS_H_
#define HELPER_FUNCTIONS_H

#include <helper_image.h>
#include <helper_string.h>
#include <helper_timer.h>

#endif
