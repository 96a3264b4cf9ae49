/* The driver API. entries.c exports each row of its table in both spellings; these are the meanings that the
 * runtime API lacks. */
#ifndef HEDDLE_API_DRIVER_H
#define HEDDLE_API_DRIVER_H

#include "api/contexts.h"
#include "api/modules.h"
#include "runtime/virtual_memory.h"

/* A struct of this API as the runtime API's one of the same layout. */
#define RESTATE(type, value)     \
    ((union {                    \
         __typeof__(value) from; \
         type to;                \
     }){value}                   \
         .to)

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
enum status devices_affinity(int *is_supported, CUexecAffinityType type, CUdevice device);
enum status devices_state(CUdevice device, unsigned *flags, int *is_active);
enum status devices_set_context_flags(unsigned flags);
enum status devices_context_id(unsigned long long *id, CUcontext context);
enum status devices_context_version(unsigned *version, CUcontext context);

/* code.c */
enum status modules_load(CUmodule *module, const void *code, unsigned count, const CUjit_option *options,
                         void **values);
enum status modules_load_file(CUmodule *module, const char *path);
/* Links relocatable code alone, and makes the PTX that a card lacks. It frees the image if it fails. */
enum status code_complete(void **image);
/* Both give an image for the caller to free. `limit` may be SIZE_MAX. */
enum status code_read(void **image, const void *code, size_t limit);
enum status code_read_file(void **image, const char *path);
/* Likewise, for a module or a library: an error in PTX also goes to the log that the options name. */
enum status code_read_logged(void **image, const void *code, size_t limit, unsigned count,
                             const CUjit_option *options, void **values);
/* Fills in the options that are answers. The logs stay empty: messages go to standard error. */
enum status code_answer_options(unsigned count, const CUjit_option *options, void **values);

/* links.c */
enum status links_create(CUlinkState *link, unsigned count, const CUjit_option *options, void **values);
enum status links_add(CUlinkState link, const void *code, size_t bytes);
enum status links_add_file(CUlinkState link, CUjitInputType kind, const char *path);
enum status links_complete(CUlinkState link, void **code, size_t *bytes);
enum status links_destroy(CUlinkState link);

/* libraries.c */
enum status libraries_module(CUmodule *module, CUlibrary library);
enum status kernels_function(CUfunction *function, CUkernel kernel);
enum status kernels_library(CUlibrary *library, CUkernel kernel);
enum status kernels_attribute(int *value, CUfunction_attribute attribute, CUkernel kernel, CUdevice device);
enum status kernels_set_cache(CUkernel kernel, CUfunc_cache preference, CUdevice device);
enum status kernels_name(const char **name, CUkernel kernel);
enum status kernels_parameter(CUkernel kernel, size_t index, size_t *offset, size_t *bytes);

/* functions.c */
enum status functions_launch(const CUlaunchConfig *config, CUfunction function, void **arguments,
                             void **extra);
/* Gives a list of the arguments that `extra` holds, in one block for the caller to free. */
enum status functions_unpack(void ***arguments, CUfunction function, void **extra);
enum status functions_attribute(int *value, CUfunction_attribute attribute, CUfunction function);
enum status functions_best_block(int *blocks, int *threads, CUfunction function,
                                 CUoccupancyB2DSize shared_bytes_for, size_t shared_bytes, int most_threads,
                                 unsigned flags);
enum status functions_load(CUfunctionLoadingState *state, CUfunction function);
enum status functions_loading_mode(CUmoduleLoadingMode *mode);

/* pointers.c */
enum status pointers_allocate_rows(CUdeviceptr *address, size_t *pitch, size_t width, size_t height,
                                   unsigned element_bytes);
enum status pointers_range(CUdeviceptr *start, size_t *bytes, CUdeviceptr address);
enum status pointers_attribute(void *value, CUpointer_attribute attribute, CUdeviceptr address);
enum status pointers_attributes(unsigned count, const CUpointer_attribute *attributes, void **values,
                                CUdeviceptr address);
enum status pointers_set_attribute(const void *value, CUpointer_attribute attribute, CUdeviceptr address);

/* mappings.c */
enum status mappings_granularity(size_t *bytes, const CUmemAllocationProp *properties,
                                 CUmemAllocationGranularity_flags which);
enum status mappings_create(CUmemGenericAllocationHandle *handle, size_t bytes,
                            const CUmemAllocationProp *properties, unsigned long long flags);
enum status mappings_describe(CUmemAllocationProp *properties, CUmemGenericAllocationHandle handle);
enum status mappings_map(CUdeviceptr start, size_t bytes, size_t offset, CUmemGenericAllocationHandle handle,
                         unsigned long long flags);
