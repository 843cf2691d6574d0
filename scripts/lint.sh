#!/usr/bin/env bash
# Checks formatting, and runs clang-tidy, shellcheck and mypy. Run scripts/test.sh first: clang-tidy
# uses that build's flags and precompiled headers.
set -euo pipefail
# shellcheck source=scripts/lib/build.sh
source "$(dirname "${BASH_SOURCE[0]}")/lib/build.sh"
cd "$root"

if is_debian; then
  install_debian clang-format-22 clang-tidy-22 shellcheck mypy git
fi
files() { git ls-files -z --cached --others --exclude-standard -- "$@" ':!corpus'; }

status=0
say "clang-format"
files '*.cpp' '*.c' '*.h' | xargs -0 clang-format-22 --dry-run --Werror || status=1
say "shellcheck"
files '*.sh' '*.sbatch' .ci/run | xargs -0 shellcheck --external-sources || status=1
say "mypy"
files '*.py' ':!tests' | xargs -0 mypy --strict --ignore-missing-imports --scripts-are-modules || status=1
say "clang-tidy"
files '*.cpp' | xargs -0 -n 4 -P "$(cores)" clang-tidy-22 --quiet -p "$build" || status=1
exit $status
