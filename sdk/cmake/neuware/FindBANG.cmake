# find_package(BANG): bang_add_executable and bang_add_library. This file is also installed as BANGConfig.cmake.
include("${CMAKE_CURRENT_LIST_DIR}/HeddleBuild.cmake")

get_filename_component(BANG_TOOLKIT_ROOT_DIR "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)
set(BANG_FOUND TRUE)
set(BANG_CNCC_EXECUTABLE "${BANG_TOOLKIT_ROOT_DIR}/bin/cncc" CACHE INTERNAL "")
set(BANG_INCLUDE_DIRS "${BANG_TOOLKIT_ROOT_DIR}/include" CACHE INTERNAL "")
set(BANG_LIBRARIES "${BANG_TOOLKIT_ROOT_DIR}/lib64/libcnrt.so" CACHE INTERNAL "")

function(bang_add_executable target)
  _heddle_add_target(BANG CNCC executable ${target} ${ARGN})
endfunction()

function(bang_add_library target)
  _heddle_add_target(BANG CNCC library ${target} ${ARGN})
endfunction()

macro(bang_include_directories)
  _heddle_include_directories(BANG ${ARGN})
endmacro()
