# scripts/fuzz builds and runs these. Without CLYTH_BUILD_FUZZERS no coverage of the libraries
# guides them.
if(NOT CLYTH_BUILD_FUZZERS AND NOT CLYTH_SANITIZE)
  return()
endif()

add_custom_target(fuzzers)
foreach(name lexer parser checker npy)
  add_executable(fuzz_${name} ${name}.cpp)
  clyth_configure(fuzz_${name})
  target_link_libraries(fuzz_${name} PRIVATE clyth_frontend)
  target_compile_options(fuzz_${name} PRIVATE -fsanitize=fuzzer-no-link)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${name})
endforeach()
target_sources(fuzz_checker PRIVATE mutator.cpp)
target_link_libraries(fuzz_checker PRIVATE clyth_driver)
target_link_libraries(fuzz_npy PRIVATE clyth_tools)
