find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)

clyth_add_layer(
  algorithms/array_folds.cpp
  algorithms/counting.cpp
  algorithms/fold_types.cpp
  algorithms/folds.cpp
  algorithms/library.cpp
  algorithms/parts.cpp
  algorithms/products.cpp
  algorithms/selection.cpp
  algorithms/sorting.cpp
  kernel.cpp
  launch.cpp
  recent_calls.cpp
  record_argument.cpp
  rehearsal.cpp
  tune.cpp
  winners.cpp
  BASE
  argument.cpp
  array.cpp
  binaries.cpp
  buffer.cpp
  device.cpp
  disk_cache.cpp
  enqueue.cpp
  errors.cpp
  event.cpp
  faults.cpp
  image.cpp
  launcher.cpp
  opencl.cpp
  output.cpp
  pool.cpp
  programs.cpp
  queue.cpp
  sha256.cpp
  stream.cpp)
target_link_libraries(clyth_runtime PUBLIC clyth_driver)
target_link_libraries(clyth_runtime_base
  PUBLIC clyth_driver_base OpenCL::OpenCL
  PRIVATE Threads::Threads)

# The algorithms' kernels become a table of string literals.
file(GLOB kernel_files CONFIGURE_DEPENDS algorithms/kernels/*.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernel_files})
set(rows "")
foreach(source IN LISTS kernel_files)
  get_filename_component(name ${source} NAME_WE)
  file(READ ${source} text)
  string(APPEND rows "File{\"${name}\", R\"python(${text})python\"},\n")
endforeach()
file(CONFIGURE OUTPUT algorithm_kernels.inc CONTENT "@rows@" @ONLY)
target_include_directories(clyth_runtime PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
