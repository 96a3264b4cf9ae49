/* Prepares MTGP32's parameters and states in the device's memory. */
#ifndef CURAND_MTGP32_HOST_H
#define CURAND_MTGP32_HOST_H

#include "curand.h"
#include "curand_mtgp32dc_p_11213.h"
#include <stdlib.h>
#include <string.h>

/* It frees `made`. */
static inline curandStatus_t __heddle_mtgp_send(void *device, void *made, size_t bytes)
{
    cudaError_t status = cudaMemcpy(device, made, bytes, cudaMemcpyHostToDevice);
    free(made);
    return status ? CURAND_STATUS_INITIALIZATION_FAILED : CURAND_STATUS_SUCCESS;
}

static inline curandStatus_t curandMakeMTGP32Constants(const mtgp32_params_fast_t sets[],
                                                       mtgp32_kernel_params_t *constants)
{
    mtgp32_kernel_params_t *made = (mtgp32_kernel_params_t *)malloc(sizeof *made);
    if (!made)
        return CURAND_STATUS_ALLOCATION_FAILED;
    made->mask[0] = sets->mask;
    for (int i = 0; i < CURAND_NUM_MTGP32_PARAMS; i++) {
        made->pos_tbl[i] = sets[i].pos;
        made->sh1_tbl[i] = sets[i].sh1;
        made->sh2_tbl[i] = sets[i].sh2;
        memcpy(made->param_tbl[i], sets[i].tbl, sizeof sets->tbl);
        memcpy(made->temper_tbl[i], sets[i].tmp_tbl, sizeof sets->tbl);
        memcpy(made->single_temper_tbl[i], sets[i].flt_tmp_tbl, sizeof sets->tbl);
    }
    return __heddle_mtgp_send(constants, made, sizeof *made);
}

static inline curandStatus_t curandMakeMTGP32KernelState(curandStateMtgp32_t *states,
                                                         const mtgp32_params_fast_t sets[],
                                                         mtgp32_kernel_params_t *constants, int count,
                                                         unsigned long long seed)
{
    if (count < 0 || count > CURAND_NUM_MTGP32_PARAMS)
        return CURAND_STATUS_OUT_OF_RANGE;
    curandStateMtgp32_t *made = (curandStateMtgp32_t *)calloc(count + 1, sizeof *made);
    if (!made)
        return CURAND_STATUS_ALLOCATION_FAILED;
    for (int i = 0; i < count; i++) {
        __heddle_mtgp_start(made[i].s, &sets[i], seed, i);
        made[i].pIdx = i;
        made[i].k = constants;
    }
    return __heddle_mtgp_send(states, made, count * sizeof *made);
}

#endif
