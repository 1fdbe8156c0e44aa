find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)

clyth_add_layer(
  array.cpp
  binaries.cpp
  buffer.cpp
  device.cpp
  disk_cache.cpp
  errors.cpp
  event.cpp
  faults.cpp
  image.cpp
  kernel.cpp
  opencl.cpp
  output.cpp
  pool.cpp
  programs.cpp
  queue.cpp
  record_argument.cpp
  rehearsal.cpp
  sha256.cpp
  stream.cpp
  tune.cpp
  winners.cpp)
target_link_libraries(clyth_runtime PUBLIC clyth_driver OpenCL::OpenCL PRIVATE Threads::Threads)
