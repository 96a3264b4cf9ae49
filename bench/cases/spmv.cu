// A sparse matrix in compressed rows times a vector, with a thread for each row.
__global__ void spmv(GLOBAL const int *row_start, GLOBAL const int *columns, GLOBAL const float *values,
                     GLOBAL const float *x, GLOBAL float *y, int rows)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < rows) {
        float sum = 0.0f;
        for (int k = row_start[row]; k < row_start[row + 1]; k++)
            sum += values[k] * x[columns[k]];
        y[row] = sum;
    }
}
