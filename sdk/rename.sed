# Turns CUDA's spellings into MUSA's, in a header's text or in its file name: sed -E -f rename.sed

# The two number their releases differently.
s/(define CUDA(RT)?_VERSION) 13000/\1 50100/

s/nvrtc/mtrtc/g
s/NVRTC/MTRTC/g
s/\<(PFN_)?cu##/\1mu##/g
s/nvcuda/mtmusa/g
s/cuda/musa/g
s/Cuda/Musa/g
s/CUDA/MUSA/g
s/\<(make_)?cu([A-Z]|blas|rand|fft|sparse|solver)/\1mu\2/g
s/\<(_*)CU([a-z_]|BLAS|RAND|FFT|SPARSE|SOLVER)/\1MU\2/g
s/\<(_*)nv_/\1mt_/g
s/\<(_*)NV_/\1MT_/g
s/^\} murandStatePhilox4_32_10_t;/} murandStatePhilox4_32_10_t, murand_state_philox4x32_10;/
s/^typedef int mufftHandle;/typedef struct mufftPlan *mufftHandle;/
s/Nvlink/Mtlink/g
s/NVLink/MTLink/g

# Clang fixes these names.
s/__musa(Push|Pop|Register|Unregister)/__cuda\1/g
