#!/usr/bin/env bash
# Triton kernels in the interpreter, with all its checks, beside TRITON_INTERPRET=1. Times are of the
# processor: culprit's for its whole process, and the peer's for the launch alone. Each is the least
# of RUNS runs (default 3).
set -euo pipefail
# shellcheck source=scripts/bench/ml/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/ml/common.sh"
skip_without_triton

least() { sort -g "$1" | sed -n 1p; }

printf '| %-9s | %8s | %8s | %5s | %9s | %5s |\n' kernel peer culprit ratio compared free --- --- --- --- --- ---
for name in matmul softmax attention; do
  capture "$name" -- "$python" "$programs/$name.py"
  for ((run = 0; run < ${RUNS:-3}; run++)); do
    TRITON_INTERPRET=1 "$python" "$programs/$name.py" | awk '/^seconds:/ {print $2}' >>"$work/$name.theirs"
    /usr/bin/time -o "$work/time" -f '%U %S' "$CULPRIT" run "$work/$name"/0001-*/kernel.ll >"$work/log"
    awk '{print $1 + $2}' "$work/time" >>"$work/$name.ours"
  done
  "$CULPRIT" run "$work/$name"/0001-*/kernel.ll --json | jq -r '.elements | "\(.exact + .bounded) \(.free)"' |
    awk -v name="$name" -v theirs="$(least "$work/$name.theirs")" -v ours="$(least "$work/$name.ours")" \
      '{printf "| %-9s | %6.2f s | %6.2f s | %5.2f | %9d | %5d |\n", name, theirs, ours, theirs / ours, $1, $2}'
done
