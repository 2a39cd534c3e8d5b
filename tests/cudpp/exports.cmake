# Fails unless `library` exports exactly the C functions that `header` declares.
execute_process(COMMAND "${nm}" --dynamic --defined-only "${library}" OUTPUT_VARIABLE symbols
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^ \n]+\n" exported "${symbols}")
list(TRANSFORM exported STRIP)
list(SORT exported)

file(READ "${header}" text)
string(REGEX MATCHALL "\nCUDPPResult [A-Za-z]+" declared "${text}")
list(TRANSFORM declared REPLACE "\nCUDPPResult " "")
list(SORT declared)

if(NOT declared OR NOT exported STREQUAL declared)
  message(FATAL_ERROR "Declared: ${declared}\nExported: ${exported}")
endif()
