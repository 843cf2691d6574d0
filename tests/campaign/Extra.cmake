add_library(campaign_planted_bugs MODULE campaign/standalone/PlantedBugs.cpp)
target_link_libraries(campaign_planted_bugs PRIVATE culprit_llvm)
add_dependencies(${test} campaign_planted_bugs culprit)
