add_executable(map_sum map_sum/map_sum.cpp)
clyth_configure(map_sum)
target_link_libraries(map_sum PRIVATE clyth::runtime)
