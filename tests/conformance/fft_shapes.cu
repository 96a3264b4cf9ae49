// cuFFT against the definition of the transform: every type and rank, awkward sizes, in place, and with layouts.
// flags: -lcufft -std=c++17
#include <complex>
#include <cstdio>
#include <cufftXt.h>
#include <vector>

using Number = std::complex<double>;
enum Placing { APART, IN_PLACE, STRIDED, INTERLEAVED };
const int BATCH = 3;

// The spectrum of a packed array, an axis at a time.
std::vector<Number> define(std::vector<Number> x, const std::vector<int> &sizes, int sign) {
  for (int axis = sizes.size() - 1, stride = 1; axis >= 0; stride *= sizes[axis--]) {
    std::vector<Number> y(x.size()), roots;
    int n = sizes[axis];
    for (int j = 0; j < n; j++) roots.push_back(std::polar(1.0, sign * 2 * M_PI * j / n));
    for (int i = 0; i < (int)x.size(); i++)
      for (int j = 0, k = i / stride % n; j < n; j++) y[i] += x[i + (j - k) * stride] * roots[j * k % n];
    x = y;
  }
  return x;
}

struct Side {
  bool is_real;
  std::vector<int> held, room;
  int stride = 1, distance = 1;
  Side(std::vector<int> sizes, bool is_real, bool other_is_real, Placing placing) : is_real(is_real), held(sizes) {
    if (other_is_real) held.back() = held.back() / 2 + 1;
    room = held;
    if (is_real && placing == IN_PLACE) room.back() = 2 * (room.back() / 2 + 1);
    for (int &size : room) distance *= size += placing == STRIDED ? 2 : 0;
    if (placing == STRIDED) stride = 2, distance = 2 * distance + 4;
    if (placing == INTERLEAVED) stride = BATCH, distance = 1;
  }
  // Where an element of the packed batch lies, in real numbers, or -1 if it is not held.
  int place(int index, const std::vector<int> &sizes) const {
    int offset = 0;
    for (int axis = sizes.size() - 1, step = stride; axis >= 0; step *= room[axis], index /= sizes[axis--]) {
      if (index % sizes[axis] >= held[axis]) return -1;
      offset += index % sizes[axis] * step;
    }
    return (offset + index * distance) * (is_real ? 1 : 2);
  }
};

template <class Real> bool agrees(cufftType type, std::vector<int> sizes, Placing placing, int direction) {
  bool from_real = type == CUFFT_R2C || type == CUFFT_D2Z, to_real = type == CUFFT_C2R || type == CUFFT_Z2D;
  int count = 1, rank = sizes.size();
  for (int size : sizes) count *= size;
  std::vector<Number> input(count * BATCH);
  for (unsigned i = 0; i < input.size(); i++) input[i] = {i * 37 % 19 - 9.0, from_real || to_real ? 0 : i * 11 % 7 - 3.0};
  if (to_real) input = define(input, sizes, -1);
  std::vector<Number> wanted = define(input, sizes, direction);

  Side from(sizes, from_real, to_real, placing), to(sizes, to_real, from_real, placing);
  size_t room = 4 * BATCH * (count * 27 + 8), bytes = room * sizeof(Real);
  std::vector<Real> host(room);
  for (unsigned i = 0; i < input.size(); i++)
    if (int at = from.place(i, sizes); at >= 0) {
      host[at] = input[i].real();
      if (!from_real) host[at + 1] = input[i].imag();
    }
  Real *in;
  cudaMalloc(&in, 2 * bytes);
  Real *out = placing == IN_PLACE ? in : in + room;
  cudaMemcpy(in, host.data(), bytes, cudaMemcpyHostToDevice);
  cufftHandle plan;
  bool is_packed = placing <= IN_PLACE;
  bool fails = cufftPlanMany(&plan, rank, sizes.data(), is_packed ? nullptr : from.room.data(), from.stride, from.distance,
                             is_packed ? nullptr : to.room.data(), to.stride, to.distance, type, BATCH) ||
               cufftXtExec(plan, in, out, direction) || cufftDestroy(plan);
  cudaMemcpy(host.data(), out, bytes, cudaMemcpyDeviceToHost);
  cudaFree(in);

  double error = 0, size = 1;
  for (unsigned i = 0; i < wanted.size(); i++)
    if (int at = to.place(i, sizes); at >= 0) {
      error += norm(wanted[i] - Number(host[at], to_real ? 0 : host[at + 1]));
      size += norm(wanted[i]);
    }
  return !fails && sqrt(error / size) < (sizeof(Real) == 4 ? 2e-6 : 1e-14);
}

// The named calls, in a stream: a round trip multiplies by the size, and the first dimension is the slowest.
void round_trip() {
  const int nx = 192, ny = 250, nz = 3;
  std::vector<float> h(nx * ny * nz);
  for (size_t i = 0; i < h.size(); i++) h[i] = cos(2 * M_PI * (5.0 * (i / ny % nx) / nx + 7.0 * (i % ny) / ny));
  float *real;
  cufftComplex *spectrum, peak;
  cudaMalloc(&real, h.size() * sizeof(float)), cudaMalloc(&spectrum, h.size() * sizeof(cufftComplex));
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cufftHandle forward, back;
  size_t work;
  cufftPlan3d(&forward, nz, nx, ny, CUFFT_R2C), cufftCreate(&back), cufftMakePlan2d(back, nx, ny, CUFFT_C2R, &work);
  cufftSetStream(forward, stream), cufftSetStream(back, stream);
  cudaMemcpyAsync(real, h.data(), h.size() * sizeof(float), cudaMemcpyHostToDevice, stream);
  cufftExecR2C(forward, real, spectrum);
  cudaMemcpyAsync(&peak, spectrum + 5 * (ny / 2 + 1) + 7, sizeof peak, cudaMemcpyDeviceToHost, stream);
  cufftExecC2R(back, spectrum, real);
  cudaMemcpyAsync(h.data(), real, h.size() * sizeof(float), cudaMemcpyDeviceToHost, stream);
  cudaStreamSynchronize(stream);
  printf("peak %.0f, back %.3f %.3f\n", peak.x, h[0] / h.size(), h[100 * ny + 3] / h.size());
  cufftDestroy(forward), cufftDestroy(back), cudaStreamDestroy(stream), cudaFree(real), cudaFree(spectrum);
}

int main() {
  for (std::vector<int> sizes : std::vector<std::vector<int>>{{1}, {2}, {60}, {101}, {154}, {6, 7}, {17, 8}, {3, 4, 5}, {7, 1, 6}}) {
    for (int size : sizes) printf("%d ", size);
    for (Placing placing : {APART, IN_PLACE, STRIDED, INTERLEAVED})
      printf(" %d%d%d%d%d%d", agrees<float>(CUFFT_C2C, sizes, placing, -1), agrees<float>(CUFFT_R2C, sizes, placing, -1),
             agrees<float>(CUFFT_C2R, sizes, placing, 1), agrees<double>(CUFFT_Z2Z, sizes, placing, 1),
             agrees<double>(CUFFT_D2Z, sizes, placing, -1), agrees<double>(CUFFT_Z2D, sizes, placing, 1));
    puts("");
  }
  round_trip();
}
