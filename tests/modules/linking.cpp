// NVVM IR, PTX and an archive from C++, linked while the program runs, by nvJitLink and by the driver API.
// RUN: echo 'extern "C" __device__ int from_source(int x) { return 100 + x; }' >%t.cu
// RUN: rm -f %t.a && %nvcc -rdc=true -lib %t.cu -o %t.a
// RUN: g++ -I%home/cuda/nvvm/include %s -L%home/cuda/lib64 -lnvvm -lnvJitLink -Wl,-rpath,%home/cuda/lib64 -o %t
// RUN: %t %S/Inputs/kernel.nvvm %t.a %home/cuda 2>&1 | FileCheck %s
// CHECK: cuLinkAddData: theirs.cubin: error: this is neither PTX nor device code that Heddle made
// CHECK: all passed
// A second run finds each image in the cache. Only what failed is tried again.
// RUN: HEDDLE_LOG=cache %t %S/Inputs/kernel.nvvm %t.a %home/cuda 2>&1 | grep -c 'miss for' | grep -x 6
#include "Inputs/expect.h"

#include <cuda.h>
#include <fstream>
#include <nvJitLink.h>
#include <nvvm.h>
#include <sstream>
#include <vector>

static const char library[] = R"(
define i32 @lazy(i32 %x) { %y = add i32 %x, 1 ret i32 %y }
define void @unwanted() { call void @llvm.nvvm.unheard.of() ret void }
declare void @llvm.nvvm.unheard.of())";

static const char ptx[] = R"(.version 8.0
.target sm_80
.address_size 64
.func (.reg .f32 y) halve(.reg .f32 x) { mul.f32 y, x, 0f3f000000; ret; }
.weak .func (.param .b32 result) from_ptx(.param .b64 out, .param .b32 in)
{
    .reg .b64 p;
    .reg .f32 x;
    ld.param.b64 p, [out];
    ld.param.f32 x, [in];
    st.u32 [p], 1000;
    call (x), halve, (x);
    st.param.f32 [result], x;
    ret;
})";

static std::string contents(const std::string &path)
{
    std::stringstream text;
    text << std::ifstream(path).rdbuf();
    return text.str();
}

template <class Handle, class Size, class Get> std::string result(Handle handle, Size size, Get get)
{
    size_t bytes = 0;
    OK(size(handle, &bytes));
    std::string text(bytes, 'x');
    OK(get(handle, &text[0]));
    return text;
}

static bool has(const std::string &text, const char *part)
{
    return text.find(part) != std::string::npos;
}

// The result, or else the log.
static std::string compile(const std::string &ir, const std::string &libdevice, const char *option,
                           nvvmResult expected = NVVM_SUCCESS)
{
    nvvmProgram program;
    const char *options[] = {"-arch=compute_80", option};
    OK(nvvmCreateProgram(&program));
    OK(nvvmLazyAddModuleToProgram(program, library, sizeof library, "library"));
    OK(nvvmAddModuleToProgram(program, ir.data(), ir.size(), "main"));
    OK(nvvmLazyAddModuleToProgram(program, libdevice.data(), libdevice.size(), "libdevice"));
    GIVES(nvvmCompileProgram(program, 2, options), expected);
    std::string made = expected ? result(program, nvvmGetProgramLogSize, nvvmGetProgramLog)
                                : result(program, nvvmGetCompiledResultSize, nvvmGetCompiledResult);
    OK(nvvmDestroyProgram(&program));
    return made;
}

static std::string link(const std::vector<std::string> &inputs, nvJitLinkResult expected = NVJITLINK_SUCCESS)
{
    nvJitLinkHandle link;
    const char *options[] = {"-arch=sm_80", "-lto"};
    OK(nvJitLinkCreate(&link, 2, options));
    for (const std::string &input : inputs)
        OK(nvJitLinkAddData(link, NVJITLINK_INPUT_ANY, input.data(), input.size(), "input"));
    GIVES(nvJitLinkComplete(link), expected);
    std::string made = expected ? result(link, nvJitLinkGetErrorLogSize, nvJitLinkGetErrorLog)
                                : result(link, nvJitLinkGetLinkedCubinSize, nvJitLinkGetLinkedCubin);
    OK(nvJitLinkDestroy(&link));
    return made;
}

