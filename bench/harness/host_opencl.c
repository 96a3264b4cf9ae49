/* The OpenCL host. It runs on the first CPU device, and reads each kernel, with prelude.cl
 * already in front, from NAME.cl in the current folder. */
#define CL_TARGET_OPENCL_VERSION 300
#include "case.h"
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_program program;
static cl_kernel kernel;
static cl_mem buffer[MAX_ARGS];
static cl_int status;
static char text[1 << 16];

#define CHECK(result) check(result, __LINE__)
static void check(cl_int result, int line)
{
    if (result != CL_SUCCESS) {
        fprintf(stderr, "OpenCL: error %d at line %d\n", result, line);
        exit(2);
    }
}

static void start(void)
{
    cl_platform_id platform;
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    CHECK(status);
    queue = clCreateCommandQueueWithProperties(context, device, NULL, &status);
    CHECK(status);
}

static const char *read_source(const char *name)
{
    snprintf(text, sizeof text, "%s.cl", name);
    FILE *file = fopen(text, "r");
    if (!file) {
        perror(text);
        exit(2);
    }
    text[fread(text, 1, sizeof text - 1, file)] = 0;
    fclose(file);
    return text;
}

int device_open(const Case *c)
{
    if (!context)
        start();
    const char *source = read_source(c->name);
    program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    CHECK(status);
    if (clBuildProgram(program, 1, &device, "-cl-std=CL3.0", NULL, NULL) != CL_SUCCESS) {
        CHECK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof text, text, NULL));
        if (strstr(text, "no sub-group shuffles")) {
            clReleaseProgram(program);
            return 0;
        }
        fputs(text, stderr);
        exit(2);
    }
    kernel = clCreateKernel(program, c->name, &status);
    CHECK(status);
    for (int i = 0; i < c->args; i++) {
        if (c->arg[i].data) {
            buffer[i] = clCreateBuffer(context, CL_MEM_READ_WRITE, c->arg[i].bytes, NULL, &status);
            CHECK(status);
            CHECK(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffer[i]));
        } else {
            CHECK(clSetKernelArg(kernel, i, sizeof c->arg[i].scalar, &c->arg[i].scalar));
        }
    }
    return 1;
}

void device_write(const Case *c, int arg, const void *from)
{
    CHECK(clEnqueueWriteBuffer(queue, buffer[arg], CL_TRUE, 0, c->arg[arg].bytes, from, 0, NULL, NULL));
}

void device_read(const Case *c, int arg, void *to)
{
    CHECK(clEnqueueReadBuffer(queue, buffer[arg], CL_TRUE, 0, c->arg[arg].bytes, to, 0, NULL, NULL));
}

void device_launch(const Case *c)
{
    size_t local[] = {c->block.x, c->block.y, c->block.z};
    size_t global[] = {local[0] * c->grid.x, local[1] * c->grid.y, local[2] * c->grid.z};
    cl_uint dims = global[2] > 1 ? 3 : global[1] > 1 ? 2 : 1;
    CHECK(clEnqueueNDRangeKernel(queue, kernel, dims, NULL, global, local, 0, NULL, NULL));
    CHECK(clFinish(queue));
}

void device_close(const Case *c)
{
    for (int i = 0; i < c->args; i++)
        if (c->arg[i].data)
            clReleaseMemObject(buffer[i]);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
}
