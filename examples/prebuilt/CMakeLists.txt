# A project of its own, to copy. Its kernels are compiled when it is built, against an installed clyth:
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build && build/prebuilt
cmake_minimum_required(VERSION 3.22)
project(prebuilt LANGUAGES CXX)

find_package(clyth 0.1 REQUIRED COMPONENTS launcher)
clyth_add_kernels(filters filters.py)

add_executable(prebuilt prebuilt.cpp)
target_link_libraries(prebuilt PRIVATE filters)
