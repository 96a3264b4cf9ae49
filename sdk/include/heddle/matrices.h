/* What mma.h and the targets agree on. Stored programs pass these numbers. Valid as C and as C++. */
#ifndef HEDDLE_MATRICES_H
#define HEDDLE_MATRICES_H

enum { __heddle_left, __heddle_right, __heddle_sum };

enum {
    __heddle_f16,
    __heddle_bf16,
    __heddle_tf32,
    __heddle_s8,
    __heddle_u8,
    __heddle_f32,
    __heddle_s32,
    __heddle_f64
};

#endif
