# With CMAKE_UNITY_BUILD, a folder's sources are compiled several at a time, so that its headers
# are parsed and their templates instantiated once for all.
#
# Two files may give one name to different private things. Such files go to different batches, so
# no source has to know that it is batched.

# The names that a source declares outside its classes and functions. Namespaces are not indented,
# so these are on the lines that are not.
function(clyth_declared_names source result)
  file(READ ${source} text)
  string(REGEX REPLACE "\\[\\[[a-z_]+\\]\\] " "" text "${text}")
  string(REGEX MATCHALL "\n[A-Za-z][^][\n(={;]*" heads "${text}")
  set(no_name "(using )?namespace|using [^ ]*::|template|static_assert|TEST")
  set(python "def |from |import ")
  list(FILTER heads EXCLUDE REGEX "^\n(${no_name}|${python})")
  list(TRANSFORM heads REPLACE "( final.*| : .*| +)$" "")
  list(TRANSFORM heads REPLACE "^.*[^A-Za-z0-9_:]" "")
  list(FILTER heads INCLUDE REGEX "^[A-Za-z0-9_]+$")
  string(REGEX MATCHALL "\nenum [A-Z:][^}]*" unscoped_enums "${text}")
  string(REGEX MATCHALL " k[A-Z][A-Za-z0-9]*" enumerators "${unscoped_enums}")
  list(TRANSFORM enumerators STRIP)
  list(APPEND heads ${enumerators})
  set(${result} ${heads} PARENT_SCOPE)
endfunction()

function(clyth_batch_sources target)
  set(most_files 20)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  # g++ takes every file but the outermost for a header.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  # A batch includes its files by their full paths, which must not reach ccache through `assert`.
  target_compile_options(${target} PRIVATE -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)

  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME folder)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
    clyth_declared_names(${source} all_names)
    file(READ ${source} text)
    string(REGEX MATCHALL "\nusing [A-Za-z]+ = [A-Za-z:]+;" aliases "${text}")
    list(FILTER aliases INCLUDE REGEX ".")

    set(number 0)
    while(TRUE)
      math(EXPR number "${number} + 1")
      set(batch ${folder}_${number})
      # An alias may be repeated word for word.
      set(names ${all_names})
      foreach(alias IN LISTS aliases)
        if(alias IN_LIST aliases_in_${batch} AND alias MATCHES "using ([A-Za-z]+)")
          list(REMOVE_ITEM names ${CMAKE_MATCH_1})
        endif()
      endforeach()
      set(others ${names_in_${batch}})
      list(REMOVE_ITEM others "" ${names})
      list(LENGTH files_in_${batch} files)
      if(files LESS most_files AND "${others}" STREQUAL "${names_in_${batch}}")
        break()
      endif()
    endwhile()
    list(APPEND names_in_${batch} ${names})
    list(APPEND aliases_in_${batch} ${aliases})
    list(APPEND files_in_${batch} ${source})
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${batch})
  endforeach()
endfunction()
