#!/usr/bin/env bash
# What `culprit capture` adds to an OpenCL launch that it skips. The kernel is as short as a kernel can
# be, and the time is of the processor, over all threads; each figure is the best of several runs.
#   LAUNCHES  in each run (default 100000)
#   ROUNDS    how many runs of each kind (default 7)
set -euo pipefail

: "${CULPRIT:?set CULPRIT to the program}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export POCL_CACHE_DIR=$work/cache

source=$(dirname "${BASH_SOURCE[0]}")/../../examples/capture/three_kernels.c
if ! { cc -O2 "$source" -lOpenCL -o "$work/program" && "$work/program"; } &>/dev/null; then
  echo "capture: skipped, OpenCL does not work here"
  exit
fi

per_launch() { "$@" "$work/program" "${LAUNCHES:-100000}" 2>/dev/null | awk '/per launch/ {print $1}'; }

for ((round = 0; round < ${ROUNDS:-7}; round++)); do
  echo "$(per_launch env) $(per_launch "$CULPRIT" capture --kernel '^$' -o "$work/cases" --)"
done | awk '
  NR == 1 || $1 < alone { alone = $1 }
  NR == 1 || $2 < skipped { skipped = $2 }
  END {
    row = "| %-34s | %21s |\n"
    printf row, "two arguments set, then a launch", "microseconds a launch"
    printf row, "---", "---"
    printf row, "alone", alone
    printf row, "under culprit capture, skipped", skipped
    printf row, "added", sprintf("%.1f%%", 100 * (skipped / alone - 1))
  }'
