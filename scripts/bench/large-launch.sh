#!/usr/bin/env bash
# The time to a verdict on a very large vector add, beside one copy of its three buffers.
#   POWER    the number of elements, as a power of two (default 28: 1 GiB a buffer)
#   ORACLE   cuda, opencl, hip or metal (default: cuda if there is an NVIDIA GPU, else opencl)
set -euo pipefail

: "${CULPRIT:?set CULPRIT to the program}"
count=$((1 << ${POWER:-28}))
oracle=${ORACLE:-$([[ -e /dev/nvidiactl ]] && echo cuda || echo opencl)}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

if [[ $oracle == cuda ]]; then
  triple=nvptx64-nvidia-cuda convention=ptx_kernel
  declarations='declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()'
  index='%group = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %first = shl i32 %group, 8
  %narrow = add i32 %first, %thread
  %i = zext i32 %narrow to i64'
else
  triple=spir64-unknown-unknown convention=spir_kernel
  declarations='declare spir_func i64 @_Z13get_global_idj(i32)'
  index='%i = call spir_func i64 @_Z13get_global_idj(i32 0)'
fi

cat >"$work/kernel.ll" <<EOF
target triple = "$triple"
$declarations
define $convention void @add(ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(1) %out) {
  $index
  %pa = getelementptr i32, ptr addrspace(1) %a, i64 %i
  %pb = getelementptr i32, ptr addrspace(1) %b, i64 %i
  %po = getelementptr i32, ptr addrspace(1) %out, i64 %i
  %x = load i32, ptr addrspace(1) %pa
  %y = load i32, ptr addrspace(1) %pb
  %sum = add i32 %x, %y
  store i32 %sum, ptr addrspace(1) %po
  ret void
}
EOF
cat >"$work/kernel.json" <<EOF
{"grid": [$((count / 256))], "block": [256], "args": ["a", "b", "out"],
 "buffers": {"a": {"file": "a.npy"}, "b": {"file": "b.npy"}, "out": {"file": "out.npy"}}}
EOF

python3 - "$work" "$count" "$oracle" <<'EOF'
import json, os, resource, subprocess, sys, time

work, count, oracle = sys.argv[1], int(sys.argv[2]), sys.argv[3]
paths = [f"{work}/{name}.npy" for name in ("a", "b", "out")]
for path in paths:
    header = f"{{'descr': '<u4', 'fortran_order': False, 'shape': ({count},), }}".ljust(117) + "\n"
    block = os.urandom(min(4 * count, 1 << 24))
    with open(path, "wb") as file:
        file.write(b"\x93NUMPY\1\0\x76\0" + header.encode())
        for _ in range(4 * count // len(block)):
            file.write(block)
        os.fsync(file.fileno())

start = time.perf_counter()
for path in paths:
    with open(path, "rb") as file:
        file.read()
copy = time.perf_counter() - start

start = time.perf_counter()
command = [os.environ["CULPRIT"], "diff", f"{work}/kernel.ll", "--oracle", oracle, "--json"]
result = json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)
ours = time.perf_counter() - start
if result["verdict"] != "match":
    sys.exit(f"large-launch: {result['verdict']}: {result.get('diagnostic', {}).get('message')}")
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(*result.get("notes", []), sep="\n", file=sys.stderr)

for label, value in [
    (f"vector add of {count:,} elements on {oracle}", ""),
    ("---", "---"),
    ("reading the buffers from cached files into memory", f"{copy:.2f} s"),
    ("culprit diff", f"{ours:.2f} s"),
    ("ratio", f"{ours / copy:.1f}"),
    ("the three buffers", f"{12 * count / 2**30:.2f} GiB"),
    ("the largest process, with its mapped files", f"{peak / 2**30:.2f} GiB"),
]:
    print(f"| {label:<52} | {value:>10} |")
EOF
