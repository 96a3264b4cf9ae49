/* The driver API. entries.c exports each row of its table in both spellings; these are the meanings that the
 * runtime API lacks. */
#ifndef HEDDLE_API_DRIVER_H
#define HEDDLE_API_DRIVER_H

#include "api/contexts.h"
#include "api/modules.h"

/* addresses.c */
enum status addresses_find(void **function, CUdriverProcAddressQueryResult *outcome, const char *name,
                           int version, cuuint64_t flags);
enum status addresses_require(void **function, const char *name, int version, cuuint64_t flags);
enum status addresses_refuse_table(const void **table);

/* devices.c. A null `context` is the current one. */
enum status devices_of_context(CUdevice *device, CUcontext context);
enum status devices_synchronise(CUcontext context);
enum status devices_get(CUdevice *device, int ordinal);
enum status devices_name(char *name, int size, CUdevice device);
enum status devices_uuid(CUuuid *uuid, CUdevice device);
enum status devices_memory(size_t *bytes, CUdevice device);
enum status devices_capability(int *major, int *minor, CUdevice device);
enum status devices_set_flags(CUdevice device, unsigned flags);
enum status devices_link(CUcontext peer, unsigned flags, bool enable);

/* code.c */
enum status modules_load(CUmodule *module, const void *code, unsigned count, const CUjit_option *options,
                         void **values);
enum status modules_load_file(CUmodule *module, const char *path);
/* Links relocatable code alone, and makes the PTX that a card lacks. It frees the image if it fails. */
enum status code_complete(void **image);
/* Both give an image for the caller to free. `limit` may be SIZE_MAX. */
enum status code_read(void **image, const void *code, size_t limit);
enum status code_read_file(void **image, const char *path);
/* Fills in the options that are answers. The logs stay empty: messages go to standard error. */
enum status code_answer_options(unsigned count, const CUjit_option *options, void **values);

/* links.c */
enum status links_create(CUlinkState *link, unsigned count, const CUjit_option *options, void **values);
enum status links_add(CUlinkState link, const void *code, size_t bytes, const char *name);
enum status links_add_file(CUlinkState link, CUjitInputType kind, const char *path);
enum status links_complete(CUlinkState link, void **code, size_t *bytes);
enum status links_destroy(CUlinkState link);
enum status links_link_alone(void **image); /* frees a relocatable image, and gives a whole one or null */

/* libraries.c */
enum status libraries_load(CUlibrary *library, const void *code, const CUjit_option *jit_options,
                           void **jit_values, unsigned jit_count, const CUlibraryOption *options,
                           unsigned count);
enum status libraries_load_file(CUlibrary *library, const char *path, const CUjit_option *jit_options,
                                void **jit_values, unsigned jit_count, const CUlibraryOption *options,
                                unsigned count);
enum status libraries_module(CUmodule *module, CUlibrary library);
enum status libraries_kernel(CUkernel *kernel, CUlibrary library, const char *name);
enum status libraries_variable(CUdeviceptr *address, size_t *bytes, CUlibrary library, const char *name);
enum status kernels_function(CUfunction *function, CUkernel kernel);
enum status kernels_attribute(int *value, CUfunction_attribute attribute, CUkernel kernel, CUdevice device);
enum status kernels_set_attribute(CUfunction_attribute attribute, int value, CUkernel kernel,
                                  CUdevice device);
enum status kernels_name(const char **name, CUkernel kernel);
enum status kernels_parameter(CUkernel kernel, size_t index, size_t *offset, size_t *bytes);

/* functions.c */
enum status functions_launch(const CUlaunchConfig *config, CUfunction function, void **arguments,
                             void **extra);
enum status functions_attribute(int *value, CUfunction_attribute attribute, CUfunction function);
enum status functions_best_block(int *blocks, int *threads, CUfunction function,
                                 CUoccupancyB2DSize shared_bytes_for, size_t shared_bytes, int most_threads);

/* pointers.c. A null `stream` asks for the synchronous form. */
enum status pointers_allocate_rows(CUdeviceptr *address, size_t *pitch, size_t width, size_t height,
                                   unsigned element_bytes);
enum status pointers_copy_between(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                                  CUcontext from_context, size_t bytes);
enum status pointers_range(CUdeviceptr *start, size_t *bytes, CUdeviceptr address);
enum status pointers_attribute(void *value, CUpointer_attribute attribute, CUdeviceptr address);
enum status pointers_fill(CUdeviceptr to, uint32_t value, size_t size, size_t count, const CUstream *stream);

/* arrays.c. A null `stream` asks for the synchronous form. */
enum status arrays_create(CUarray *array, const CUDA_ARRAY3D_DESCRIPTOR *about);
enum status arrays_create_flat(CUarray *array, const CUDA_ARRAY_DESCRIPTOR *about);
enum status arrays_copy(const CUDA_MEMCPY3D *copy, const CUstream *stream);
enum status arrays_copy_flat(const CUDA_MEMCPY2D *copy, const CUstream *stream);
enum status textures_create(CUtexObject *texture, const CUDA_RESOURCE_DESC *resource,
                            const CUDA_TEXTURE_DESC *how);
enum status surfaces_create(CUsurfObject *surface, const CUDA_RESOURCE_DESC *resource);

#endif
