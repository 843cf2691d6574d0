target_link_libraries(${test} PRIVATE culprit_interp)
