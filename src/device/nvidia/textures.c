/* Textures and surfaces on an NVIDIA GPU. All that selects an instruction is constant once these are inlined.
 */
#include <heddle/device/primitives.h>
#include <heddle/texels.h>

#define INSTRUCTION __attribute__((always_inline))
#define RESULTS [r] "=r"(r), [g] "=r"(g), [b] "=r"(b), [a] "=r"(a)
#define PLACE [object] "l"(object), [x] "f"(x), [y] "f"(y), [z] "f"(z), [layer] "r"(layer)

/* The type of the result only names the registers: the texture's format decides what is in them. */
#define TEX(mode, geometry, place, more, ...)                                                             \
    __asm__("tex" mode "." geometry ".v4.u32.f32 {%[r], %[g], %[b], %[a]}, [%[object], {" place "}]" more \
            ";"                                                                                           \
            : RESULTS                                                                                     \
            : __VA_ARGS__);                                                                               \
    break

#define IN_ANY_SHAPE(mode, after_1, after_2, after_3, ...)                                         \
    unsigned r, g, b, a;                                                                           \
    switch (shape) {                                                                               \
    case __heddle_1D: TEX(mode, "1d", "%[x]", after_1, __VA_ARGS__);                               \
    case __heddle_2D: TEX(mode, "2d", "%[x], %[y]", after_2, __VA_ARGS__);                         \
    case __heddle_3D: TEX(mode, "3d", "%[x], %[y], %[z], %[z]", after_3, __VA_ARGS__);             \
    case __heddle_1DLayered: TEX(mode, "a1d", "%[layer], %[x]", after_1, __VA_ARGS__);             \
    case __heddle_2DLayered: TEX(mode, "a2d", "%[layer], %[x], %[y], %[y]", after_2, __VA_ARGS__); \
    case __heddle_Cubemap: TEX(mode, "cube", "%[x], %[y], %[z], %[z]", after_3, __VA_ARGS__);      \
    default: TEX(mode, "acube", "%[layer], %[x], %[y], %[z]", after_3, __VA_ARGS__);               \
    }                                                                                              \
    return (__heddle_four_words)                                                                   \
    {                                                                                              \
        r, g, b, a                                                                                 \
    }

INSTRUCTION __heddle_four_words __heddle_fetch_texel(unsigned long long object, int x)
{
    unsigned r, g, b, a;
    __asm__("tex.1d.v4.u32.s32 {%[r], %[g], %[b], %[a]}, [%[object], {%[x]}];"
            : RESULTS
            : [object] "l"(object), [x] "r"(x));
    return (__heddle_four_words){r, g, b, a};
}

INSTRUCTION __heddle_four_words __heddle_sample(unsigned long long object, int shape, float x, float y,
                                                float z, int layer)
{
    IN_ANY_SHAPE("", "", "", "", PLACE);
}

INSTRUCTION __heddle_four_words __heddle_sample_level(unsigned long long object, int shape, float x, float y,
                                                      float z, int layer, float level)
{
    IN_ANY_SHAPE(".level", ", %[level]", ", %[level]", ", %[level]", PLACE, [level] "f"(level));
}

INSTRUCTION __heddle_four_words __heddle_sample_slopes(unsigned long long object, int shape, float x, float y,
                                                       float z, int layer, float xx, float xy, float xz,
                                                       float yx, float yy, float yz)
{
    IN_ANY_SHAPE(".grad", ", {%[xx]}, {%[yx]}", ", {%[xx], %[xy]}, {%[yx], %[yy]}",
                 ", {%[xx], %[xy], %[xz], %[xz]}, {%[yx], %[yy], %[yz], %[yz]}",
                 PLACE, [xx] "f"(xx), [xy] "f"(xy), [xz] "f"(xz), [yx] "f"(yx), [yy] "f"(yy), [yz] "f"(yz));
}

