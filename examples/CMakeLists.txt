add_executable(map_sum map_sum/map_sum.cpp)
clyth_configure(map_sum)
target_link_libraries(map_sum PRIVATE clyth::runtime)

clyth_add_kernels(filters prebuilt/filters.py)
add_executable(prebuilt prebuilt/prebuilt.cpp)
clyth_configure(prebuilt)
target_link_libraries(prebuilt PRIVATE filters)
