// Gives standard input to NVRTC, with the arguments as options. Prints the PTX, and the log as errors.
#include <nvrtc.h>
#include <stdio.h>

static char text[4 << 20];

template <class Size, class Get> static void print(nvrtcProgram program, Size size, Get get, FILE *file)
{
    size_t bytes = 0;
    if (size(program, &bytes) || bytes > sizeof text || get(program, text))
        abort();
    fputs(text, file);
}

int main(int argc, char **argv)
{
    const char *header = "__device__ int line(const char **file) { return *file = __FILE__, __LINE__; }";
    const char *header_name = "parts/line.h";
    nvrtcProgram program;
    text[fread(text, 1, sizeof text - 1, stdin)] = '\0';
    if (nvrtcCreateProgram(&program, text, "kernel.cu", !getenv("NO_HEADERS"), &header, &header_name))
        abort();
    nvrtcResult result = nvrtcCompileProgram(program, argc - 1, argv + 1);
    print(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog, stderr);
    print(program, nvrtcGetPTXSize, nvrtcGetPTX, stdout);
    return result;
}
