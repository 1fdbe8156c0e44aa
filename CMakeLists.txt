cmake_minimum_required(VERSION 3.22)
project(clyth VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "A compiler from a subset of Python to OpenCL C")

option(CLYTH_BUILD_TESTS "Build the tests, examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(CLYTH_BUILD_FUZZERS "Build the fuzz targets, which need Clang's libFuzzer" OFF)
option(CLYTH_SANITIZE "Check addresses and undefined behaviour, with Clang" OFF)
option(CLYTH_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/Layers.cmake)
if(CLYTH_SANITIZE OR CLYTH_BUILD_FUZZERS)
  include(cmake/Sanitizers.cmake)
endif()
find_package(fmt REQUIRED)

foreach(layer ir frontend codegen driver runtime tools python)
  add_subdirectory(${layer})
endforeach()
include(cmake/Install.cmake)
include(cmake/AddKernels.cmake)

if(CLYTH_BUILD_TESTS)
  enable_testing()
  foreach(part tests examples bench)
    add_subdirectory(${part})
  endforeach()
endif()
