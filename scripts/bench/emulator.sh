#!/usr/bin/env bash
# The time to emulate a generated AMDGPU kernel, beside the time that llc takes to compile it.
#   KERNELS  how many, for each of four targets (default 25)
set -euo pipefail

: "${CULPRIT:?set CULPRIT to the program}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for seed in $(seq "${KERNELS:-25}"); do
  "$CULPRIT" generate --target amdgpu --seed "$seed" -o "$work/$seed" >/dev/null || true
done
printf '%-8s %8s %18s %18s\n' target kernels 'compile, median ms' 'emulate, median ms'
for cpu in gfx90a gfx942 gfx1030 gfx1100; do
  { "$CULPRIT" diff "$work" --oracle amdgpu-emu --cpu $cpu -j1 --json 2>/dev/null || true; } |
    jq -r 'def median(f): map(f) | sort | .[length / 2 | floor];
      [.cases[].variants[0] | select(.verdict == "match")]
      | [length, median(.compile_ms), median(.run_ms)] | @tsv' |
    xargs printf '%-8s %8s %18s %18s\n' $cpu
done
echo "Times are whole milliseconds, rounded down."
