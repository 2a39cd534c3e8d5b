# Unity builds. Most of a test's compile time goes to Thrust's headers and to kernels that its neighbours
# use too, so files that are compiled as one take about half the time. CMake's own unity build knows no CUDA
# before 3.31, and would make the local names of all test files clash.

option(PPRIM_UNITY_BUILD "Compile the tests and libcudpp several files at a time: quicker for one whole build" OFF)

# A file stays alone if it has code or a macro before an #include, or if it changes whose kernels Thrust runs.
function(pprim_can_join result name text)
  string(FIND "\n${text}" "\n#include" head_length REVERSE)
  string(SUBSTRING "\n${text}" 0 ${head_length} head)
  if(name MATCHES "^tests/.*_test\\.|^src/.*\\.cu$" AND NOT head MATCHES "\n(#define|[^#/\n])"
     AND NOT name MATCHES "^tests/support/" AND NOT text MATCHES "everywhere\\.cuh")
    set(${result} TRUE PARENT_SCOPE)
  else()
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

# Replaces the sources in the list `variable` with files in unity/, each of which holds several of one folder.
function(pprim_join_sources variable)
  if(NOT PPRIM_UNITY_BUILD)
    return()
  endif()
  set(files_in_one 11)  # more would leave too few jobs for the cores
  set(sources ${${variable}})
  list(SORT sources)  # neighbours by name use the same kernels

  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY "${PROJECT_SOURCE_DIR}" OUTPUT_VARIABLE name)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${source}")
    file(READ "${source}" text)
    pprim_can_join(can_join "${name}" "${text}")
    if(NOT can_join)
      list(APPEND alone "${source}")
      continue()
    endif()

    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET source STEM stem)
    cmake_path(GET source EXTENSION extension)
    string(REGEX REPLACE "\n#include \"" "\n#include \"${folder}/" text "\n${text}")
    if(name MATCHES "^tests/")  # gets a namespace of its own, around its anonymous one
      string(REGEX REPLACE "\nnamespace ([a-z_:]+) {\nnamespace {" "\nnamespace \\1::${stem}_file {\nnamespace {"
                           text "${text}")
    endif()

    string(MAKE_C_IDENTIFIER "${folder}${extension}" kind)
    list(LENGTH members_${kind} members)
    math(EXPR place "${members} % ${files_in_one}")
    list(APPEND members_${kind} "${source}")
    if(place EQUAL 0)
      set(batch_${kind} "${name}")
      list(APPEND batches "${name}")
    endif()
    # After an #undef, clang-tidy takes no #include for a duplicate.
    string(APPEND text_${batch_${kind}} "#undef PPRIM_NEXT_FILE\n#line 1 \"${source}\"${text}")
  endforeach()

  foreach(batch IN LISTS batches)
    set(path "${PROJECT_BINARY_DIR}/unity/${batch}")
    file(WRITE "${path}.new" "${text_${batch}}")
    file(COPY_FILE "${path}.new" "${path}" ONLY_IF_DIFFERENT)
    file(REMOVE "${path}.new")
    list(APPEND joined "${path}")
  endforeach()
  set(${variable} ${joined} ${alone} PARENT_SCOPE)
endfunction()
