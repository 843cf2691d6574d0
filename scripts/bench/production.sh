#!/usr/bin/env bash
# The processor time and the memory that a verdict takes, with default options, on a 4096^3 product,
# attention of length 8,192 and a layer norm of 8,192 rows of 4,096.
#   GPU=1   run them on this machine's NVIDIA GPU, and check what it wrote
set -euo pipefail
# shellcheck source=scripts/bench/ml/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/ml/common.sh"
skip_without_triton

command=(diff --oracle interp --cpu sm_90) groups=first
[[ -z ${GPU-} ]] || command=(diff --oracle recorded) groups=all
capture cases -- "$python" "$programs/production.py" "$groups"

"$python" - "$work" "$CULPRIT" "${command[@]}" <<'PY'
import json, os, pathlib, subprocess, sys
work = pathlib.Path(sys.argv[1])
print("| launch | verdict | time | memory | compared | median bound | free |\n" + "| --- " * 7 + "|")
for case, grid in zip(sorted(work.glob("cases/0*")), (work / "cases.out").read_text().splitlines()):
    launch = json.loads((case / "kernel.json").read_text())
    (case / "kernel.json").write_text(json.dumps({**launch, "grid": json.loads(grid)}))
    child = subprocess.Popen([*sys.argv[2:], case / "kernel.ll", "--json"], stdout=subprocess.PIPE)
    answer = json.load(child.stdout)
    used = os.wait4(child.pid, 0)[2]
    out = max(answer["variants"][0]["outputs"].values(), key=lambda o: o["bounded"])
    print(f"| {case.name[5:]} | {answer['verdict']} | {used.ru_utime + used.ru_stime:.1f} s",
          f"| {used.ru_maxrss >> 10} MiB | {out['exact'] + out['bounded']}",
          f"| {out['median_bound']:.1e} | {out['free']} |", flush=True)
PY
