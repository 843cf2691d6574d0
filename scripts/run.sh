#!/usr/bin/env bash
# Installs what is missing, builds an optimised culprit into build/, and runs it with the arguments.
set -euo pipefail
# shellcheck source=scripts/lib/build.sh
source "$(dirname "${BASH_SOURCE[0]}")/lib/build.sh"

lock_build
install_build_tools
# shellcheck disable=SC2119 # The defaults will do.
configure
make_targets culprit
unlock_build
exec "$build/culprit" "$@"
