// The legacy API of cuBLAS: letters for options, scalars by value, and an error to ask for. CUDA only.
// flags: -lcublas
#include <cstdio>
#include <cublas.h>
#include <unistd.h>

int main() {
  float h[16], *a, *b;
  for (int i = 0; i < 16; i++) h[i] = i * 5 % 7 - 3;
  printf("init %d\n", cublasInit());
  cublasAlloc(16, sizeof(float), (void **)&a), cublasAlloc(16, sizeof(float), (void **)&b);
  cublasSetVector(16, sizeof(float), h, 1, a, 1);
  cublasSetMatrix(4, 4, sizeof(float), h, 4, b, 4);
  cublasSgemm('t', 'N', 3, 2, 4, 2, a, 4, a + 4, 4, -1, b, 4);
  cublasStrmm('L', 'u', 'T', 'n', 3, 3, 2, a, 4, b, 4);
  cublasSrot(4, b, 1, b + 8, 2, 2, -1);
  cublasCaxpy(2, make_cuComplex(1, 2), (cuComplex *)a, 1, (cuComplex *)b, 3);
  cublasGetMatrix(3, 4, sizeof(float), b, 4, h, 3);
  for (int i = 0; i < 12; i++) printf("%g ", h[i] + 0.0f);
  cuComplex dot = cublasCdotc(4, (cuComplex *)a, 1, (cuComplex *)b, 1);
  printf("\n%g %d %g %g %g\n", cublasSdot(16, a, 1, b, 1), cublasIsamax(16, b, 1), cublasSasum(8, b, 2), dot.x, dot.y);
  printf("error %d\n", cublasGetError());
  fflush(stdout);
  int kept = dup(STDOUT_FILENO); // NVIDIA's library prints a complaint
  dup2(STDERR_FILENO, STDOUT_FILENO);
  cublasSgemm('x', 'N', 3, 2, 4, 2, a, 4, a, 4, -1, b, 4);
  fflush(stdout);
  dup2(kept, STDOUT_FILENO);
  printf("error %d\n", cublasGetError());
  printf("error %d\n", cublasGetError());
  printf("free %d %d\n", cublasFree(a), cublasFree(b));
  printf("shutdown %d\n", cublasShutdown());
}
