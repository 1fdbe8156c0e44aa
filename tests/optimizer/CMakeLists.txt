add_executable(optimizer_tests
  drivers_test.cpp lanes_test.cpp prover_test.cpp variants_test.cpp verify_test.cpp)
clyth_configure(optimizer_tests)
target_link_libraries(optimizer_tests PRIVATE clyth_driver GTest::gmock GTest::gtest_main)
add_test(NAME optimizer COMMAND optimizer_tests)
set_tests_properties(optimizer PROPERTIES LABELS gtest)
