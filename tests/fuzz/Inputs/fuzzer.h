#ifndef HEDDLE_FUZZER_H
#define HEDDLE_FUZZER_H

#include <stddef.h>
#include <stdint.h>

/* Each target defines it. It aborts if the code under test does wrong. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A target may define the first, and use the second in it. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t limit, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t limit);

#endif
