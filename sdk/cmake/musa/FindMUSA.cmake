# find_package(MUSA): musa_add_executable and musa_add_library. This file is also installed as MUSAConfig.cmake, which
# CMAKE_PREFIX_PATH finds when a project names a /usr/local/musa/cmake that does not exist.
include("${CMAKE_CURRENT_LIST_DIR}/HeddleBuild.cmake")

get_filename_component(MUSA_TOOLKIT_ROOT_DIR "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)
set(MUSA_FOUND TRUE)
set(MUSA_VERSION 5.1.0)
set(MUSA_VERSION_STRING ${MUSA_VERSION})
set(MUSA_VERSION_MAJOR 5)
set(MUSA_VERSION_MINOR 1)
set(MUSA_MCC_EXECUTABLE "${MUSA_TOOLKIT_ROOT_DIR}/bin/mcc" CACHE INTERNAL "")
set(MUSA_INCLUDE_DIRS "${MUSA_TOOLKIT_ROOT_DIR}/include" CACHE INTERNAL "")
set(MUSA_LIBRARIES "${MUSA_TOOLKIT_ROOT_DIR}/lib/libmusart.so" CACHE INTERNAL "")
set(MUSA_MUSART_LIBRARY "${MUSA_LIBRARIES}")

function(musa_add_executable target)
  _heddle_add_target(MUSA MCC executable ${target} ${ARGN})
endfunction()

function(musa_add_library target)
  _heddle_add_target(MUSA MCC library ${target} ${ARGN})
endfunction()

function(musa_compile result)
  _heddle_compile(MUSA MCC "" ${ARGN})
  set(${result} "${objects}" PARENT_SCOPE)
endfunction()

macro(musa_include_directories)
  _heddle_include_directories(MUSA ${ARGN})
endmacro()
