add_executable(runtime_tests
  array_test.cpp
  call_test.cpp
  disk_cache_test.cpp
  driver_limits_test.cpp
  example_test.cpp
  fault_test.cpp
  folds_test.cpp
  image_test.cpp
  launch_test.cpp
  memory_test.cpp
  output_test.cpp
  pool_test.cpp
  program_test.cpp
  queue_test.cpp
  record_test.cpp
  sorting_test.cpp
  tuning_test.cpp)
clyth_configure(runtime_tests)
target_compile_definitions(runtime_tests PRIVATE EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
target_link_libraries(runtime_tests PRIVATE clyth::runtime GTest::gtest_main ${CMAKE_DL_LIBS})

add_executable(device_choice_tests device_choice_test.cpp)
clyth_configure(device_choice_tests)
target_link_libraries(device_choice_tests PRIVATE clyth::runtime GTest::gtest_main)

# A process for each case would pay for the driver's start every time.
add_test(NAME runtime.api COMMAND runtime_tests --gtest_filter=-Launch*:Example*)
add_test(NAME runtime.launches COMMAND runtime_tests --gtest_filter=Launch*)
add_test(NAME runtime.examples COMMAND runtime_tests --gtest_filter=Example*)
add_test(NAME runtime.device_choice COMMAND device_choice_tests)
set_tests_properties(runtime.api runtime.launches runtime.examples runtime.device_choice
  PROPERTIES LABELS gtest)
add_test(NAME runtime.install COMMAND ${CMAKE_COMMAND}
  -DSOURCE=${PROJECT_SOURCE_DIR} -DBUILD=${PROJECT_BINARY_DIR} -DCONFIG=$<CONFIG>
  -DGENERATOR=${CMAKE_GENERATOR} -DCOMPILER=${CMAKE_CXX_COMPILER} "-DFLAGS=${CMAKE_CXX_FLAGS}"
  -P ${CMAKE_CURRENT_SOURCE_DIR}/install_test.cmake)
# A kernel that hangs must fail the run, not stall it.
set_tests_properties(runtime.api runtime.launches runtime.examples PROPERTIES TIMEOUT 600
  ENVIRONMENT CLYTH_NO_CACHE=1)
