// The bits that a texture keeps of a normalised coordinate, and how it rounds the weights of a filter. CUDA only.
#include <cstdio>
#include <vector>

const int COUNT = 1024;
__device__ float3 places[COUNT];
__device__ float4 results[COUNT];
__global__ void sample(cudaTextureObject_t t) {
  float3 p = places[threadIdx.x];
  results[threadIdx.x] = tex3D<float4>(t, p.x, p.y, p.z);
}
__global__ void sample_row(cudaTextureObject_t t) { results[threadIdx.x] = tex1D<float4>(t, places[threadIdx.x].x); }

static void run(const char *name, cudaArray_t array, cudaTextureDesc how, const std::vector<float3> &at, bool is_row) {
  cudaResourceDesc what = {cudaResourceTypeArray};
  what.res.array.array = array;
  cudaTextureObject_t texture;
  cudaCreateTextureObject(&texture, &what, &how, nullptr);
  cudaMemcpyToSymbol(places, at.data(), sizeof places);
  (is_row ? sample_row : sample)<<<1, COUNT>>>(texture);
  static float h[COUNT * 4];
  cudaMemcpyFromSymbol(h, results, sizeof h);
  double sum = 0;
  for (int i = 0; i < COUNT * 4; i++) sum += h[i] * (i + 1.0);
  printf("%s, mode %d, filter %d: %.9g %.9g %.17g\n", name, how.addressMode[0], how.filterMode, h[4], h[400], sum);
#ifdef DUMP
  for (int i = 0; i < COUNT; i++) printf("  %s %d %d %.9g : %.9g\n", name, how.addressMode[0], how.filterMode, at[i].x, h[4 * i]);
#endif
}

int main() {
  unsigned seed = 1;
  auto fraction = [&] { return ((seed = seed * 1664525 + 1013904223) >> 8) / 16777216.0f; };
  std::vector<float3> at(COUNT);
  cudaChannelFormatDesc format = cudaCreateChannelDesc<float4>();
  cudaArray_t array;
  for (int width : {7, 1000, 8000, 10000, 20000, 50000, 131000}) {
    std::vector<float4> row(width);
    for (int i = 0; i < width; i++) row[i].x = i % 1024;
    cudaMallocArray(&array, &format, width);
    cudaMemcpy2DToArray(array, 0, 0, row.data(), width * 16, width * 16, 1, cudaMemcpyHostToDevice);
    for (int i = 0; i < COUNT; i++) at[i].x = i % 2 ? float((int)(fraction() * width) * 3 - width) / width : fraction() * 2 - 0.5f;
    at[2].x = NAN, at[4].x = INFINITY, at[6].x = -1e9f, at[8].x = -1e-9f;
    char name[16];
    snprintf(name, sizeof name, "%d", width);
    for (int way = 0; way < 6; way++) {
      cudaTextureDesc how = {{(cudaTextureAddressMode)(way / 2)}, (cudaTextureFilterMode)(way % 2)};
      how.normalizedCoords = 1;
      run(name, array, how, at, true);
    }
  }

  float4 corners[8] = {{1}, {0, 1}, {0, 0, 1}, {0, 0, 0, 1}, {512}, {0, 512}, {0, 0, 512}, {0, 0, 0, 512}};
  cudaMemcpy3DParms copy = {};
  copy.extent = {2, 2, 2}, copy.srcPtr = {corners, 32, 2, 2}, copy.kind = cudaMemcpyHostToDevice;
  cudaMalloc3DArray(&copy.dstArray, &format, copy.extent);
  cudaMemcpy3D(&copy);
  for (float3 &p : at) p = {0.5f + fraction(), 0.5f + fraction(), 0.5f + fraction()};
  run("volume", copy.dstArray, {{}, cudaFilterModeLinear}, at, false);
}
