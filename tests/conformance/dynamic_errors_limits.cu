// What the runtime API tells a kernel: each thread's own errors, bad arguments, and how deep launches may nest. CUDA only.
// flags: -rdc=true -lcudadevrt
#include <cstdio>

#define SHOW(call) printf("%s: %d\n", #call, (int)(call))

__global__ void __launch_bounds__(64) child() {}

__global__ void own_errors(int *errors) {
  child<<<1, threadIdx.x == 1 ? 2000 : 1>>>();
  __syncthreads();
  errors[threadIdx.x] = cudaPeekAtLastError() * 10000 + cudaGetLastError() * 100;
  errors[threadIdx.x] += cudaGetLastError();
}

__global__ void bad_arguments(int *words) {
  cudaStream_t stream;
  cudaEvent_t event;
  size_t limit = 0;
  void *memory;
  int value = -1;
  SHOW((child<<<0, 1>>>(), cudaGetLastError()));
  SHOW((child<<<dim3(1, 70000), 1>>>(), cudaGetLastError()));
  SHOW((child<<<1, 65>>>(), cudaGetLastError()));
  SHOW((child<<<1, 1, 1 << 20>>>(), cudaGetLastError()));
  SHOW(cudaStreamCreateWithFlags(&stream, cudaStreamDefault));
  SHOW(cudaEventCreateWithFlags(&event, cudaEventDefault));
  SHOW(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  SHOW(cudaEventRecord(event, cudaStreamTailLaunch));
  SHOW(cudaEventRecord(event, cudaStreamFireAndForget));
  SHOW(cudaStreamWaitEvent(cudaStreamTailLaunch, event, 0));
  SHOW(cudaMemcpyAsync(words, words + 1, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMalloc(&memory, 1ul << 40));
  SHOW(cudaDeviceGetAttribute(&value, (cudaDeviceAttr)9999, 0));
  SHOW((cudaDeviceGetAttribute(&value, cudaDevAttrMaxThreadsPerBlock, 0), value));
  SHOW((cudaDeviceGetLimit(&limit, cudaLimitDevRuntimePendingLaunchCount), limit));
  SHOW((cudaGetDevice(&value), value));
  SHOW((cudaOccupancyMaxActiveBlocksPerMultiprocessor(&value, child, 64, 0), value));
  printf("%s: %s\n", cudaGetErrorName(cudaErrorInvalidValue), cudaGetErrorString(cudaErrorInvalidValue));
}

__global__ void descend(int depth, int *words) {
  words[0] = depth;
  if (depth < 200) descend<<<1, 1>>>(depth + 1, words);
  if (int error = cudaGetLastError()) words[1] = error;
}

int main() {
  int *words;
  cudaMallocManaged(&words, 12);
  own_errors<<<1, 3>>>(words);
  SHOW(cudaDeviceSynchronize());
  printf("errors: %d %d %d\n", words[0], words[1], words[2]);
  bad_arguments<<<1, 1>>>(words);
  SHOW(cudaDeviceSynchronize());
  words[1] = 0;
  descend<<<1, 1>>>(1, words);
  SHOW(cudaDeviceSynchronize());
  printf("depth %d, error %d\n", words[0], words[1]);
}