enum status mappings_unmap(CUdeviceptr start, size_t bytes);
enum status mappings_set_access(CUdeviceptr start, size_t bytes, const CUmemAccessDesc *list, size_t count);
enum status mappings_access(unsigned long long *flags, const CUmemLocation *location, CUdeviceptr address);
enum status mappings_export(void *file, CUmemGenericAllocationHandle handle, CUmemAllocationHandleType type,
                            unsigned long long flags);
enum status mappings_import(CUmemGenericAllocationHandle *handle, void *file, CUmemAllocationHandleType type);

/* copies.c. A null `stream` asks for the synchronous form. */
enum status copies_between(CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context,
                           size_t bytes, const CUstream *stream);
enum status copies_plane(const CUDA_MEMCPY2D *copy, const CUstream *stream);
enum status copies_volume(const CUDA_MEMCPY3D *copy, const CUstream *stream);
enum status copies_volume_between(const CUDA_MEMCPY3D_PEER *copy, const CUstream *stream);
enum status copies_translate(struct cudaMemcpy3DParms *same, const CUDA_MEMCPY3D *copy);
/* The width counts elements, each of `size` bytes. */
enum status copies_fill(CUdeviceptr to, size_t pitch, uint32_t value, size_t size, size_t width,
                        size_t height, const CUstream *stream);

/* arrays.c */
enum status arrays_create(CUarray *array, const CUDA_ARRAY3D_DESCRIPTOR *about);
enum status arrays_create_flat(CUarray *array, const CUDA_ARRAY_DESCRIPTOR *about);
enum status arrays_create_mipmap(CUmipmappedArray *mipmap, const CUDA_ARRAY3D_DESCRIPTOR *about,
                                 unsigned levels);
enum status arrays_describe(CUDA_ARRAY3D_DESCRIPTOR *about, CUarray array);
enum status arrays_describe_flat(CUDA_ARRAY_DESCRIPTOR *about, CUarray array);
enum status textures_create(CUtexObject *texture, const CUDA_RESOURCE_DESC *resource,
                            const CUDA_TEXTURE_DESC *how);
enum status textures_resource(CUDA_RESOURCE_DESC *resource, unsigned long long object, bool is_surface);
enum status textures_sampling(CUDA_TEXTURE_DESC *how, CUtexObject texture);
enum status textures_longest(size_t *texels, CUarray_format format, unsigned channels, CUdevice device);
enum status surfaces_create(CUsurfObject *surface, const CUDA_RESOURCE_DESC *resource);

/* nodes.c. The calls for one kind of node widen their parameters to those for any, or to null. */
CUgraphNodeParams *nodes_widen(CUgraphNodeParams *any, size_t offset, const void *own, size_t bytes);
#define ANY_NODE(member, own, ...) \
    nodes_widen(&(CUgraphNodeParams){__VA_ARGS__}, offsetof(CUgraphNodeParams, member), own, sizeof *(own))
#define KERNEL_NODE(own) ANY_NODE(kernel, own, .type = CU_GRAPH_NODE_TYPE_KERNEL, .kernel.ctx = NULL)
#define COPY_NODE(own, context) \
    ANY_NODE(memcpy.copyParams, own, .type = CU_GRAPH_NODE_TYPE_MEMCPY, .memcpy.copyCtx = (context))
#define FILL_NODE(own, context) \
    ANY_NODE(memset, own, .type = CU_GRAPH_NODE_TYPE_MEMSET, .memset.ctx = (context))
enum status nodes_add(CUgraphNode *node, CUgraph graph, const CUgraphNode *dependencies, size_t count,
                      CUgraphNodeParams *parameters);
enum status nodes_set(CUgraphNode node, const CUgraphNodeParams *parameters);
enum status nodes_replace(CUgraphExec executable, CUgraphNode node, const CUgraphNodeParams *parameters);
enum status nodes_kernel(CUgraphNode node, void *parameters, size_t bytes); /* in either revision */
enum status nodes_copy(CUgraphNode node, CUDA_MEMCPY3D *copy);
enum status nodes_condition(CUgraphConditionalHandle *handle, CUgraph graph, CUcontext context,
                            unsigned initial, unsigned flags);

/* streams.c */
enum status streams_context(CUstream stream, CUcontext *context, CUgreenCtx *green);
enum status streams_wait_value(CUstream stream, CUdeviceptr address, uint64_t value, unsigned bytes,
                               unsigned flags);
enum status streams_write_value(CUstream stream, CUdeviceptr address, uint64_t value, unsigned bytes,
                                unsigned flags);
enum status streams_batch(CUstream stream, unsigned count, const CUstreamBatchMemOpParams *batch,
                          unsigned flags);

#endif
