#!/usr/bin/env bash
# Installs what is missing, builds everything and runs the tests. Arguments go to ctest, such as
# `-R reduce`. CULPRIT_WERROR=ON makes warnings in the source errors.
set -euo pipefail
# shellcheck source=scripts/lib/build.sh
source "$(dirname "${BASH_SOURCE[0]}")/lib/build.sh"

lock_build
install_build_tools
if is_debian; then
  # The older releases and the OpenCL runtime are what the known bugs in corpus/ live in.
  install_debian libgtest-dev libgmock-dev llvm-14 llvm-15 llvm-16 llvm-19 llvm-22 llvm-22-tools \
    pocl-opencl-icd ocl-icd-opencl-dev clang-15 llvm-spirv-15 python3 git
elif command -v brew >/dev/null; then
  install_homebrew googletest
fi
configure -DCULPRIT_TESTS=ON "-DCULPRIT_WERROR=${CULPRIT_WERROR:-OFF}"
make_targets all
unlock_build
exec ctest --test-dir "$build" -j "$(cores)" --output-on-failure --no-tests=error "$@"
