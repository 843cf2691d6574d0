# Fails if a file of FOLDER includes a header of a folder that is not among VISIBLE.
cmake_policy(VERSION 3.21)
file(GLOB_RECURSE files "${ROOT}/src/${FOLDER}/*.cpp" "${ROOT}/src/${FOLDER}/*.h"
  "${ROOT}/include/culprit/${FOLDER}/*.h")
foreach(file IN LISTS files)
  file(STRINGS "${file}" includes REGEX "^#include \"culprit/")
  foreach(line IN LISTS includes)
    string(REGEX REPLACE "^#include \"culprit/([a-z]+)/.*" "\\1" used "${line}")
    if(NOT used IN_LIST VISIBLE)
      message(SEND_ERROR "${file}: '${FOLDER}' may not use '${used}' (see CMakeLists.txt)")
    endif()
  endforeach()
endforeach()
