/* Under nvcc, OpenMP is gcc's, and so are the types of its locks. The front end names gcc's header. */
#include __HEDDLE_GCC_OMP_H
