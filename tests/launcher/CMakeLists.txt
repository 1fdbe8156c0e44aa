# Generated launchers, in a program that links no compiler.
clyth_add_kernels(launcher_kernels kernels.py HEADER generated/kernels.hpp NAMESPACE test::kernels
  ARGUMENTS "combine=lambda a, b: a * b + 1" "step=Step(float32, float32[:])"
  OPTIONS --rename double=twice)

add_executable(launcher_tests launcher_test.cpp)
clyth_configure(launcher_tests)
target_link_libraries(launcher_tests PRIVATE launcher_kernels GTest::gmock GTest::gtest_main)

add_test(NAME launcher COMMAND launcher_tests)
set_tests_properties(launcher PROPERTIES TIMEOUT 600 ENVIRONMENT CLYTH_NO_CACHE=1)
