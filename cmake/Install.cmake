# What `cmake --install` and the .deb hold beside the programs. Build the .deb with `cpack` in the
# build folder.

set(generated "${PROJECT_BINARY_DIR}/generated")
file(MAKE_DIRECTORY "${generated}")

# Installs what a command of culprit prints, so that it cannot fall behind the options.
function(culprit_install_output name destination)
  install(CODE "execute_process(COMMAND \"$<TARGET_FILE:culprit>\" ${ARGN}
    OUTPUT_FILE \"${generated}/${name}\" COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES "${generated}/${name}" DESTINATION "${destination}")
endfunction()

if(NOT CULPRIT_RUNNER_ONLY)
  set_target_properties(culprit PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  culprit_install_output(culprit.1 ${CMAKE_INSTALL_MANDIR}/man1 manual)
  culprit_install_output(culprit ${CMAKE_INSTALL_DATADIR}/bash-completion/completions completion bash)
  culprit_install_output(culprit.fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d completion fish)
  install(DIRECTORY corpus examples julia oracles schemas
    DESTINATION ${CMAKE_INSTALL_DATADIR}/culprit)
  install(PROGRAMS scripts/fetch-toolchain.sh TYPE BIN RENAME culprit-fetch-toolchain)
  install(FILES README.md CHANGELOG.md CONTRIBUTING.md TYPE DOC)
  install(PROGRAMS scripts/fuzz-slurm.sh DESTINATION ${CMAKE_INSTALL_DATADIR}/culprit/scripts)
  install(DIRECTORY docs TYPE DOC)
  # The manual links to these folders as they lie in a checkout.
  foreach(folder corpus examples oracles schemas)
    file(RELATIVE_PATH target "${CMAKE_INSTALL_FULL_DOCDIR}" "${CMAKE_INSTALL_FULL_DATADIR}/culprit/${folder}")
    file(MAKE_DIRECTORY "${generated}/links")
    file(CREATE_LINK "${target}" "${generated}/links/${folder}" SYMBOLIC)
    install(FILES "${generated}/links/${folder}" TYPE DOC)
  endforeach()
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The culprit project")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
if(NOT CULPRIT_RUNNER_ONLY)
  # dpkg-shlibdeps finds this only on some runs, since llvm-22-dev owns a link to the same file.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS libllvm22)
endif()
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "llvm-22, lld-22")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "clang-22, llvm-14, pocl-opencl-icd, rocm-device-libs")
include(CPack)
