# The validator is a process of its own: a second LLVM beside an OpenCL driver's crashes both.
#
# Clang is found through llvm-config. Its CMake package fails outright, even when it is optional,
# unless every tool that it lists is installed.
option(CLYTH_VALIDATOR "Build the validator behind `clythc check` when Clang is found" ON)
if(NOT CLYTH_VALIDATOR)
  return()
endif()

function(clyth_has_clang result llvm_config)
  execute_process(COMMAND ${llvm_config} --includedir
                  OUTPUT_VARIABLE headers OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(NOT EXISTS "${headers}/clang/Tooling/Tooling.h")
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.25)
  set(with_clang VALIDATOR clyth_has_clang)
endif()
find_program(CLYTH_LLVM_CONFIG
  NAMES llvm-config-15 llvm-config llvm-config-18 llvm-config-17 llvm-config-16 llvm-config-14
  ${with_clang})

if(CLYTH_LLVM_CONFIG)
  foreach(query includedir libdir version)
    execute_process(COMMAND ${CLYTH_LLVM_CONFIG} --${query}
                    OUTPUT_VARIABLE llvm_${query} OUTPUT_STRIP_TRAILING_WHITESPACE)
  endforeach()
  string(REGEX MATCH "^[0-9]+" llvm_major "${llvm_version}")
  find_path(clang_headers clang/Tooling/Tooling.h PATHS ${llvm_includedir} NO_DEFAULT_PATH NO_CACHE)
  find_library(clang_library clang-cpp PATHS ${llvm_libdir} NO_DEFAULT_PATH NO_CACHE)
  find_library(llvm_library NAMES LLVM-${llvm_major} LLVM
               PATHS ${llvm_libdir} NO_DEFAULT_PATH NO_CACHE)
  find_path(clang_resources include/opencl-c-base.h
            PATHS ${llvm_libdir}/clang/${llvm_version} ${llvm_libdir}/clang/${llvm_major}
            NO_DEFAULT_PATH NO_CACHE)
endif()
if(NOT (clang_headers AND clang_library AND llvm_library AND clang_resources))
  message(STATUS "Clang's libraries were not found, so `clythc check` will not be available")
  return()
endif()
message(STATUS "Validating OpenCL C with Clang ${llvm_version}")

add_executable(clythc-validate main.cpp validate.cpp)
clyth_configure(clythc-validate)
target_include_directories(clythc-validate SYSTEM PRIVATE ${clang_headers})
target_link_libraries(clythc-validate PRIVATE clyth_tools ${clang_library} ${llvm_library})
set_target_properties(clythc-validate PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
# LLVM may have been built without RTTI. Optimizing its headers would take long and gain nothing.
set_source_files_properties(validate.cpp PROPERTIES
  COMPILE_OPTIONS "-fno-rtti;-O0"
  COMPILE_DEFINITIONS CLYTH_CLANG_RESOURCES="${clang_resources}")
add_dependencies(clythc clythc-validate)
install(TARGETS clythc-validate)
