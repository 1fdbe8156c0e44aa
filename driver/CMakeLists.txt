find_package(nlohmann_json 3 REQUIRED)

clyth_add_layer(
  arguments.cpp
  choices.cpp
  classes.cpp
  compile.cpp
  constant.cpp
  definition.cpp
  explain.cpp
  formula.cpp
  groups.cpp
  header.cpp
  manifest.cpp
  module.cpp
  pipeline.cpp
  plan.cpp
  precompile.cpp
  remarks.cpp
  signature.cpp
  translate.cpp
  tuning.cpp
  BASE
  archive.cpp
  faults.cpp
  geometry.cpp
  launch_arguments.cpp
  launch_rules.cpp
  loaded_kernel.cpp
  output.cpp
  overlap.cpp
  precompiled.cpp
  version.cpp)
target_link_libraries(clyth_driver
  PUBLIC clyth_ir
  PRIVATE clyth_frontend clyth_codegen $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
target_link_libraries(clyth_driver_base PUBLIC clyth_ir_base)
# For the structs in which a variant says what it needs.
target_include_directories(clyth_driver_base PRIVATE ${PROJECT_BINARY_DIR}/layers/codegen)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS CLYTH_VERSION="${PROJECT_VERSION}")
