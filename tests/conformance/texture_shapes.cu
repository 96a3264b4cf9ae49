// Every shape of texture under each address mode and filter, with levels, gathers, formats and surfaces. CUDA only.
#include <cstdio>
#include <cstring>
#include <vector>

const int COUNT = 512;
__device__ float4 results[COUNT];

// Eighths of a texel, in and around a texture of this size.
__device__ float spot(int axis, int size, bool normalised) {
  unsigned mixed = (threadIdx.x * 3 + axis + 1) * 2654435761u;
  float x = (int)((mixed ^ mixed >> 15) * 2246822519u >> 12) % (size * 8 * 4) / 8.0f - size * 1.5f;
  return normalised ? x / size : x;
}
__global__ void sample(cudaTextureObject_t t, int shape, bool normalised) {
  float x = spot(0, 8, normalised), y = spot(1, 4, normalised), z = spot(2, 2, normalised);
  int layer = threadIdx.x % 5 - 1;
  float2 v = shape == 0   ? tex1D<float2>(t, x)
             : shape == 1 ? tex2D<float2>(t, x, y)
             : shape == 2 ? tex3D<float2>(t, x, y, (int)(z * 2) / 2.0f)
             : shape == 3 ? tex1DLayered<float2>(t, x, layer)
                          : tex2DLayered<float2>(t, x, y, layer);
  results[threadIdx.x] = make_float4(v.x, v.y, 0, 0);
}
__global__ void look_around(cudaTextureObject_t t, bool layered) {
  int i = threadIdx.x, axis = i % 3;
  float v[3];
  v[axis] = i / 3 % 2 ? -2 : 2, v[(axis + 1) % 3] = i / 6 % 9 / 2.0f - 2, v[(axis + 2) % 3] = i / 54 % 9 / 2.0f - 2;
  float2 seen = layered ? texCubemapLayered<float2>(t, v[0], v[1], v[2], i % 2) : texCubemap<float2>(t, v[0], v[1], v[2]);
  results[i] = make_float4(seen.x, seen.y, 0, 0);
}
__global__ void choose_levels(cudaTextureObject_t t) {
  float x = spot(0, 2, true), y = spot(1, 2, true), step = (1 << threadIdx.x % 6) / 32.0f;
  results[threadIdx.x] = make_float4(tex2DLod<float2>(t, x, y, threadIdx.x % 24 / 4.0f - 1).x, tex2D<float2>(t, x, y).x,
                                     tex2DGrad<float2>(t, x, y, make_float2(step, 0), make_float2(0, step / 2)).x, 0);
}
__global__ void gather(cudaTextureObject_t t) {
  results[threadIdx.x] = tex2Dgather<float4>(t, spot(0, 8, false), spot(1, 4, false), threadIdx.x % 2);
}
__global__ void fetch(cudaTextureObject_t t) { tex1Dfetch(&results[threadIdx.x], t, (int)threadIdx.x - 1); }
__global__ void beyond(cudaTextureObject_t t) { results[threadIdx.x] = tex2D<float4>(t, threadIdx.x - 0.5f, 0.5f); }
template <class T> __global__ void scribble(cudaSurfaceObject_t s, int shape, cudaSurfaceBoundaryMode mode, bool writes) {
  int i = threadIdx.x, x = (i % 10 - 1) * (int)sizeof(T), y = i / 10 % 6 - 1, z = i / 60 % 4 - 1;
  T value;
  memset(&value, i % 63, sizeof value);
  if (writes && i % 7 == 0) {
    if (shape == 1) surf2Dwrite(value, s, x, y + z * 6, cudaBoundaryModeZero);
    if (shape == 2) surf3Dwrite(value, s, x, y, z, cudaBoundaryModeZero);
    if (shape == 4) surf2DLayeredwrite(value, s, x, y, (z + 1) * (i < 240 ? 1 : 9) + (i < 240 ? 0 : 9), cudaBoundaryModeZero);
  }
  value = shape == 0   ? surf1Dread<T>(s, x, mode)
          : shape == 1 ? surf2Dread<T>(s, x, y, mode)
          : shape == 2 ? surf3Dread<T>(s, x, y, z, mode)
          : shape == 3 ? surf1DLayeredread<T>(s, x, z + 1, mode)
                       : surf2DLayeredread<T>(s, x, y, z + 1, mode);
  results[i] = {};
  memcpy(&results[i], &value, sizeof value);
}

