#!/usr/bin/env bash
# The interpreter, with all its checks, beside lli and Oclgrind; then its time and memory as the grid
# grows. Times are of the processor, for the whole process, and the least of RUNS runs (default 3).
#   HUGE=1  also add vectors of 2^28 elements, which takes 3 GiB in the temporary folder
set -euo pipefail

: "${CULPRIT:?set CULPRIT to the program}"
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
speed=$here/../../corpus/speed
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for tool in lli-22 clang-22 oclgrind-kernel python3 /usr/bin/time; do
  command -v "$tool" >/dev/null || { echo "interpreter: skipped, $tool is not installed" && exit; }
done

# Prints the seconds and the peak MiB of a command.
measure() {
  : >"$work/times"
  for ((run = 0; run < ${RUNS:-3}; run++)); do
    /usr/bin/time -a -o "$work/times" -f '%U %S %M' "$@" &>"$work/log" || { cat "$work/log" >&2 && return 1; }
  done
  awk '{printf "%.2f %d\n", $1 + $2, $3 / 1024}' "$work/times" | sort -n | sed -n 1p
}

# versus NAME PEER OURS THEIRS
versus() {
  awk -v name="$1" -v peer="$2" -v ours="${3% *}" -v theirs="${4% *}" \
    'BEGIN {printf "| %-12s | %-22s | %6.2f s | %6.2f s | %5.1f |\n", name, peer, theirs, ours, theirs / ours}'
}

oclgrind() { (cd "$1" && measure oclgrind-kernel --num-threads 1 --data-races oclgrind.sim); }

printf '| %-12s | %-22s | %8s | %8s | %5s |\n' kernel peer peer culprit ratio --- --- --- --- ---
ours=$(measure "$CULPRIT" run "$speed/scalar-loop/kernel.ll")
theirs=$(measure lli-22 -force-interpreter "$speed/scalar-loop/kernel.ll")
versus scalar-loop 'lli -force-interpreter' "$ours" "$theirs"

ours=$(measure "$CULPRIT" run "$speed/tiled-matmul/kernel.ll")
theirs=$(oclgrind "$speed/tiled-matmul")
versus tiled-matmul 'Oclgrind --data-races' "$ours" "$theirs"

# Oclgrind builds its kernels with -Oz.
cp "$here"/interpreter/float-matmul.* "$work"
clang-22 -target spir64 -cl-std=CL1.2 -Oz -S -emit-llvm "$work/float-matmul.cl" -o "$work/float-matmul.ll"
python3 - >"$work/oclgrind.sim" <<'PY'
import random
random.seed(1)
print("float-matmul.cl\nmm\n128 128 1\n16 16 1")
for _ in "ab":
    print("<size=65536 float>", *(f"{random.uniform(-1, 1):.7f}" for _ in range(16384)))
print("<size=65536 float fill=0>\n<size=4 int> 128")
PY
ours=$(measure "$CULPRIT" run "$work/float-matmul.ll")
theirs=$(oclgrind "$work")
versus float-matmul 'Oclgrind --data-races' "$ours" "$theirs"

# vector_add COUNT: with buffers in files, as a captured launch has them.
vector_add() {
  python3 - "$work" "$1" <<'PY'
import json, random, struct, sys
work, count = sys.argv[1], int(sys.argv[2])
random.seed(1)
header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': ({count},), }}".ljust(117) + "\n"
for name in "abc":
    run = struct.pack("<1024f", *(random.uniform(-1, 1) for _ in range(1024)))
    with open(f"{work}/{name}.npy", "wb") as out:
        out.write(b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header.encode())
        for _ in range(count // 1024):
            out.write(run)
buffers = {name: {"file": f"{name}.npy"} for name in "abc"}
with open(f"{work}/add.json", "w") as out:
    json.dump({"grid": [count // 256], "block": [256], "buffers": buffers, "args": list("abc")}, out)
PY
  cp "$here/interpreter/vector-add.ll" "$work/add.ll"
  ours=$(measure "$CULPRIT" run "$work/add.ll" "${@:3}")
  copy=$(measure python3 -c 'import sys; [len(open(name, "rb").read()) for name in sys.argv[1:]]' "$work"/[abc].npy)
  printf '| %10d | %-8s | %6.2f s | %5d MiB | %14.2f s |\n' "$1" "$2" "${ours% *}" "${ours#* }" "${copy% *}"
}

printf '\n| %10s | %-8s | %8s | %9s | %16s |\n' 'vector add' groups time memory 'copying buffers'
echo '| --- | --- | --- | --- | --- |'
vector_add $((1 << 20)) all
vector_add $((10 << 20)) all --max-threads $((10 << 20))
if [[ ${HUGE-} ]]; then
  vector_add $((1 << 28)) sampled
fi
