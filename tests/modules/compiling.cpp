// Compiling while a program runs: headers, options, names of templates, and errors.
// RUN: %nvcc %s -lnvrtc -lcuda -o %t && %t
// RUN: sed -E -e 's/--gpu-architecture=compute_80/--offload-arch=mp_31/' -f %S/../../sdk/rename.sed %s >%t.musa.cpp
// RUN: %mcc %t.musa.cpp -I%S -lmtrtc -lmusa -o %t.musa && %t.musa
#include "Inputs/expect.h"

#include <cuda.h>
#include <nvrtc.h>

static const char source[] = R"(
#include "parts/step.h"
namespace space { __device__ int total; }
int twice(int value) { return 2 * value; }
template <int N> __global__ void add() { atomicAdd(&space::total, twice(N) + STEP + EXTRA); }
)";

template <class Size, class Get> std::string result(nvrtcProgram program, Size size, Get get)
{
    size_t bytes = 0;
    OK(size(program, &bytes));
    std::string text(bytes, 'x');
    OK(get(program, &text[0]));
    return text;
}

static void run(nvrtcProgram program, const std::string &code)
{
    const char *kernel = "", *variable = "";
    CUmodule module;
    CUfunction add;
    CUdeviceptr address;
    int total = 0;
    OK(nvrtcGetLoweredName(program, "add<3 + 4>", &kernel));
    OK(nvrtcGetLoweredName(program, "&space::total", &variable));
    OK(cuModuleLoadData(&module, code.data()));
    OK(cuModuleGetFunction(&add, module, kernel));
    OK(cuModuleGetGlobal(&address, nullptr, module, variable));
    OK(cuLaunchKernel(add, 1, 1, 1, 10, 1, 1, 0, nullptr, nullptr, nullptr));
    OK(cuMemcpyDtoH(&total, address, sizeof total));
    EXPECT(total == 11140 && kernel == std::string("_Z3addILi7EEvv"));
}

int main()
{
    const char *header = "\xef\xbb\xbf#define STEP 100\r\n", *header_name = "parts/step.h", *name;
    const char *options[] = {"--gpu-architecture=compute_80", "-D EXTRA=1000", "-default-device", "--std=c++17"};
    nvrtcProgram program;
    CUcontext context;
    OK(cuInit(0));
    OK(cuCtxCreate(&context, nullptr, 0, 0));
    OK(nvrtcCreateProgram(&program, source, "我的 \"sum\".cu", 1, &header, &header_name));
    OK(nvrtcAddNameExpression(program, "add<3 + 4>"));
    OK(nvrtcAddNameExpression(program, "&space::total"));
    GIVES(nvrtcGetLoweredName(program, "add<3 + 4>", &name), NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION);
    GIVES(nvrtcCompileProgram(program, 1, options), NVRTC_ERROR_COMPILATION);
    std::string log = result(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog);
    EXPECT(log.find("我的 \"sum\".cu:5:") != log.npos && log.find("EXTRA") != log.npos && log.back() == '\0');

    OK(nvrtcCompileProgram(program, 4, options));
    EXPECT(result(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog).size() == 1);
    GIVES(nvrtcGetLoweredName(program, "add<7>", &name), NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID);
    run(program, result(program, nvrtcGetPTXSize, nvrtcGetPTX));
    run(program, result(program, nvrtcGetCUBINSize, nvrtcGetCUBIN));

    // Relocatable code has its names too, and loads by itself if it lacks nothing.
    for (const char *relocating : {"-rdc=true", "-dlto"}) {
        options[0] = relocating;
        OK(nvrtcCompileProgram(program, 4, options));
        run(program, result(program, nvrtcGetLTOIRSize, nvrtcGetLTOIR));
    }
    std::string text = result(program, nvrtcGetPTXSize, nvrtcGetPTX);
    EXPECT(text.find(".entry _Z3addILi7EEvv") != text.npos);
    run(program, text);

    options[0] = "--no-such-option";
    GIVES(nvrtcCompileProgram(program, 1, options), NVRTC_ERROR_INVALID_OPTION);
    OK(nvrtcSetFlowCallback(program, [](void *, void *) { return 1; }, nullptr));
    GIVES(nvrtcCompileProgram(program, 0, nullptr), NVRTC_ERROR_CANCELLED);
    OK(nvrtcDestroyProgram(&program));
    GIVES(nvrtcCompileProgram(program, 0, nullptr), NVRTC_ERROR_INVALID_PROGRAM);
    header_name = "../step.h";
    GIVES(nvrtcCreateProgram(&program, source, nullptr, 1, &header, &header_name), NVRTC_ERROR_INVALID_INPUT);
    EXPECT(nvrtcGetErrorString(NVRTC_ERROR_COMPILATION) == std::string("NVRTC_ERROR_COMPILATION"));
    return finish();
}
