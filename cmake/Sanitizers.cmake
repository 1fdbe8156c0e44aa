# AddressSanitizer and UndefinedBehaviorSanitizer for every target. A finding ends the program.
if(NOT CMAKE_CXX_COMPILER_ID MATCHES Clang)
  message(FATAL_ERROR "CLYTH_SANITIZE and CLYTH_BUILD_FUZZERS need Clang")
endif()

set(libraries ${PROJECT_SOURCE_DIR}/tests/sanitizers/libraries.txt)
if(CMAKE_GENERATOR STREQUAL Ninja)
  # So that ccache finds the objects of another checkout.
  cmake_path(RELATIVE_PATH libraries BASE_DIRECTORY ${CMAKE_BINARY_DIR})
endif()
add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
  -fsanitize-ignorelist=${libraries} $<$<BOOL:${CLYTH_BUILD_FUZZERS}>:-fsanitize=fuzzer-no-link>)
add_link_options(-fsanitize=address,undefined)
