cmake_minimum_required(VERSION 3.22)
project(compiler_only LANGUAGES CXX)

find_package(clyth REQUIRED)
if(TARGET clyth::runtime)
  message(FATAL_ERROR "This project is to be configured without OpenCL")
endif()

add_executable(compiler_only main.cpp)
target_link_libraries(compiler_only PRIVATE clyth::compiler)
