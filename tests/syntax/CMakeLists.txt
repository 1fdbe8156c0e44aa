add_executable(syntax_tests
  builtins_test.cpp
  decode_test.cpp
  diagnostic_test.cpp
  parse_errors_test.cpp
  scopes_test.cpp)
clyth_configure(syntax_tests)
target_link_libraries(syntax_tests PRIVATE clyth_frontend clyth_ir GTest::gtest_main)
add_test(NAME syntax COMMAND syntax_tests)
set_tests_properties(syntax PROPERTIES LABELS gtest)

# For the pytest files in this folder.
add_executable(syntax_probe probe.cpp)
clyth_configure(syntax_probe)
target_link_libraries(syntax_probe PRIVATE clyth_frontend clyth_ir)

find_program(CLYTH_CLANG NAMES clang-15 clang)
if(CLYTH_CLANG)
  target_compile_definitions(syntax_probe PRIVATE CLYTH_CLANG="${CLYTH_CLANG}")
else()
  target_compile_definitions(syntax_probe PRIVATE CLYTH_CLANG="")
endif()
