// What the calls for arrays, textures and surfaces accept, and the code of each refusal.
#include <cstdio>

#define SHOW(call) printf("%s: %d\n", #call, (int)(call))

static cudaError_t array_of(cudaChannelFormatDesc format, size_t w, size_t h, size_t d, unsigned flags = 0) {
  cudaArray_t array = nullptr;
  cudaError_t status = cudaMalloc3DArray(&array, &format, make_cudaExtent(w, h, d), flags);
  if (!status) cudaFreeArray(array);
  return status;
}
static cudaChannelFormatDesc bits(int x, int y, int z, int w, int kind) {
  return cudaCreateChannelDesc(x, y, z, w, (cudaChannelFormatKind)kind);
}
static cudaError_t texture_of(cudaResourceDesc what, int filter = 0, int read = 0, int address = 0) {
  cudaTextureDesc how = {};
  how.filterMode = (cudaTextureFilterMode)filter, how.readMode = (cudaTextureReadMode)read;
  how.addressMode[0] = (cudaTextureAddressMode)address;
  cudaTextureObject_t texture;
  cudaError_t status = cudaCreateTextureObject(&texture, &what, &how, nullptr);
  return status ? status : cudaDestroyTextureObject(texture);
}
static cudaError_t surface_of(cudaResourceDesc what) {
  cudaSurfaceObject_t surface;
  cudaError_t status = cudaCreateSurfaceObject(&surface, &what);
  return status ? status : cudaDestroySurfaceObject(surface);
}
static cudaResourceDesc linear(void *memory, cudaChannelFormatDesc format, size_t bytes) {
  cudaResourceDesc what = {cudaResourceTypeLinear};
  what.res.linear = {memory, format, bytes};
  return what;
}
static cudaResourceDesc pitched(void *memory, cudaChannelFormatDesc format, size_t w, size_t h, size_t pitch) {
  cudaResourceDesc what = {cudaResourceTypePitch2D};
  what.res.pitch2D = {memory, format, w, h, pitch};
  return what;
}
static cudaResourceDesc whole(cudaArray_t array) {
  cudaResourceDesc what = {cudaResourceTypeArray};
  what.res.array.array = array;
  return what;
}
static void describe(cudaArray_t array) {
  cudaChannelFormatDesc f;
  cudaExtent e;
  unsigned flags;
  cudaArrayGetInfo(&f, &e, &flags, array);
  printf("bits %d %d %d %d kind %d size %zu %zu %zu flags %u\n", f.x, f.y, f.z, f.w, f.f, e.width, e.height, e.depth, flags);
}
static void show(const float *values, int count) {
  for (int i = 0; i < count; i++) printf("%g%c", values[i], i + 1 < count ? ' ' : '\n');
}

