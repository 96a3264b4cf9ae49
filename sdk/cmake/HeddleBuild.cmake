# What the MUSA and BANG packages share: adding a target whose device sources go to a vendor's command.
# It follows CMake's old FindCUDA, so a project enables only C or C++.
include_guard(GLOBAL)
cmake_policy(PUSH)
cmake_policy(VERSION 3.10...3.25)

# Flags arrive as lists, as strings with spaces, or as both at once.
function(_heddle_split_flags result)
  string(REPLACE ";" " " text "${ARGN}")
  separate_arguments(words UNIX_COMMAND "${text}")
  set(${result} ${words} PARENT_SCOPE)
endfunction()

function(_heddle_is_device_source result vendor source)
  get_source_file_property(format "${source}" ${vendor}_SOURCE_PROPERTY_FORMAT)
  get_source_file_property(is_header "${source}" HEADER_FILE_ONLY)
  if(NOT is_header AND (format OR source MATCHES "\\.(mu|cu|mlu)$"))
    set(${result} TRUE PARENT_SCOPE)
  else()
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

# The flags for every device source of `target`. Without a target, the directory's settings apply.
function(_heddle_flags result vendor compiler target)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  _heddle_split_flags(flags ${CMAKE_CXX_FLAGS_${type}} ${${vendor}_${compiler}_FLAGS} ${${vendor}_${compiler}_FLAGS_${type}} ${ARGN})
  if(CMAKE_CXX_STANDARD)
    list(INSERT flags 0 -std=gnu++${CMAKE_CXX_STANDARD})
  endif()
  if(target)
    set(folders "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
    set(macros "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
  else()
    get_directory_property(folders INCLUDE_DIRECTORIES)
    get_directory_property(macros COMPILE_DEFINITIONS)
  endif()
  foreach(folder IN LISTS ${vendor}_EXTRA_INCLUDE_DIRS)
    list(APPEND flags "-I${folder}")
  endforeach()
  string(REPLACE ";" "$<SEMICOLON>" folders "${folders}")
  string(REPLACE ";" "$<SEMICOLON>" macros "${macros}")
  set(${result} -fPIC ${flags}
      "$<$<BOOL:${folders}>:-I$<JOIN:${folders},$<SEMICOLON>-I>>"
      "$<$<BOOL:${macros}>:-D$<JOIN:${macros},$<SEMICOLON>-D>>" PARENT_SCOPE)
endfunction()

# Sets `objects` to the outputs of the device sources in ARGN, `others` to the rest, and `relocatable`.
function(_heddle_compile vendor compiler target)
  cmake_parse_arguments(given "" "" "OPTIONS" ${ARGN})
  _heddle_flags(flags ${vendor} ${compiler} "${target}" ${given_OPTIONS})
  string(TOLOWER ${vendor} language)
  if(${vendor}_VERBOSE_BUILD)
    list(APPEND flags -v)
  endif()
  set(objects)
  set(others)
  foreach(source IN LISTS given_UNPARSED_ARGUMENTS)
    _heddle_is_device_source(is_device ${vendor} "${source}")
    if(NOT is_device)
      list(APPEND others "${source}")
      continue()
    endif()
    get_filename_component(path "${source}" ABSOLUTE)
    get_filename_component(name "${source}" NAME)
    string(MD5 key "${path}")
    string(SUBSTRING ${key} 0 8 key)
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir")
    set(object "${folder}/${name}.${key}.o")
    if(CMAKE_VERSION VERSION_LESS 3.20)
      set(headers IMPLICIT_DEPENDS CXX "${path}")
    else()
      set(headers DEPFILE "${object}.d")
    endif()
    add_custom_command(OUTPUT "${object}"
      COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
      COMMAND "${${vendor}_${compiler}_EXECUTABLE}" ${flags} -MD -MF "${object}.d" -c -x ${language} "${path}" -o "${object}"
      DEPENDS "${path}" ${headers}
      COMMENT "Building ${vendor} object ${name}.o"
      COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND objects "${object}")
  endforeach()
  set(objects "${objects}" PARENT_SCOPE)
  set(others "${others}" PARENT_SCOPE)
  if("-fgpu-rdc" IN_LIST flags)
    set(relocatable TRUE PARENT_SCOPE)
  else()
    set(relocatable FALSE PARENT_SCOPE)
  endif()
endfunction()

# `kind` is executable or library. Words such as SHARED pass through with the host's sources, ahead of the objects.
function(_heddle_add_target vendor compiler kind target)
  _heddle_compile(${vendor} ${compiler} ${target} ${ARGN})
  if(relocatable AND objects)
    set(linked "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/device_link.o")
    add_custom_command(OUTPUT "${linked}"
      COMMAND "${${vendor}_${compiler}_EXECUTABLE}" --device-link ${objects} -o "${linked}"
      DEPENDS ${objects}
      COMMENT "Linking ${vendor} device code of ${target}"
      VERBATIM)
    list(APPEND objects "${linked}")
  endif()
  if(kind STREQUAL "executable")
    add_executable(${target} ${others} ${objects})
  else()
    add_library(${target} ${others} ${objects})
  endif()
  if(CMAKE_CXX_COMPILER_LOADED)
    set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
  else()
    set_target_properties(${target} PROPERTIES LINKER_LANGUAGE C)
  endif()
  target_include_directories(${target} SYSTEM PRIVATE ${${vendor}_INCLUDE_DIRS})
  # Properties, because a project may use either signature of target_link_libraries, and the two cannot be mixed.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${${vendor}_LIBRARIES})
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${${vendor}_LIBRARIES})
endfunction()

function(_heddle_include_directories vendor)
  foreach(folder IN ITEMS ${ARGN})
    get_filename_component(folder "${folder}" ABSOLUTE)
    list(APPEND ${vendor}_EXTRA_INCLUDE_DIRS "${folder}")
  endforeach()
  set(${vendor}_EXTRA_INCLUDE_DIRS "${${vendor}_EXTRA_INCLUDE_DIRS}" PARENT_SCOPE)
endfunction()

cmake_policy(POP)
