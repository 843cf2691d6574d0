#!/usr/bin/env bash
# Checks `culprit capture` on an NVIDIA GPU with the programs of examples/capture, from a bundle or a
# checkout.
set -euo pipefail
# shellcheck source=scripts/check-common.sh
source "$(dirname "${BASH_SOURCE[0]}")/check-common.sh"

sections="torch triton numba cuda jax overhead"

usage() {
  cat <<USAGE
usage: scripts/check-capture.sh [OPTION...] [SECTION...]

Sections (default: all, in this order):
  torch, triton, numba, cuda
             the example is captured; each launch's recorded outputs match the reference, and so does
             its image when it is run again
  jax        the same, except that a mismatch is only reported: ptxas 12.6 to 13.3 get XLA's
             own PTX wrong. Compiled by LLVM 22, the same IR matches
  overhead   the time of a launch that is skipped, beside the same with no capture

The cuda section builds its program with clang++. Where there is none, set CHECK_CUDA_BUILD to a
folder that holds cuda_kernels and cuda_kernels.ll. CHECK_CPU is the GPU's name (default: sm_90).

Options:
$(common_usage)
USAGE
}

examples=$root/examples/capture
cpu=${CHECK_CPU:-sm_90}

has_module() {
  python3 -c "import importlib.util, sys; sys.exit(not importlib.util.find_spec('$1'))" && return
  skip "$section" "Python has no $1"
  return 1
}

# check_capture LEAST WANTED OPTION... -- PROGRAM...: at least LEAST launches are saved, and each has
# the verdict WANTED, or one that the interpreter explains.
check_capture() {
  local least=$1 wanted=$2 cases=$results/$section folder oracle
  shift 2
  rm -rf "$cases"
  reply=$results/$section-capture
  "$culprit" capture --json -o "$cases" "$@" >"$reply.json" 2>"$reply.log" || true
  expect "the program's exit code" 0 "$(answer 'j["capture"]["exit_code"]')"
  expect "saved, with outputs and image" True \
    "$(answer "sum(s['outputs'] and s['image'] for s in j['capture']['saved']) >= $least")" \
    "$(answer 'len(j["capture"]["saved"])')"
  for folder in "$cases"/*/; do
    [[ -d $folder ]] || continue
    folder=${folder%/}
    for oracle in recorded cuda; do
      ask "$folder" diff --oracle "$oracle" || continue
      case $(answer 'j["verdict"]') in
      unsupported | inconclusive) skip "${folder##*/} $oracle" "$(answer 'j["diagnostic"]["message"]')" ;;
      *) expect "${folder##*/} $oracle" "$wanted" "$(answer 'j["verdict"]')" ;;
      esac
    done
  done
}

section_torch() {
  ! has_module torch || check_capture 2 match --max-per-kernel 1 -- python3 "$examples/torch_compile.py"
}

section_triton() {
  ! has_module triton || check_capture 3 match -- python3 "$examples/triton_kernels.py"
}

section_numba() {
  ! has_module numba || check_capture 3 match -- python3 "$examples/numba_kernels.py"
}

# Sets `built` to the folder of the program and its IR.
build_cuda() {
  built=${CHECK_CUDA_BUILD:-$results/cuda-build}
  [[ ! -x $built/cuda_kernels ]] || return 0
  if ! command -v clang++ >/dev/null; then
    skip "$section" "there is no clang++, and CHECK_CUDA_BUILD is not set"
    return 1
  fi
  local compile=(clang++ -O2 "--cuda-gpu-arch=$cpu" "$examples/cuda_kernels.cu")
  mkdir -p "$built"
  "${compile[@]}" --cuda-device-only -S -emit-llvm -o "$built/cuda_kernels.ll" ||
    die "cannot compile cuda_kernels.cu"
  "${compile[@]}" "-L${CUDA_HOME:-/usr/local/cuda}/lib64" -lcudart_static -o "$built/cuda_kernels" ||
    die "cannot link cuda_kernels.cu"
}

section_cuda() {
  ! build_cuda || check_capture 4 match --ir "$built/cuda_kernels.ll" -- "$built/cuda_kernels"
}

section_jax() {
  has_module jax || return 0
  local dump=$results/jax-dump
  rm -rf "$dump"
  XLA_FLAGS="--xla_dump_to=$dump --xla_dump_emitter_re=.*(llvm|ptx).* --xla_gpu_enable_command_buffer= --xla_gpu_autotune_level=0" \
    XLA_PYTHON_CLIENT_PREALLOCATE=false \
    check_capture 1 'match|mismatch' --ir "$dump" -- python3 "$examples/jax_column_max.py"
  local folder
  for folder in "$results"/jax/0*; do
    [[ ! -d $folder ]] || label="(our own route)" expect_verdict match "$folder" --oracle cuda --llvm 22
  done
  row info "the program says" "$(grep 'from NumPy' "$results/jax-capture.log" || true)"
}

median() { printf '%s\n' "$@" | sort -g | sed -n "$((($# + 1) / 2))p"; }

# time_skipped PAIRS LABEL OPTION... -- PROGRAM...: runs alone and watched in turn, since the time of
# a launch differs more from one process to the next than the two do.
time_skipped() {
  local pairs=$1 label=$2 options=() alone=() watched=()
  shift 2
  while [[ $1 != -- ]]; do options+=("$1") && shift; done
  shift
  while ((pairs--)); do
    alone+=("$("$@" 2>/dev/null | cut -d' ' -f1)")
    watched+=("$("$culprit" capture --kernel '^$' -o "$results/overhead" ${options[@]+"${options[@]}"} -- "$@" 2>/dev/null | cut -d' ' -f1)")
  done
  row info "$label" "median $(median "${alone[@]}") us a launch alone (${alone[*]})"
  row info "$label" "median $(median "${watched[@]}") us skipped (${watched[*]})"
}

section_overhead() {
  ! has_module triton || time_skipped 5 triton -- python3 "$examples/triton_kernels.py" 5000
  ! has_module numba || time_skipped 7 numba -- python3 "$examples/numba_kernels.py" 2000
  ! build_cuda || time_skipped 15 cuda --ir "$built/cuda_kernels.ll" -- "$built/cuda_kernels" 20000
}

main cuda "$@"