static std::vector<float4> collect() {
  std::vector<float4> h(COUNT);
  if (cudaMemcpyFromSymbol(h.data(), results, sizeof results)) puts("failed");
  return h;
}
static void report(const char *what, int a, int b, int c) {
  std::vector<float4> h = collect();
  unsigned hash = 0;
  for (size_t i = 0; i < sizeof results; i++) hash = hash * 31 + ((unsigned char *)h.data())[i];
  printf("%s %d %d %d: %g %g %g %08x\n", what, a, b, c, h[0].x, h[7].y, h[100].x, hash);
#ifdef DUMP
  for (int i = 0; i < COUNT; i++) printf("  %s %d %d %d #%d %.9g %.9g %.9g %.9g\n", what, a, b, c, i, h[i].x, h[i].y, h[i].z, h[i].w);
#endif
}
static void show_words(const char *what, int a, int b, int c, int count) {
  std::vector<float4> h = collect();
  printf("%s %d %d %d:", what, a, b, c);
  for (int i = 0; i < count * 4; i++) printf(" %s%x", i % 4 ? "" : " ", ((unsigned *)h.data())[i]);
  puts("");
}
static cudaResourceDesc fill(cudaArray_t array, int seed = 0) {
  cudaChannelFormatDesc f;
  cudaMemcpy3DParms copy = {};
  cudaArrayGetInfo(&f, &copy.extent, nullptr, array);
  copy.extent.height += !copy.extent.height, copy.extent.depth += !copy.extent.depth;
  std::vector<float> data(4096);
  for (int i = 0; i < 4096; i++) data[i] = (i * i + seed) % 251;
  copy.srcPtr = make_cudaPitchedPtr(data.data(), copy.extent.width * (f.x + f.y + f.z + f.w) / 8, copy.extent.width, copy.extent.height);
  copy.dstArray = array, copy.kind = cudaMemcpyHostToDevice;
  cudaMemcpy3D(&copy);
  cudaResourceDesc what = {cudaResourceTypeArray};
  what.res.array.array = array;
  return what;
}
template <class T = float2> static cudaResourceDesc make(cudaExtent size, unsigned flags) {
  cudaChannelFormatDesc format = cudaCreateChannelDesc<T>();
  cudaArray_t array;
  cudaMalloc3DArray(&array, &format, size, flags);
  return fill(array);
}
static cudaTextureObject_t view(cudaResourceDesc what, int mode, int filter, bool normalised, cudaTextureDesc how = {}) {
  for (int axis = 0; axis < 3; axis++) how.addressMode[axis] = (cudaTextureAddressMode)(mode < 4 ? mode : 3 - axis);
  how.filterMode = (cudaTextureFilterMode)filter, how.normalizedCoords = normalised;
  cudaTextureObject_t texture = 0;
  if (cudaCreateTextureObject(&texture, &what, &how, nullptr)) puts("refused");
  return texture;
}

const cudaExtent sizes[] = {{8, 0, 0}, {8, 4, 0}, {8, 4, 2}, {8, 0, 3}, {8, 4, 3}};

template <class T> static void try_surface(int shape) {
  cudaResourceDesc what = make<T>(sizes[shape], cudaArraySurfaceLoadStore | (shape > 2 ? cudaArrayLayered : 0));
  cudaSurfaceObject_t surface;
  cudaCreateSurfaceObject(&surface, &what);
  scribble<T><<<1, 240>>>(surface, shape, cudaBoundaryModeZero, true);
  for (int mode = 0; mode < 2; mode++) {
    scribble<T><<<1, COUNT>>>(surface, shape, (cudaSurfaceBoundaryMode)mode, false);
    report("surface", shape, sizeof(T), mode);
  }
}

