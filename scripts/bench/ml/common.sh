# shellcheck shell=bash
# What the benchmarks of ML kernels share. PYTHON names one that has Triton and PyTorch (default:
# python3).

: "${CULPRIT:?set CULPRIT to the program}"
python=${PYTHON:-python3}
# shellcheck disable=SC2034 # For the scripts that source this.
programs=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

skip_without_triton() {
  "$python" -c 'import torch, triton' 2>/dev/null && return
  echo "$(basename "$0" .sh): skipped, $python lacks Triton or PyTorch"
  exit
}

# capture NAME OPTION... -- PROGRAM...: into $work/NAME, and on a simulated GPU unless GPU is set.
# The program's output goes to $work/NAME.out, and its errors are shown only if it fails.
capture() {
  local name=$1 options=(-o "$work/$1")
  shift
  [[ -n ${GPU-} ]] || options+=(--simulate sm_90)
  "$CULPRIT" capture "${options[@]}" "$@" >"$work/$name.out" 2>"$work/$name.log" ||
    { cat "$work/$name.log" >&2 && return 1; }
}
