# What the preset `ci` builds and tests beyond the preset `test`.

include("${CMAKE_CURRENT_LIST_DIR}/compile_only.cmake")

add_test(NAME package COMMAND "${CMAKE_CURRENT_LIST_DIR}/check-package" "${PROJECT_BINARY_DIR}")
add_test(NAME drop_in COMMAND "${PROJECT_SOURCE_DIR}/tests/compatibility/drop_in/run")

# The oldest architecture, the one that pprim is tuned for, and the newest.
foreach(sm 75 90 120)
  add_test(NAME every_kernel.sm_${sm} COMMAND "${CMAKE_CURRENT_LIST_DIR}/check-kernels" ${sm})
endforeach()
