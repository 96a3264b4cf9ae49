/* A case is two files in one folder. NAME.cu holds the kernel NAME. NAME.c holds NAME_case(),
 * which adds the kernel's arguments in order and sets the launch shape and the reference. */
#ifndef CASE_H
#define CASE_H
#include <stddef.h>
#ifdef __cplusplus
extern "C" {
#endif

enum { MAX_ARGS = 12 };

typedef struct {
    unsigned x, y, z;
} Dim;

typedef struct {
    void *data; /* the host's copy of a buffer; NULL for a scalar */
    size_t bytes;
    int is_float;
    union {
        int i;
        float f;
    } scalar;
} Arg;

typedef struct {
    const char *name;
    int scale; /* multiplies the amount of work */
    Dim grid, block;
    Arg arg[MAX_ARGS];
    int args;
    void (*reference)(void); /* does the kernel's job, in place, on the host's buffers */
    double abs_tol, rel_tol; /* for float buffers; the others must match exactly */
    double outliers;         /* share of a buffer that may miss, for chaotic results */
    int batch;               /* launches per timing */
    unsigned seed;
} Case;

/* A new buffer holds a poison value, and so does a tail past its end that must stay intact. */
float *float_buffer(Case *c, size_t count);
int *int_buffer(Case *c, size_t count);
float *random_floats(Case *c, size_t count, float low, float high);
void int_arg(Case *c, int value);
void float_arg(Case *c, float value);
unsigned random_bits(Case *c);

/* For work that grows as side^power: the side that gives c->scale times the work of `base`. */
int scaled_side(const Case *c, int base, int power);

/* Sets the block, and the smallest grid that covers `threads`. */
void cover(Case *c, Dim threads, Dim block);

/* What each host implements. */
int device_open(const Case *c); /* 0 if the device lacks a feature that the kernel needs */
void device_write(const Case *c, int arg, const void *from);
void device_read(const Case *c, int arg, void *to);
void device_launch(const Case *c); /* launches and waits for the end */
void device_close(const Case *c);

#ifdef __cplusplus
}
#endif
#endif
