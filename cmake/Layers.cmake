set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_program(CLYTH_CCACHE ccache)
if(CLYTH_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CLYTH_CCACHE})
endif()

include(${CMAKE_CURRENT_LIST_DIR}/Batches.cmake)

# The language level and warnings of every target in the project.
function(clyth_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  # Constant folding has to round as NumPy does, so the host never fuses a multiply and an add.
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off
    $<$<BOOL:${CLYTH_WERROR}>:-Werror>)
  # Position-independent code would otherwise inline no function that another file can call.
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-fno-semantic-interposition>)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # At -O3, g++ 12 sees an overlap in every `"text" + std::string`.
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-Wno-restrict>)
  endif()
  if(CMAKE_UNITY_BUILD)
    # Deferred, since a subfolder may add sources.
    cmake_language(EVAL CODE "cmake_language(DEFER CALL clyth_batch_sources ${target})")
  endif()
endfunction()

# Makes the current folder, say `ir`, the static library `clyth_ir`.
#
# Its headers are included as "ir/expr.hpp", through a link in a folder that holds nothing else.
# So a layer sees only the layers that it links, and a wrong dependency fails to build. Headers
# under `include/` are the installed ones.
#
# The sources after BASE make `clyth_ir_base`: the part of the layer that launches need and that
# compiles nothing. A program whose kernels were compiled when it was built links only those.
function(clyth_add_layer)
  cmake_parse_arguments(PARSE_ARGV 0 sources "" "" BASE)
  get_filename_component(layer ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  set(target clyth_${layer})
  set(view ${PROJECT_BINARY_DIR}/layers/${layer})
  file(MAKE_DIRECTORY ${view})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${view}/${layer} SYMBOLIC)

  set(libraries ${target})
  add_library(${target} STATIC ${sources_UNPARSED_ARGUMENTS})
  if(sources_BASE)
    list(APPEND libraries ${target}_base)
    add_library(${target}_base STATIC ${sources_BASE})
    target_link_libraries(${target} PUBLIC ${target}_base)
  endif()
  foreach(library IN LISTS libraries)
    clyth_configure(${library})
    target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${view}>)
    if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/include)
      target_include_directories(${library} PUBLIC
        $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
        $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    endif()
  endforeach()
endfunction()
