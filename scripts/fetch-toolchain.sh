#!/usr/bin/env bash
# Installs one version of a toolchain beside the others, where culprit finds it by its version.
set -euo pipefail

root=${CULPRIT_TOOLCHAINS:-${XDG_DATA_HOME:-$HOME/.local/share}/culprit/toolchains}

usage() {
  cat <<EOF
usage: ${0##*/} NAME VERSION

  NAME              such as   used as
  llvm              18        --llvm 18
  ptxas             12.6      --ptxas 12.6
  nvcc              12.9      bin/nvcc, to build CUDA programs; needs g++
  nvvm              12.9      --nvvm 12.9; also brings libdevice
  pocl              7.1       --opencl-icd pocl-7.1
  intel-opencl      2026      --opencl-icd intel-opencl-2026
  triton            3.5.1     --over triton=3.5.1
  triton-pytorch    3.6.0     the same, with a CPU PyTorch and pytest
  julia             1.10      bin/julia, for Culprit.jl
  zig               0.15      macOS headers, for scripts/check-macos.sh

A major version of LLVM comes from Debian where Debian has it. All else comes
from conda-forge, through a micromamba, mamba or conda on the PATH, into
$root/NAME-VERSION.
Prints the folder. To remove a toolchain, delete that.
EOF
}

say() { echo "${0##*/}: $*" >&2; }

fail() {
  say "$2"
  exit "$1"
}

case ${1-} in -h | --help) usage && exit 0 ;; esac
if (($# != 2)); then
  usage >&2
  exit 2
fi
name=$1 version=$2
[[ $version =~ ^[0-9]+(\.[0-9]+)*$ ]] || fail 2 "'$version' is not a version, such as 18 or 12.6"

# The conda packages, the first of which carries the version, and a file that proves the install.
case $name in
llvm) packages=(llvm-tools) proof=bin/llc ;;
ptxas) packages=(cuda-nvcc-tools) proof=bin/ptxas ;;
nvcc) packages=(cuda-nvcc-impl) proof=bin/nvcc ;;
nvvm) packages=(cuda-nvvm-impl cuda-nvvm-tools) proof=nvvm/lib64/libnvvm.so.4 ;;
pocl) packages=(pocl-cpu) proof=etc/OpenCL/vendors ;;
intel-opencl) packages=(intel-opencl-rt) proof=etc/OpenCL/vendors ;;
triton | triton-pytorch)
  # Triton's interpreter fails with later NumPy. Its package asks for a GPU's driver, in vain here.
  packages=(triton 'numpy<2.3' setuptools) proof=bin/python
  [[ $name == triton ]] || packages+=('pytorch=*=cpu*' pytest)
  export CONDA_OVERRIDE_CUDA=${CONDA_OVERRIDE_CUDA:-13.0}
  ;;
julia) packages=(julia) proof=bin/julia ;;
zig) packages=(zig fmt) proof=lib/zig/libc/include/any-macos-any ;;
*) fail 2 "there is no toolchain '$name'; --help lists them" ;;
esac

prefix=$root/$name-$version
debian_prefix=/usr/lib/$name-$version

for found in "$prefix" "$prefix".* "$debian_prefix"; do
  if [[ -e $found/$proof ]]; then
    say "$name $version is already installed"
    echo "$found"
    exit 0
  fi
done

from_debian() {
  local as_root=()
  [[ $name == llvm && $version != *.* ]] && command -v apt-get >/dev/null || return
  ((EUID == 0)) || as_root=(sudo)
  # A new container has no package lists, so only asking for them can tell what Debian has.
  if compgen -G '/var/lib/apt/lists/*_Packages*' >/dev/null; then
    apt-cache show "llvm-$version" &>/dev/null || return
  fi
  # Old lists name files that the mirrors have dropped.
  "${as_root[@]}" apt-get update -qq >&2 || true
  apt-cache show "llvm-$version" &>/dev/null || return
  say "installing Debian's llvm-$version"
  "${as_root[@]}" apt-get install -y -qq --no-install-recommends "llvm-$version" >&2
}

if from_debian && [[ -e $debian_prefix/$proof ]]; then
  echo "$debian_prefix"
  exit 0
fi

conda=$(command -v micromamba || command -v mamba || command -v conda) ||
  fail 1 "$name $version comes from conda-forge, which needs micromamba, mamba or conda on the PATH"
[[ ! -e $prefix ]] || fail 1 "$prefix is there but has no $proof; delete it and try again"

# Packages hold their own absolute paths, so the folder cannot be made elsewhere and then moved.
mkdir -p "$root"
trap 'rm -rf "$prefix"' EXIT
packages[0]+="=$version"
say "installing ${packages[*]} from conda-forge"
"$conda" create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge \
  "${packages[@]}" >&2 || fail 1 "could not install $name $version"
[[ -e $prefix/$proof ]] || fail 1 "${packages[0]} has no $proof"
trap - EXIT
echo "$prefix"
