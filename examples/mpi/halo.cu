// CUDA and MPI: heat spreads through a plate, of which each rank holds a band of rows. After every step,
// neighbours exchange their outermost rows.
//     nvcc -O2 -ccbin mpicxx examples/mpi/halo.cu -o halo && mpirun -np 2 ./halo
// MPI is given device pointers. On the CPU any MPI takes them; on a GPU it must be one that was built for
// CUDA.
#include <cmath>
#include <cstdio>
#include <cuda_runtime.h>
#include <mpi.h>
#include <utility>
#include <vector>

constexpr int width = 1024, height = 1024, steps = 200;

__host__ __device__ float next_value(const float *cell)
{
    return 0.25f * (cell[-1] + cell[1] + cell[-width] + cell[width]);
}

// Rows 0 and rows + 1 are the halo: copies of the neighbours' rows, or the plate's fixed edge.
__global__ void relax(float *next, const float *now, int rows)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y + 1;
    if (x > 0 && x < width - 1 && y <= rows)
        next[y * width + x] = next_value(&now[y * width + x]);
}

static void check(cudaError_t status)
{
    if (status != cudaSuccess) {
        fprintf(stderr, "error: %s\n", cudaGetErrorString(status));
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static void shift_row(const float *out, int to, float *in, int from)
{
    MPI_Sendrecv(out, width, MPI_FLOAT, to, 0, in, width, MPI_FLOAT, from, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
}

// Takes a band with its halo through every step.
static void solve_band(std::vector<float> &band, int rows, int above, int below)
{
    size_t bytes = band.size() * sizeof(float);
    float *now, *next;
    for (float **buffer : {&now, &next}) {
        check(cudaMalloc(buffer, bytes));
        check(cudaMemcpy(*buffer, band.data(), bytes, cudaMemcpyHostToDevice));
    }
    for (int step = 0; step < steps; step++) {
        relax<<<dim3(width / 64, (rows + 3) / 4), dim3(64, 4)>>>(next, now, rows);
        check(cudaGetLastError());
        check(cudaDeviceSynchronize()); // MPI knows nothing of streams
        shift_row(next + width, above, next + (rows + 1) * width, below);
        shift_row(next + rows * width, below, next, above);
        std::swap(now, next);
    }
    check(cudaMemcpy(band.data(), now, bytes, cudaMemcpyDeviceToHost));
    check(cudaFree(now));
    check(cudaFree(next));
}

static void solve_plainly(std::vector<float> &plate)
{
    std::vector<float> next = plate;
    for (int step = 0; step < steps; step++) {
        for (int y = 1; y <= height; y++)
            for (int x = 1; x < width - 1; x++)
                next[y * width + x] = next_value(&plate[y * width + x]);
        plate.swap(next);
    }
}

int main(int argc, char **argv)
{
    int rank, ranks, devices;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    cudaDeviceProp device;
    check(cudaGetDeviceCount(&devices));
    check(cudaSetDevice(rank % devices));
    check(cudaGetDeviceProperties(&device, rank % devices));

    std::vector<float> plate((height + 2) * width);
    for (size_t i = 0; i < plate.size(); i++)
        plate[i] = i * 7919 % 101;
    int first = height * rank / ranks, rows = height * (rank + 1) / ranks - first;
    std::vector<float> band(plate.begin() + first * width, plate.begin() + (first + rows + 2) * width);

    double start = MPI_Wtime();
    solve_band(band, rows, rank > 0 ? rank - 1 : MPI_PROC_NULL, rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL);
    printf("rank %d      %d rows in %.0f ms, on %s\n", rank, rows, (MPI_Wtime() - start) * 1000, device.name);

    solve_plainly(plate);
    int right = 0;
    for (int i = width; i < (rows + 1) * width; i++)
        right += fabsf(band[i] - plate[first * width + i]) < 1e-3f;
    MPI_Allreduce(MPI_IN_PLACE, &right, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0)
        printf("check       %s: %d of %d results agree\n", right == width * height ? "PASSED" : "FAILED",
               right, width * height);
    MPI_Finalize();
    return right != width * height;
}
