# A project of its own, to copy. It builds against an installed clyth:
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build && build/map_sum
cmake_minimum_required(VERSION 3.22)
project(map_sum LANGUAGES CXX)

find_package(clyth 0.1 REQUIRED COMPONENTS runtime)

add_executable(map_sum map_sum.cpp)
target_link_libraries(map_sum PRIVATE clyth::runtime)
