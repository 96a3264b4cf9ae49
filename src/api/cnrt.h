/* The parts of CNRT that are more than one of CUDA's calls. */
#ifndef HEDDLE_API_CNRT_H
#define HEDDLE_API_CNRT_H

#include "api/api.h"

#include <neuware/cnrt.h>

/* cnrt_devices.c */
enum status mlu_get_attribute(int *value, cnrtDeviceAttr_t attribute, int device);
enum status mlu_get_properties(cnrtDeviceProp_t *properties, int device);
enum status mlu_describe_pointer(cnrtPointerAttributes_t *attributes, const void *pointer);

/* cnrt_numbers.c */
enum status mlu_cast(const void *from, cnrtDataType_t from_type, void *to, cnrtDataType_t to_type, int count,
                     cnrtQuantizedParam_t quantisation, cnrtRoundingMode_t rounding);
enum status mlu_reshape_filters(void *to, const void *from, int n, int h, int w, int c, cnrtDataType_t type);
cnrtDataType_t mlu_older_type(cnrtDataType_V2_t type);
enum status mlu_create_quantisation(cnrtQuantizedParam_t *quantisation, int position, float scale,
                                    int offset);
enum status mlu_destroy_quantisation(cnrtQuantizedParam_t quantisation);

#endif
