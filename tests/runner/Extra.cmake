add_library(mock_driver MODULE runner/standalone/MockKernels.cpp runner/standalone/MockModuleApi.cpp
  runner/standalone/MockMetal.cpp)
# A test program, like culprit, finds the runner beside itself.
add_custom_target(runner_beside_tests ALL COMMAND "${CMAKE_COMMAND}" -E create_symlink
  "$<TARGET_FILE:culprit-runner>" "${CMAKE_CURRENT_BINARY_DIR}/culprit-runner"
  DEPENDS culprit-runner VERBATIM)
add_dependencies(${test} mock_driver runner_beside_tests)
