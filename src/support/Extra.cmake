set_source_files_properties("${dir}/Version.cpp" PROPERTIES
  COMPILE_DEFINITIONS CULPRIT_VERSION="${PROJECT_VERSION}")
