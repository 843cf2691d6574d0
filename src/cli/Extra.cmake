set(Boost_USE_STATIC_LIBS ON)
find_package(Boost REQUIRED CONFIG COMPONENTS program_options)
target_link_libraries(${lib} PRIVATE Boost::program_options)
add_dependencies(culprit culprit-runner)
