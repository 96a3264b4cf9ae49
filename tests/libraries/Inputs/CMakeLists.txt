cmake_minimum_required(VERSION 3.18)
project(libraries C CXX)
find_package(CUDAToolkit REQUIRED)
find_package(MUSAToolkit REQUIRED)

add_executable(shared all.c)
target_link_libraries(shared CUDA::cublas CUDA::cublasLt CUDA::cufft CUDA::curand CUDA::cudart)

add_executable(static all.c)
set_target_properties(static PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(static CUDA::cublas_static CUDA::cufft_static CUDA::curand_static CUDA::cudart_static)

add_executable(musa "${CMAKE_BINARY_DIR}/musa.c")
target_link_libraries(musa MUSA::mublas MUSA::mufft MUSA::murand MUSA::musart)
