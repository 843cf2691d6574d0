#!/usr/bin/env bash
# Kernels a second of `culprit fuzz` on one core, beside a shell loop that only compiles the same
# kernels. Times are by the clock, since a killed server's processor time is never reported.
#   KERNELS   how many (default 400)
#   SOAK      also run this many kernels over interp and host, and list what they find
#   SOAK_DIR  keep those findings there
set -euo pipefail

: "${CULPRIT:?set CULPRIT to the program}"
kernels=${KERNELS:-400}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for tool in opt-22 llc-22; do
  command -v "$tool" >/dev/null || { echo "fuzz: skipped, $tool is not installed" && exit; }
done

# Exit code 1 is a bug in the compiler, which is no failure of the benchmark.
campaign() { "$CULPRIT" fuzz --oracle host "$@" || (($? == 1)); }

shell_loop() {
  for kernel in "$work"/kernels/*/kernel.ll; do
    opt-22 -O2 "$kernel" | llc-22 -O2 -filetype=obj -o "$work/kernel.o" || true
  done
}

seconds() {
  local TIMEFORMAT=%R
  # Both sides get one core, or the two ends of the pipe would have one each.
  if command -v taskset >/dev/null; then
    local cores
    cores=$(taskset -cp $$)
    taskset -cp "${cores##*[ ,-]}" $BASHPID >/dev/null
  fi
  { time "$@" &>"$work/log"; } 2>&1 || { cat "$work/log" >&2 && false; }
}

"$CULPRIT" generate --target host --count "$kernels" -o "$work/kernels" >/dev/null
theirs=$(seconds shell_loop)
ours=$(seconds campaign --count "$kernels" -j 1 -o "$work/campaign")
awk -v n="$kernels" -v ours="$ours" -v theirs="$theirs" 'BEGIN {
  row = "| %-58s | %16s |\n"
  printf row, n " host kernels", "kernels a second"
  printf row, "---", "---"
  printf row, "opt -O2, llc", sprintf("%.1f", n / theirs)
  printf row, "culprit fuzz: generate, interpret, compile, run, compare", sprintf("%.1f", n / ours)
  printf row, "ratio", sprintf("%.2f", theirs / ours)
}'

if [[ ${SOAK-} ]]; then
  campaign --oracle interp --count "$SOAK" -o "${SOAK_DIR:-$work/soak}"
fi
