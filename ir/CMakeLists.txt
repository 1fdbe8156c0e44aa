clyth_add_layer(
  diagnostic.cpp
  dtype.cpp
  promotion.cpp
  source.cpp)
target_link_libraries(clyth_ir PUBLIC fmt::fmt)
