cmake_policy(PUSH)
cmake_policy(VERSION 3.22)

# clyth_add_kernels(<name> <file.py> [HEADER <path>] [NAMESPACE <namespace>] [KERNELS <kernel>...]
#                   [ARGUMENTS <parameter>=<Python>...] [OPTIONS <option of clythc>...])
#
# Makes the library <name>, whose header <name>.hpp has a typed function for each kernel. The header
# is written again when the file, a module that it imports, or clythc changes. When cross-compiling,
# set CLYTH_COMMAND to a clythc of the same release that runs on the build machine.
function(clyth_add_kernels name file)
  cmake_parse_arguments(PARSE_ARGV 2 given "" "HEADER;NAMESPACE" "KERNELS;ARGUMENTS;OPTIONS")
  if(DEFINED given_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "clyth_add_kernels takes one file, and does not know: ${given_UNPARSED_ARGUMENTS}")
  elseif(DEFINED given_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "clyth_add_kernels needs a value after ${given_KEYWORDS_MISSING_VALUES}")
  endif()
  if(NOT DEFINED given_HEADER)
    set(given_HEADER ${name}.hpp)
  endif()
  if(NOT CLYTH_COMMAND)
    set(CLYTH_COMMAND $<TARGET_FILE:clyth::clythc>)
  endif()
  if(DEFINED given_NAMESPACE)
    list(APPEND given_OPTIONS --namespace ${given_NAMESPACE})
  endif()
  list(TRANSFORM given_KERNELS PREPEND --kernel=)
  list(TRANSFORM given_ARGUMENTS PREPEND --arg=)

  cmake_path(ABSOLUTE_PATH file NORMALIZE OUTPUT_VARIABLE source)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}.kernels")
  set(header "${folder}/${given_HEADER}")
  cmake_path(GET header PARENT_PATH header_folder)
  add_custom_command(
    OUTPUT "${header}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${header_folder}"
    COMMAND "${CLYTH_COMMAND}" "${source}" --emit cpp --output "${header}" --depfile "${header}.d"
            ${given_KERNELS} ${given_ARGUMENTS} ${given_OPTIONS}
    DEPENDS "${source}" "${CLYTH_COMMAND}"
    DEPFILE "${header}.d"
    COMMENT "Compiling the kernels of ${file}"
    VERBATIM)

  add_library(${name} INTERFACE "${header}")
  target_include_directories(${name} SYSTEM INTERFACE "$<BUILD_INTERFACE:${folder}>")
  target_link_libraries(${name} INTERFACE clyth::launcher)
endfunction()

cmake_policy(POP)
