# Installs the build, moves the installed copy, and builds and runs three projects against it.
set(scratch ${BUILD}/install-test)
file(REMOVE_RECURSE ${scratch})

function(run)
  execute_process(COMMAND ${ARGN} RESULT_VARIABLE status OUTPUT_VARIABLE output
                  ERROR_VARIABLE output WORKING_DIRECTORY ${scratch})
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "${ARGN}\n${output}")
  endif()
  set(output "${output}" PARENT_SCOPE)
endfunction()

function(build_project folder)
  get_filename_component(name ${folder} NAME)
  file(COPY ${folder} DESTINATION ${scratch})
  run(${CMAKE_COMMAND} -S ${name} -B ${name}/build -G ${GENERATOR}
      -DCMAKE_PREFIX_PATH=${scratch}/prefix -DCMAKE_CXX_COMPILER=${COMPILER}
      -DCMAKE_CXX_FLAGS=${FLAGS} ${ARGN})
  run(${CMAKE_COMMAND} --build ${name}/build)
endfunction()

function(expect text)
  string(FIND "${output}" "${text}" at)
  if(at EQUAL -1)
    message(FATAL_ERROR "expected '${text}' in:\n${output}")
  endif()
endfunction()

file(MAKE_DIRECTORY ${scratch})
run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${scratch}/first --config "${CONFIG}")
file(RENAME ${scratch}/first ${scratch}/prefix)

build_project(${SOURCE}/examples/map_sum)
run(${scratch}/map_sum/build/map_sum map_sum/map_sum.py)
# 100000 elements, with x = 5 and y = 2.
expect("squared_difference: 900000\n")
expect("a * b: 1000000\n")

build_project(${SOURCE}/examples/prebuilt)
function(expect_translation wanted)
  run(${CMAKE_COMMAND} --build prebuilt/build --target filters)
  string(REGEX MATCH "Compiling the kernels" found "${output}")
  if(NOT found STREQUAL wanted)
    message(FATAL_ERROR "expected '${wanted}' of the kernels, and the build said:\n${output}")
  endif()
endfunction()
expect_translation("")
# Only the depfile says that the kernel reads this module.
file(WRITE ${scratch}/prebuilt/weights.py "BINOMIAL = (0.25, 0.4375, 0.25)\n")
expect_translation("Compiling the kernels")
file(READ ${scratch}/prebuilt/build/filters.kernels/filters.hpp output)
expect("0.4375f")

file(REMOVE ${scratch}/prebuilt/filters.py ${scratch}/prebuilt/weights.py)
run(${scratch}/prebuilt/build/prebuilt)
expect("smoothed: 0 2 4 2 0\n")
file(STRINGS ${scratch}/prebuilt/build/prebuilt output REGEX "_ZN5clyth8frontend|libpython")
if(output)
  message(FATAL_ERROR "the program has a compiler in it: ${output}")
endif()

build_project(${SOURCE}/tests/runtime/compiler_only -DCMAKE_DISABLE_FIND_PACKAGE_OpenCL=ON)
run(${scratch}/compiler_only/build/compiler_only)
expect("kernel void clear(")

run(${scratch}/prefix/bin/clythc ${SOURCE}/examples/double_vectors.py)
expect("kernel void double_vectors(")

file(REMOVE_RECURSE ${scratch})
