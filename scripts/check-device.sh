#!/usr/bin/env bash
# Checks culprit's metal or hip oracle on real hardware, where neither has yet been run.
set -euo pipefail
# shellcheck source=scripts/check-common.sh
source "$(dirname "${BASH_SOURCE[0]}")/check-common.sh"

sections="native retarget generated"

usage() {
  cat <<USAGE
usage: scripts/check-device.sh metal|hip [OPTION...] [SECTION...]

Sections (default: all, in this order):
  native     the kernels of the corpus that are written for this GPU
  retarget   kernels written for other GPUs: barriers, atomics, structs and tables
  generated  twenty random kernels

Every kernel is correct, so a failure is a bug in culprit or in the GPU's compiler. Either way,
please send the whole results folder with your report.

Options:
$(common_usage)
USAGE
}

check() { expect_verdict match "$1" --oracle "$device" --keep-files "$results/files/${1##*/}"; }

section_native() {
  local folder
  if [[ $device == metal ]]; then
    for folder in "$corpus"/metal/*; do check "$folder"; done
    return
  fi
  # The others fix a wave size, or are known to run away on some AMD GPUs.
  for folder in "$corpus"/amdgpu/amdgpu-nested-loops "$corpus"/frontends/julia-cartesian-amdgcn \
    "$corpus"/frontends/hip-{global-addresses,histogram-dynamic-lds,struct-byref-o0}; do
    ask "$folder" diff --oracle hip --cpu "$(json "$results/doctor.json" \
      '[d["detail"] for d in j["devices"] if d["name"] == "hip"][0].split(", ")[-2]')" || continue
    expect "${folder##*/}" match "$(answer 'j["verdict"]')"
  done
}

section_retarget() {
  local name
  for name in spirv/spirv-{sitofp-i1,intel-udiv,pocl-branch-before-barrier} \
    frontends/{opencl-atomics,opencl-local-reduce,xla-transpose} nvidia/{mulhi-loop-sum,smin-i16-compare}; do
    check "$corpus/$name"
  done
}

section_generated() {
  local seed target=amdgpu
  [[ $device == hip ]] || target=air
  for seed in {1..20}; do
    "$culprit" generate --seed "$seed" --target "$target" -o "$results/kernels/seed-$seed" >/dev/null
    check "$results/kernels/seed-$seed"
  done
}

device=${1:-}
case $device in
metal | hip) main "$@" ;;
-h | --help) usage ;;
*) usage >&2 && die "name the oracle first: metal or hip" ;;
esac