int main() {
  unsigned *memory, words[64];
  for (unsigned i = 0; i < 64; i++) words[i] = i == 0 ? 0x80007f80 : (i * 0x9e3779b9u) & 0xbbffbbff;
  cudaMalloc(&memory, sizeof words);
  cudaMemcpy(memory, words, sizeof words, cudaMemcpyHostToDevice);
  for (int kind = 0; kind < 3; kind++)
    for (int bits = kind == 2 ? 16 : 8; bits <= 32; bits *= 2)
      for (int channels = 1; channels <= 4; channels *= 2)
        for (int fractions = 0; fractions <= (kind < 2 && bits < 32); fractions++) {
          int upper = channels == 4 ? bits : 0;
          cudaChannelFormatDesc format = {bits, channels > 1 ? bits : 0, upper, upper, (cudaChannelFormatKind)kind};
          cudaResourceDesc what = {cudaResourceTypeLinear};
          what.res.linear = {memory, format, (size_t)bits / 8 * channels * 2};
          cudaTextureDesc how = {};
          how.readMode = (cudaTextureReadMode)fractions;
          fetch<<<1, 4>>>(view(what, 1, 0, false, how));
          show_words(fractions ? "fractions" : "fetch", kind, bits, channels, 4);
          what.resType = cudaResourceTypePitch2D, what.res.pitch2D = {memory, format, 2, 2, 32};
          for (int i = 0; i < 4; i++) how.borderColor[i] = 0.25f * (i + 1);
          beyond<<<1, 2>>>(view(what, 3, 0, false, how));
          show_words("border", kind, bits, channels, 2);
        }

  for (int shape = 0; shape < 5; shape++) {
    cudaResourceDesc what = make(sizes[shape], shape > 2 ? cudaArrayLayered : 0);
    for (int mode = 0; mode < 5; mode++)
      for (int way = 0; way < 4; way++) {
        sample<<<1, COUNT>>>(view(what, mode, way % 2, way / 2), shape, way / 2);
        report("shape", shape, mode, way);
      }
  }
  for (int layered = 0; layered < 2; layered++)
    for (int mode = 0; mode < 4; mode++)
      for (int filter = 0; filter < 2; filter++) {
        cudaResourceDesc cube = make({4, 4, layered ? 12u : 6u}, cudaArrayCubemap | (layered ? cudaArrayLayered : 0));
        look_around<<<1, COUNT>>>(view(cube, mode, filter, true), layered);
        report("cube", layered, mode, filter);
      }
  for (int mode = 1; mode < 4; mode += 2) {
    gather<<<1, COUNT>>>(view(make(sizes[1], cudaArrayTextureGather), mode, 0, false));
    report("gather", mode, 0, 0);
  }

  cudaResourceDesc levels = {cudaResourceTypeMipmappedArray};
  cudaChannelFormatDesc format = cudaCreateChannelDesc<float2>();
  cudaMallocMipmappedArray(&levels.res.mipmap.mipmap, &format, {16, 8, 0}, 5);
  for (int i = 0; i < 5; i++) {
    cudaArray_t level;
    cudaGetMipmappedArrayLevel(&level, levels.res.mipmap.mipmap, i);
    fill(level, 50 * i);
  }
  for (int limits = 0; limits < 3; limits++)
    for (int way = 0; way < 4; way++) {
      cudaTextureDesc how = {};
      how.mipmapFilterMode = (cudaTextureFilterMode)(way / 2), how.disableTrilinearOptimization = 1;
      how.mipmapLevelBias = limits == 1 ? 0.5f : 0, how.minMipmapLevelClamp = limits == 2, how.maxMipmapLevelClamp = 9 - limits * 3;
      choose_levels<<<1, COUNT>>>(view(levels, 0, way % 2, true, how));
      report("levels", limits, way / 2, way % 2);
    }

  for (int shape = 0; shape < 5; shape++) try_surface<float>(shape);
  try_surface<unsigned char>(1), try_surface<short>(2), try_surface<float4>(4);
}
