/* BANG C. cncc includes this in every .mlu file; other compilers get the runtime's API and the keywords. */
#ifndef HEDDLE_BANG_H
#define HEDDLE_BANG_H

#include <bang/qualifiers.h>
#include <cnrt.h>

#ifdef __BANG__
#pragma clang system_header

#include <heddle/device.h>

#include <algorithm>
#include <type_traits>

#include <bang/numbers.h>
#include <bang/tasks.h>

#include <bang/operands.h>

#include <bang/conversions.h>
#include <bang/copies.h>
#include <bang/elementwise.h>

#include <bang/atomics.h>
#include <bang/reductions.h>
#include <bang/selections.h>
#include <bang/shapes.h>

#include <bang/maths.h>
#include <bang/matrices.h>
#include <bang/registers.h>
#endif

#endif
