find_package(CLI11 REQUIRED)
find_package(nlohmann_json 3 REQUIRED)

add_executable(clyth-bench
  device_time.cpp
  harness.cpp
  main.cpp
  translation_time.cpp
  workloads.cpp)
clyth_configure(clyth-bench)
target_link_libraries(clyth-bench PRIVATE clyth::runtime CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(clyth-bench PRIVATE
  BENCH_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}" CLYTHC="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/clythc")
add_dependencies(clyth-bench clythc)

# Compares the outputs with the baseline's. No time is judged.
add_test(NAME bench.outputs COMMAND clyth-bench --sizes tiny --repetitions 1)

add_executable(clyth-launch-time launch_time.cpp)
clyth_configure(clyth-launch-time)
target_link_libraries(clyth-launch-time PRIVATE clyth::runtime)
