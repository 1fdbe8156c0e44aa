find_package(nlohmann_json 3 REQUIRED)

clyth_add_layer(
  arguments.cpp
  choices.cpp
  classes.cpp
  constant.cpp
  definition.cpp
  explain.cpp
  faults.cpp
  geometry.cpp
  groups.cpp
  manifest.cpp
  module.cpp
  output.cpp
  overlap.cpp
  pipeline.cpp
  plan.cpp
  remarks.cpp
  translate.cpp
  tuning.cpp)
target_link_libraries(clyth_driver
  PUBLIC clyth_ir
  PRIVATE clyth_frontend clyth_codegen $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
set_source_files_properties(module.cpp PROPERTIES COMPILE_DEFINITIONS CLYTH_VERSION="${PROJECT_VERSION}")