static void run(const void *image)
{
    CUmodule module;
    CUfunction kernel;
    CUdeviceptr out, total;
    int rows[32][8];
    float count = 0;
    void *arguments[] = {&out};
    OK(cuModuleLoadData(&module, image));
    OK(cuModuleGetFunction(&kernel, module, "kernel"));
    OK(cuModuleGetGlobal(&total, nullptr, module, "total"));
    OK(cuMemAlloc(&out, sizeof rows));
    OK(cuLaunchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, nullptr, arguments, nullptr));
    OK(cuMemcpyDtoH(rows, out, sizeof rows));
    OK(cuMemcpyDtoH(&count, total, sizeof count));
    EXPECT(count == 32);
    for (int t = 0; t < 32; t++) {
        int expected[] = {31 - t, t + (t < 31), (int)0xaaaaaaaa, t * t * t, 800, 17, 100 + t, 1000 + t / 2};
        for (int i = 0; i < 8; i++)
            EXPECT(rows[t][i] == expected[i]);
    }
    OK(cuMemFree(out));
    OK(cuModuleUnload(module));
}

static void link_by_driver(std::string text, const char *archive, const std::string &toolkit)
{
    char log[256] = "stale", foreign[] = "\177ELF .nv.info";
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)sizeof log}, *linked;
    CUlinkState link;
    OK(cuLinkCreate(2, options, values, &link));
    OK(cuLinkAddData(link, CU_JIT_INPUT_PTX, &text[0], text.size(), "kernel", 0, nullptr, nullptr));
    OK(cuLinkAddData(link, CU_JIT_INPUT_PTX, (void *)ptx, sizeof ptx, "input", 0, nullptr, nullptr));
    OK(cuLinkAddFile(link, CU_JIT_INPUT_LIBRARY, archive, 0, nullptr, nullptr));
    OK(cuLinkAddFile(link, CU_JIT_INPUT_LIBRARY, (toolkit + "/lib64/libcudadevrt.a").c_str(), 0, nullptr, nullptr));
    EXPECT(!*log);
    GIVES(cuLinkAddData(link, CU_JIT_INPUT_CUBIN, foreign, sizeof foreign, "theirs.cubin", 0, nullptr, nullptr),
          CUDA_ERROR_INVALID_IMAGE);
    EXPECT(has(log, "theirs.cubin"));
    OK(cuLinkComplete(link, &linked, nullptr));
    run(linked);
    OK(cuLinkDestroy(link));
}

int main(int, char **argv)
{
    CUcontext context;
    OK(cuInit(0));
    OK(cuDevicePrimaryCtxRetain(&context, 0));
    OK(cuCtxSetCurrent(context));
    std::string ir = contents(argv[1]), archive = contents(argv[2]), toolkit = argv[3];
    std::string libdevice = contents(toolkit + "/nvvm/libdevice/libdevice.10.bc");

    std::string lto = compile(ir, libdevice, "-gen-lto"), text = compile(ir, libdevice, "-opt=3");
    EXPECT(has(text, ".visible .entry kernel") && has(text, ".extern .func") && !has(text, "unwanted"));
    run(link({archive, lto, ptx}).data());
    link_by_driver(text, argv[2], toolkit);

    EXPECT(has(compile(ir, libdevice, "-made-up", NVVM_ERROR_INVALID_OPTION), "-made-up"));
    EXPECT(has(compile("\n\nnonsense", libdevice, "-g", NVVM_ERROR_COMPILATION), "main:3:1: error"));
    EXPECT(has(compile("declare void @unwanted() define void @f() { call void @unwanted() ret void }", libdevice, "-g",
                       NVVM_ERROR_COMPILATION),
               "llvm.nvvm.unheard.of is not supported"));
    compile("!nvvmir.version = !{!0} !0 = !{i32 1, i32 5}", libdevice, "-g", NVVM_ERROR_IR_VERSION_MISMATCH);
    EXPECT(has(link({lto, ptx}, NVJITLINK_ERROR_INTERNAL), "undefined device function 'from_source'"));
    EXPECT(has(link({lto, lto}, NVJITLINK_ERROR_INTERNAL), "defines 'kernel' more than once"));
    EXPECT(has(link({lto, ptx, compile("define i32 @from_source() { ret i32 0 }", libdevice, "-gen-lto")},
                    NVJITLINK_ERROR_INTERNAL),
               "'from_source' is called with 1 arguments, and defined with 0"));
    return finish();
}
