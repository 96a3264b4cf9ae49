/* The ways in which operations run. */
#ifndef HEDDLE_BLAS_RUNS_H
#define HEDDLE_BLAS_RUNS_H

#include "libraries/blas/call.h"

typedef bool Run(struct call *call, const struct form *form);

Run run_fortran; /* passes the form's arguments on as they are */
Run run_dot, run_norm, run_gemv, run_gemm, run_trmm, run_syrkx, run_herkx;
Run run_scal, run_real_scal, run_amax, run_amin, run_geam, run_dgmm, run_syr2;
Run run_getrf, run_getri, run_getrs, run_matinv, run_geqrf, run_gels;
Run run_matmul;

/* Fortran takes everything by address, and ignores what it is given beyond its parameters. */
enum { FORTRAN_ARGUMENTS = 2 * MAX_ARGUMENTS };
void fortran_call(void *function, const void *const arguments[FORTRAN_ARGUMENTS]);
#define FORTRAN(function, ...) fortran_call(function, (const void *const[FORTRAN_ARGUMENTS]){__VA_ARGS__})

void copy_matrix(const struct call *call, const void *to, int to_step, const void *from, int from_step,
                 int rows, int columns);

/* The loops that OpenBLAS lacks, or in which it treats NaN otherwise than cuBLAS, for the call's type. */
struct loops {
    void (*scal)(const struct call *call);
    void (*amax)(const struct call *call);
    void (*amin)(const struct call *call);
    void (*geam)(const struct call *call);
    void (*dgmm)(const struct call *call);
    void (*syr2)(const struct call *call);
    int (*factorise)(const struct call *call); /* with no pivoting; returns LAPACK's info */
    int (*first_zero_pivot)(const struct call *call);
    void (*set_identity)(const struct call *call); /* in c */
    bool (*is_zero)(const void *value);
};

const struct loops *loops_for(const struct call *call);

#endif
