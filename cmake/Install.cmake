# Installs the libraries and the package that `find_package(clyth)` finds. The compiler and the
# runtime are exported apart, so that a user of the compiler alone needs no OpenCL.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/clyth)

function(clyth_install_layer layer name component)
  set_target_properties(clyth_${layer} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS clyth_${layer} EXPORT clyth-${component})
  if(EXISTS ${PROJECT_SOURCE_DIR}/${layer}/include)
    install(DIRECTORY ${PROJECT_SOURCE_DIR}/${layer}/include/ TYPE INCLUDE)
  endif()
  # A project that uses add_subdirectory sees the same names.
  if(NOT TARGET clyth::${name})
    add_library(clyth::${name} ALIAS clyth_${layer})
  endif()
endfunction()

clyth_install_layer(ir_base ir_base compiler)
clyth_install_layer(ir ir compiler)
clyth_install_layer(frontend frontend compiler)
clyth_install_layer(codegen codegen compiler)
clyth_install_layer(driver_base driver_base compiler)
clyth_install_layer(driver compiler compiler)
clyth_install_layer(runtime_base launcher runtime)
clyth_install_layer(runtime runtime runtime)

install(TARGETS clythc EXPORT clyth-compiler)
add_executable(clyth::clythc ALIAS clythc)

foreach(component compiler runtime)
  install(EXPORT clyth-${component} NAMESPACE clyth:: DESTINATION ${package_dir})
endforeach()

configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/clyth-config.cmake.in
  ${PROJECT_BINARY_DIR}/package/clyth-config.cmake INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(${PROJECT_BINARY_DIR}/package/clyth-config-version.cmake
  COMPATIBILITY SameMinorVersion)
install(FILES
  ${CMAKE_CURRENT_LIST_DIR}/AddKernels.cmake
  ${PROJECT_BINARY_DIR}/package/clyth-config.cmake
  ${PROJECT_BINARY_DIR}/package/clyth-config-version.cmake
  DESTINATION ${package_dir})