#define GATHER(channel)                                                                           \
    __asm__("tld4." channel ".2d.v4.u32.f32 {%[r], %[g], %[b], %[a]}, [%[object], {%[x], %[y]}];" \
            : RESULTS                                                                             \
            : [object] "l"(object), [x] "f"(x), [y] "f"(y));                                      \
    break

INSTRUCTION __heddle_four_words __heddle_gather_texels(unsigned long long object, float x, float y,
                                                       int channel)
{
    unsigned r, g, b, a;
    switch (channel) {
    case 1: GATHER("g");
    case 2: GATHER("b");
    case 3: GATHER("a");
    default: GATHER("r");
    }
    return (__heddle_four_words){r, g, b, a};
}

/* An access to a surface has a shape, a size and a boundary mode. Small elements travel in `h`. */
#define WITH_BOUNDARY(ACCESS, form, place, registers)                            \
    switch (boundary) {                                                          \
    case 0: ACCESS(form ".zero", "[%[object], {" place "}]", registers); break;  \
    case 1: ACCESS(form ".clamp", "[%[object], {" place "}]", registers); break; \
    default: ACCESS(form ".trap", "[%[object], {" place "}]", registers);        \
    }                                                                            \
    break

#define WITH_SIZE(ACCESS, geometry, place)                                                 \
    switch (bytes) {                                                                       \
    case 1: WITH_BOUNDARY(ACCESS, geometry ".b8", place, "{%[h]}");                        \
    case 2: WITH_BOUNDARY(ACCESS, geometry ".b16", place, "{%[h]}");                       \
    case 4: WITH_BOUNDARY(ACCESS, geometry ".b32", place, "{%[r]}");                       \
    case 8: WITH_BOUNDARY(ACCESS, geometry ".v2.b32", place, "{%[r], %[g]}");              \
    default: WITH_BOUNDARY(ACCESS, geometry ".v4.b32", place, "{%[r], %[g], %[b], %[a]}"); \
    }                                                                                      \
    break

#define WITH_SHAPE(ACCESS)                                               \
    switch (shape) {                                                     \
    case __heddle_1D: WITH_SIZE(ACCESS, "1d", "%[x]");                   \
    case __heddle_2D: WITH_SIZE(ACCESS, "2d", "%[x], %[y]");             \
    case __heddle_3D: WITH_SIZE(ACCESS, "3d", "%[x], %[y], %[z], %[z]"); \
    case __heddle_1DLayered: WITH_SIZE(ACCESS, "a1d", "%[z], %[x]");     \
    default: WITH_SIZE(ACCESS, "a2d", "%[z], %[x], %[y], %[y]");         \
    }

#define ELEMENT [object] "l"(object), [x] "r"(x), [y] "r"(y), [z] "r"(z)
#define LOAD(form, address, registers) \
    __asm__ volatile("suld.b." form " " registers ", " address ";" : RESULTS, [h] "=h"(h) : ELEMENT)
#define STORE(form, address, registers)                                                                     \
    __asm__ volatile("sust.b." form " " address ", " registers ";"                                          \
                     :                                                                                      \
                     : ELEMENT, [r] "r"(words[0]), [g] "r"(words[1]), [b] "r"(words[2]), [a] "r"(words[3]), \
                       [h] "h"((unsigned short)words[0]))

// NOLINTBEGIN(readability-function-size,readability-function-cognitive-complexity): a table of instructions
INSTRUCTION __heddle_four_words __heddle_read_surface(unsigned long long object, int shape, unsigned bytes,
                                                      int boundary, int x, int y, int z)
{
    unsigned r, g, b, a;
    unsigned short h;
    WITH_SHAPE(LOAD)
    return (__heddle_four_words){bytes < 4 ? h : r, g, b, a};
}

INSTRUCTION void __heddle_write_surface(unsigned long long object, int shape, unsigned bytes, int boundary,
                                        int x, int y, int z, __heddle_four_words words)
{
    WITH_SHAPE(STORE)
}
// NOLINTEND(readability-function-size,readability-function-cognitive-complexity)
