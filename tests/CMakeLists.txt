# The C++ tests, a folder for each. The folders without a CMakeLists.txt belong to pytest.
find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)

# The programs named *_tests, whose runs have the label `gtest`. scripts/test builds them once, in
# its sanitized folder.
option(CLYTH_GTESTS_IN_ALL "Build the target `gtests` by default" ON)
add_custom_target(gtests)

file(GLOB lists CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/*/CMakeLists.txt)
foreach(list IN LISTS lists)
  get_filename_component(folder ${list} DIRECTORY)
  add_subdirectory(${folder})
  get_directory_property(programs DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  list(FILTER programs INCLUDE REGEX "_tests$")
  foreach(program IN LISTS programs)
    add_dependencies(gtests ${program})
    if(NOT CLYTH_GTESTS_IN_ALL)
      set_target_properties(${program} PROPERTIES EXCLUDE_FROM_ALL ON)
    endif()
  endforeach()
endforeach()
