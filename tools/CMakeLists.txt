clyth_add_layer(
  formats/array_text.cpp
  formats/depfile.cpp
  formats/files.cpp
  formats/host_array.cpp
  formats/npy.cpp
  formats/png.cpp)
target_link_libraries(clyth_tools PUBLIC clyth_ir)

find_package(ZLIB)
if(ZLIB_FOUND)
  target_link_libraries(clyth_tools PRIVATE ZLIB::ZLIB)
  set_property(SOURCE formats/png.cpp PROPERTY COMPILE_DEFINITIONS CLYTH_HAVE_ZLIB)
endif()

find_package(CLI11 2.1 REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
add_library(clyth_commands OBJECT
  clythc/check.cpp
  clythc/command_line.cpp
  clythc/devices.cpp
  clythc/dispatch.cpp
  clythc/drivers.cpp
  clythc/images.cpp
  clythc/kernels.cpp
  clythc/report.cpp
  clythc/run.cpp
  clythc/translate.cpp)
clyth_configure(clyth_commands)
target_link_libraries(clyth_commands
  PUBLIC clyth_tools clyth_runtime clyth_driver
  PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

add_executable(clythc clythc/main.cpp)
clyth_configure(clythc)
target_link_libraries(clythc PRIVATE clyth_commands)

add_subdirectory(validator)
