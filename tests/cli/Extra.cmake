add_dependencies(${test} culprit planted-bugs)
