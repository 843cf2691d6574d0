#!/usr/bin/env bash
# Runs the benchmarks in scripts/bench/, each beside its peer: all of them, or those named.
# CULPRIT names a program to measure in place of this checkout's, and PYTHON one that has Triton.
set -euo pipefail
# shellcheck source=scripts/lib/build.sh
source "$(dirname "${BASH_SOURCE[0]}")/lib/build.sh"

known=()
for script in "$root"/scripts/bench/*.sh; do
  known+=("$(basename "$script" .sh)")
done
(($#)) || set -- "${known[@]}"
for name; do
  if [[ ! -e $root/scripts/bench/$name.sh ]]; then
    say "there is no benchmark '$name'; there are: ${known[*]}"
    exit 2
  fi
done

if is_debian; then
  install_debian clang-22 llvm-16 llvm-22 llvm-22-runtime oclgrind pocl-opencl-icd ocl-icd-opencl-dev jq time python3
fi
if [[ -z ${CULPRIT:-} ]]; then
  "$root/scripts/run.sh" --version >&2
  export CULPRIT=$build/culprit
fi
status=0
for name; do
  printf '\n== %s\n' "$name"
  bash "$root/scripts/bench/$name.sh" || status=1
done
exit $status
