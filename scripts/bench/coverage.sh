#!/usr/bin/env bash
# How much of real ML kernels' outputs is compared, and how tightly; see ml/tightness.py.
#   GPU=1   run the programs on this machine's NVIDIA GPU, and check what it wrote
#   CASES   a folder of launches that were captured before, to check in their place
set -euo pipefail
# shellcheck source=scripts/bench/ml/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/ml/common.sh"

if [[ -z ${CASES-} ]]; then
  skip_without_triton
  # The simulated GPU has no clusters and no graphs.
  for name in transformer kernels ${GPU:+hopper}; do
    capture "$name" --max-per-kernel 1 -- "$python" "$programs/$name.py"
  done
fi
"$python" "$programs/tightness.py" "$CULPRIT" "${CASES:-$work}"
