target_link_libraries(reduce_test PRIVATE culprit_generate)

# A pass plugin that plants bugs: build/tests/planted-bugs.so.
add_library(planted-bugs MODULE "${CMAKE_CURRENT_LIST_DIR}/standalone/PlantedBugs.cpp")
set_target_properties(planted-bugs PROPERTIES PREFIX "" SUFFIX ".so"
  LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(planted-bugs PRIVATE culprit_llvm)
add_dependencies(reduce_test planted-bugs)
