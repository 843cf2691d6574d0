add_dependencies(interp_test culprit culprit-runner)
