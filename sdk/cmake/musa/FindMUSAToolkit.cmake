# find_package(MUSAToolkit): the SDK's folders, and an imported target for each library. This file is also installed as
# MUSAToolkitConfig.cmake.
get_filename_component(MUSAToolkit_ROOT_DIR "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)
set(MUSAToolkit_FOUND TRUE)
set(MUSAToolkit_VERSION 5.1.0)
set(MUSAToolkit_VERSION_MAJOR 5)
set(MUSAToolkit_VERSION_MINOR 1)
set(MUSAToolkit_VERSION_PATCH 0)
set(MUSAToolkit_TARGET_DIR "${MUSAToolkit_ROOT_DIR}")
set(MUSAToolkit_BIN_DIR "${MUSAToolkit_ROOT_DIR}/bin")
set(MUSAToolkit_INCLUDE_DIRS "${MUSAToolkit_ROOT_DIR}/include")
set(MUSAToolkit_LIBRARY_DIR "${MUSAToolkit_ROOT_DIR}/lib")
set(MUSAToolkit_MCC_EXECUTABLE "${MUSAToolkit_BIN_DIR}/mcc")

function(_musa_import name kind file)
  add_library(MUSA::${name} ${kind} IMPORTED)
  set_target_properties(MUSA::${name} PROPERTIES
    IMPORTED_LOCATION "${MUSAToolkit_LIBRARY_DIR}/${file}"
    INTERFACE_INCLUDE_DIRECTORIES "${MUSAToolkit_INCLUDE_DIRS}")
endfunction()

if(NOT TARGET MUSA::toolkit)
  add_library(MUSA::toolkit INTERFACE IMPORTED)
  set_target_properties(MUSA::toolkit PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${MUSAToolkit_INCLUDE_DIRS}")
  _musa_import(musart SHARED libmusart.so)
  _musa_import(musart_static STATIC libmusart_static.a)
  set_target_properties(MUSA::musart_static PROPERTIES INTERFACE_LINK_LIBRARIES "${CMAKE_DL_LIBS}")

  foreach(_musa_name mublas mublasLt mufft murand)
    _musa_import(${_musa_name} SHARED lib${_musa_name}.so)
    _musa_import(${_musa_name}_static STATIC lib${_musa_name}_static.a)
    set_target_properties(MUSA::${_musa_name}_static PROPERTIES INTERFACE_LINK_LIBRARIES MUSA::musart_static)
  endforeach()

  # These are empty: they satisfy projects that link more than they call.
  _musa_import(musa_driver STATIC libmusa.a)
  foreach(_musa_name mtrtc musolver musparse)
    _musa_import(${_musa_name} STATIC lib${_musa_name}.a)
  endforeach()
endif()
