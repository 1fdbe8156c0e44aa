# The Python package. `pip` builds it through pyproject.toml. Any other build that finds nanobind
# leaves an importable copy in its own `python` folder, made of links to the sources.
if(SKBUILD)
  set(required REQUIRED)
elseif(PROJECT_IS_TOP_LEVEL)
  set(required QUIET)
else()
  return()
endif()

find_package(Python 3.11 ${required} COMPONENTS Interpreter Development.Module)
if(Python_FOUND)
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  find_package(nanobind CONFIG ${required})
endif()
if(NOT nanobind_FOUND)
  message(STATUS "Python's headers or nanobind were not found, so the package will not be built")
  return()
endif()

nanobind_add_module(clyth_python NOMINSIZE PROTECT_STACK NB_SUPPRESS_WARNINGS NB_DOMAIN clyth
  native/algorithms.cpp
  native/call.cpp
  native/capture.cpp
  native/capture_objects.cpp
  native/conversions.cpp
  native/errors.cpp
  native/folds.cpp
  native/host_arrays.cpp
  native/images.cpp
  native/launcher.cpp
  native/memory.cpp
  native/module.cpp
  native/queues.cpp
  native/snapshot.cpp
  native/sorting.cpp
  native/tuning.cpp)
clyth_configure(clyth_python)
target_link_libraries(clyth_python PRIVATE clyth_runtime fmt::fmt)
# Nothing but the module's entry point is for other libraries in the process to see.
target_link_options(clyth_python PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)
set_target_properties(clyth_python PROPERTIES
  OUTPUT_NAME _native
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/clyth)

if(SKBUILD)
  install(TARGETS clyth_python DESTINATION clyth COMPONENT wheel)
  install(PROGRAMS $<TARGET_FILE:clythc> $<$<TARGET_EXISTS:clythc-validate>:${PROJECT_BINARY_DIR}/bin/clythc-validate>
          DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT wheel)
  return()
endif()

file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     clyth/*.py clyth/*.pyi clyth/py.typed clyth/_emulator clyth/array clyther)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/clyth)
foreach(entry IN LISTS entries)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${entry} ${CMAKE_CURRENT_BINARY_DIR}/${entry} SYMBOLIC)
endforeach()
