# Generated launchers, in a program that links no compiler. Its name keeps it out of the sanitized
# folder, which would have to build clythc for it.
clyth_add_kernels(launcher_kernels kernels.py HEADER generated/kernels.hpp NAMESPACE test::kernels
  ARGUMENTS "combine=lambda a, b: a * b + 1" "step=Step(float32, float32[:])"
  OPTIONS --rename double=twice)

add_executable(launchers launcher_test.cpp)
clyth_configure(launchers)
target_link_libraries(launchers PRIVATE launcher_kernels GTest::gmock GTest::gtest_main)

add_test(NAME launcher COMMAND launchers)
set_tests_properties(launcher PROPERTIES TIMEOUT 600 ENVIRONMENT CLYTH_NO_CACHE=1)
