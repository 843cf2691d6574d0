add_library(wrong_plugin MODULE oracle/standalone/Plugin.cpp)
target_link_libraries(wrong_plugin PRIVATE culprit_llvm)
add_dependencies(${test} wrong_plugin planted-bugs mock_driver runner_beside_tests)
