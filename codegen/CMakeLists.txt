clyth_add_layer(
  declare_variables.cpp
  lower_arithmetic.cpp
  lower_arrays.cpp
  lower_calls.cpp
  lower_checks.cpp
  lower_jumps.cpp
  names.cpp
  prelude.cpp
  print.cpp
  print_expr.cpp
  requirements.cpp
  structs.cpp)
target_link_libraries(clyth_codegen PUBLIC clyth_ir)
