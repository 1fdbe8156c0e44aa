# Puts the manual's C++ examples into manual_test.cpp.in, where @cpp_2@ is the second of cpp.md.
file(READ manual_test.cpp.in template)
file(GLOB pages ${PROJECT_SOURCE_DIR}/docs/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
foreach(page IN LISTS pages)
  cmake_path(GET page STEM name)
  file(READ ${page} text)
  set(number 0)
  while(text MATCHES "```cpp\n([^`]*)```(.*)")
    math(EXPR number "${number} + 1")
    set(text "${CMAKE_MATCH_2}")
    string(REGEX REPLACE "#include [^\n]*" "" ${name}_${number} "${CMAKE_MATCH_1}")
    if(NOT template MATCHES "@${name}_${number}@")
      message(SEND_ERROR "manual_test.cpp.in has no place for example ${number} of ${page}")
    endif()
  endwhile()
endforeach()
configure_file(manual_test.cpp.in manual_test.cpp @ONLY)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/saxpy.py [[
import clyth, clyth.runtime as clrt

@clyth.kernel
def saxpy(y, x, a):
    y[clrt.get_global_id(0)] += a * x[clrt.get_global_id(0)]
]])

# Its name keeps it out of the sanitized folder, which would have to build clythc for `filters`.
add_executable(manual_examples ${CMAKE_CURRENT_BINARY_DIR}/manual_test.cpp)
clyth_configure(manual_examples)
target_include_directories(manual_examples PRIVATE ../runtime)
target_link_libraries(manual_examples PRIVATE clyth::runtime filters GTest::gtest_main)
add_test(NAME manual COMMAND manual_examples)
set_tests_properties(manual PROPERTIES TIMEOUT 600 ENVIRONMENT CLYTH_NO_CACHE=1)