int main() {
  const cudaChannelFormatDesc real = cudaCreateChannelDesc<float>(), byte = cudaCreateChannelDesc<uchar1>();
  const cudaChannelFormatDesc integer = cudaCreateChannelDesc<int>(), half = cudaCreateChannelDescHalf();
  const auto in = cudaMemcpyHostToDevice, out = cudaMemcpyDeviceToHost;
  SHOW(array_of(cudaCreateChannelDesc<double>(), 4, 4, 0));
  SHOW(array_of(bits(32, 32, 32, 0, 2), 4, 4, 0));
  SHOW(array_of(bits(8, 16, 0, 0, 1), 4, 4, 0));
  SHOW(array_of(bits(8, 0, 0, 0, 2), 4, 4, 0));
  SHOW(array_of(bits(64, 0, 0, 0, 0), 4, 4, 0));
  SHOW(array_of(real, 0, 0, 0));
  SHOW(array_of(real, 0, 4, 0));
  SHOW(array_of(real, 4, 0, 4));
  SHOW(array_of(real, 131072, 0, 0));
  SHOW(array_of(real, 131073, 0, 0));
  SHOW(array_of(real, 1, 65537, 0));
  SHOW(array_of(real, 16385, 1, 1));
  SHOW(array_of(real, 1, 1, 32768));
  SHOW(array_of(real, 4, 0, 3, cudaArrayLayered));
  SHOW(array_of(real, 4, 4, 0, cudaArrayLayered));
  SHOW(array_of(real, 4, 4, 2049, cudaArrayLayered));
  SHOW(array_of(real, 4, 4, 5, cudaArrayCubemap));
  SHOW(array_of(real, 4, 2, 6, cudaArrayCubemap));
  SHOW(array_of(real, 4, 4, 12, cudaArrayCubemap));
  SHOW(array_of(real, 4, 4, 12, cudaArrayCubemap | cudaArrayLayered));
  SHOW(array_of(real, 4, 4, 4, cudaArrayTextureGather));
  SHOW(array_of(real, 4, 4, 0, 0x4000));
  SHOW(cudaFreeArray(nullptr));

  cudaArray_t plane, other, row, volume, level;
  cudaMallocArray(&plane, &real, 4, 3), cudaMallocArray(&other, &real, 3, 4), cudaMallocArray(&row, &byte, 5);
  cudaMalloc3DArray(&volume, &real, make_cudaExtent(2, 3, 2), cudaArraySurfaceLoadStore);
  describe(plane), describe(row), describe(volume);
  cudaMipmappedArray_t mipmap;
  SHOW(cudaMallocMipmappedArray(&mipmap, &half, make_cudaExtent(10, 3, 5), 4, cudaArrayLayered));
  SHOW(cudaGetMipmappedArrayLevel(&level, mipmap, 4));
  SHOW(cudaGetMipmappedArrayLevel(&level, mipmap, 2));
  describe(level);
  SHOW(cudaFreeMipmappedArray(mipmap));
  SHOW(cudaMallocMipmappedArray(&mipmap, &half, make_cudaExtent(10, 3, 0), 9));
  SHOW(cudaGetMipmappedArrayLevel(&level, mipmap, 4));

  float data[24], back[24] = {};
  for (int i = 0; i < 24; i++) data[i] = i;
  SHOW(cudaMemcpy2DToArray(plane, 0, 0, data, 16, 16, 3, in));
  SHOW(cudaMemcpy2DToArray(plane, 0, 0, data, 16, 16, 3, out));
  SHOW(cudaMemcpy2DToArray(plane, 0, 0, data, 16, 16, 3, cudaMemcpyHostToHost));
  SHOW(cudaMemcpy2DToArray(plane, 0, 0, data, 12, 16, 3, in));
  SHOW(cudaMemcpy2DToArray(plane, 0, 0, data, 0, 16, 1, in));
  SHOW(cudaMemcpy2DToArray(plane, 4, 0, data, 16, 16, 3, in));
  SHOW(cudaMemcpy2DToArray(plane, 0, 1, data, 16, 16, 3, in));
  SHOW(cudaMemcpy2DToArray(other, 2, 0, data, 16, 4, 1, in));
  SHOW(cudaMemcpy2DToArray(other, 0, 0, data, 16, 6, 1, in));
  SHOW(cudaMemcpy2DToArray(plane, 0, 0, data, 16, 0, 0, in));
  SHOW(cudaMemcpy2DToArray(nullptr, 0, 0, data, 16, 16, 3, in));
  SHOW(cudaMemcpy2DFromArray(back, 8, plane, 4, 1, 8, 2, in));
  SHOW(cudaMemcpy2DFromArray(back, 8, plane, 4, 1, 8, 2, out));
  show(back, 4);
  SHOW(cudaMemcpyToArray(plane, 8, 0, data + 10, 36, in));
  SHOW(cudaMemcpyToArray(plane, 8, 0, data, 44, in));
  SHOW(cudaMemcpyArrayToArray(other, 0, 0, plane, 0, 0, 48));
  SHOW(cudaMemcpy2DArrayToArray(other, 4, 2, plane, 0, 0, 8, 2));
  SHOW(cudaMemcpyFromArray(back, other, 4, 0, 44, cudaMemcpyDefault));
  show(back, 11);

  cudaMemcpy3DParms copy = {};
  copy.srcPtr = make_cudaPitchedPtr(data, 16, 4, 3), copy.dstArray = volume, copy.kind = in;
  copy.extent = make_cudaExtent(8, 3, 2);
  SHOW(cudaMemcpy3D(&copy));
  copy.extent.width = 2, copy.srcPos.x = 4;
  SHOW(cudaMemcpy3D(&copy));
  copy.srcPos.x = 1;
  SHOW(cudaMemcpy3D(&copy));
  copy.dstPtr = make_cudaPitchedPtr(back, 4, 1, 2);
  SHOW(cudaMemcpy3D(&copy));
  copy.dstArray = nullptr, copy.srcArray = volume, copy.srcPtr = {}, copy.kind = out;
  copy.srcPos = make_cudaPos(1, 1, 0), copy.extent = make_cudaExtent(1, 2, 2);
  SHOW(cudaMemcpy3D(&copy));
  show(back, 4);

  char *memory;
  cudaMalloc(&memory, 4096);
  SHOW(texture_of(linear(memory, real, 4096)));
  SHOW(texture_of(linear(memory, real, 4096), cudaFilterModeLinear));
  SHOW(texture_of(linear(memory, integer, 4096), cudaFilterModeLinear));
  SHOW(texture_of(linear(memory, real, 0)));
  SHOW(texture_of(linear(memory, real, 6)));
  SHOW(texture_of(linear(memory, real, 8192)));
  SHOW(texture_of(linear(memory + 4, real, 64)));
  SHOW(texture_of(linear(memory + 512, real, 64)));
  SHOW(texture_of(linear(nullptr, real, 64)));
  SHOW(texture_of(linear(memory, bits(32, 32, 32, 0, 2), 48)));
  SHOW(texture_of(pitched(memory, real, 8, 8, 32)));
  SHOW(texture_of(pitched(memory, real, 8, 8, 48)));
  SHOW(texture_of(pitched(memory, real, 9, 8, 32)));
  SHOW(texture_of(pitched(memory, real, 0, 8, 32)));
  SHOW(texture_of(pitched(memory + 32, real, 8, 8, 32)));
  SHOW(texture_of(pitched(memory, integer, 8, 8, 32), cudaFilterModeLinear));
  SHOW(texture_of(pitched(memory, integer, 8, 8, 32), 0, cudaReadModeNormalizedFloat));
  SHOW(texture_of(pitched(memory, half, 8, 8, 32), 0, cudaReadModeNormalizedFloat));
  SHOW(texture_of(whole(plane), 0, cudaReadModeNormalizedFloat));
  SHOW(texture_of(whole(row), cudaFilterModeLinear));
  SHOW(texture_of(whole(row), cudaFilterModeLinear, cudaReadModeNormalizedFloat));
  SHOW(texture_of(whole(nullptr)));
  SHOW(surface_of(whole(volume)));
  SHOW(surface_of(whole(plane)));
  SHOW(surface_of(linear(memory, real, 64)));
  SHOW(cudaDestroyTextureObject(0));
  SHOW(cudaDestroySurfaceObject(0));
}
