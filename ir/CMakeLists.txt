clyth_add_layer(
  builtins.cpp
  diagnostic.cpp
  dtype.cpp
  overloads.cpp
  promotion.cpp
  reserved.cpp
  source.cpp)
target_link_libraries(clyth_ir PUBLIC fmt::fmt)
