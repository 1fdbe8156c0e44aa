clyth_add_layer(
  budget.cpp
  changes.cpp
  check/arithmetic.cpp
  check/array_stores.cpp
  check/assignment.cpp
  check/attributes.cpp
  check/calls.cpp
  check/classes.cpp
  check/closures.cpp
  check/comparisons.cpp
  check/comprehensions.cpp
  check/context.cpp
  check/conversions.cpp
  check/enums.cpp
  check/expressions.cpp
  check/formulas.cpp
  check/frames.cpp
  check/generators.cpp
  check/identity.cpp
  check/indexing.cpp
  check/instances.cpp
  check/iteration.cpp
  check/joins.cpp
  check/lists.cpp
  check/locals.cpp
  check/loops.cpp
  check/merge.cpp
  check/messages.cpp
  check/names.cpp
  check/operators.cpp
  check/overlap.cpp
  check/representations.cpp
  check/signatures.cpp
  check/specializer.cpp
  check/statements.cpp
  check/subscripts.cpp
  check/templates.cpp
  check/text.cpp
  check/transfer.cpp
  check/unions.cpp
  frontend.cpp
  library/algorithms.cpp
  library/arrays.cpp
  library/classes.cpp
  library/complex.cpp
  library/decorators.cpp
  library/extern.cpp
  library/groups.cpp
  library/images.cpp
  library/integers.cpp
  library/math.cpp
  library/memory.cpp
  library/modules.cpp
  library/native.cpp
  library/numpy.cpp
  library/opencl.cpp
  library/primitives.cpp
  library/python.cpp
  library/random.cpp
  library/rounding.cpp
  library/scalars.cpp
  library/written.cpp
  module.cpp
  object.cpp
  project.cpp
  value.cpp
  view.cpp)
add_subdirectory(syntax)
target_link_libraries(clyth_frontend PUBLIC clyth_ir)

# The library's Python becomes string literals.
foreach(name arrays iterables composed linalg)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/library/written/${name}.py)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(READ ${source} text)
  file(CONFIGURE OUTPUT written/${name}.inc CONTENT "R\"python(@text@)python\"\n" @ONLY)
endforeach()
target_include_directories(clyth_frontend PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
