#!/usr/bin/env bash
# Runs a campaign as a Slurm job array, one shard a task, and merges the shards when all have ended.
# A task that is requeued goes on where it stopped, and so does the whole array if it is submitted
# again. The script is also the batch script of both jobs.
set -euo pipefail

usage() {
  cat <<USAGE
usage: scripts/fuzz-slurm.sh -o DIR --shards N [--wait] [--sbatch=OPTION]... -- FUZZ-OPTION...
  -o DIR           on a file system that all nodes share; gets shard-I/, logs/ and merged/
  --shards N       the tasks of the array
  --sbatch=OPTION  for the array, such as --sbatch=--gpus=1 --sbatch=--cpus-per-task=16
  --merge-sbatch=OPTION  for the job that merges, such as --merge-sbatch=--account=NAME
  --wait           wait for the merge, and exit as it does
Prints the ids of both jobs. \$CULPRIT names the program (default: culprit, on PATH).
USAGE
}

die() {
  echo "fuzz-slurm.sh: $*" >&2
  exit 2
}

run_task() {
  local culprit=$1 dir=$2 shards=$3 status=0
  shift 3
  "$culprit" fuzz -o "$dir/shard-$SLURM_ARRAY_TASK_ID" --shard "$SLURM_ARRAY_TASK_ID/$shards" "$@" ||
    status=$?
  # To find a bug is no failure of the task.
  exit $((status == 1 ? 0 : status))
}

run_merge() {
  local culprit=$1 dir=$2 shards=$3 present=() shard
  for ((shard = 0; shard < shards; ++shard)); do
    if [[ -f $dir/shard-$shard/index.json ]]; then
      present+=("$dir/shard-$shard")
    else
      echo "fuzz-slurm.sh: shard $shard left no results; see $dir/logs" >&2
    fi
  done
  ((${#present[@]})) || die "there is nothing to merge"
  exec "$culprit" merge "${present[@]}" -o "$dir/merged" --junit "$dir/merged/junit.xml"
}

case ${1-} in
--as-task) run_task "${@:2}" ;;
--as-merge) run_merge "${@:2}" ;;
esac

dir=
shards=
array_options=()
merge_options=()
while (($#)); do
  case $1 in
  -o) dir=${2-} && shift ;;
  --shards) shards=${2-} && shift ;;
  --shards=*) shards=${1#*=} ;;
  --sbatch=*) array_options+=("${1#*=}") ;;
  --merge-sbatch=*) merge_options+=("${1#*=}") ;;
  --wait) merge_options+=(--wait) ;;
  -h | --help) usage && exit ;;
  --) shift && break ;;
  *) usage >&2 && die "unknown option '$1'" ;;
  esac
  shift || break
done

[[ $dir ]] || die "give a folder with -o"
[[ $shards =~ ^[1-9][0-9]*$ ]] || die "--shards needs a number from 1"
command -v sbatch >/dev/null || die "sbatch is not on PATH"
culprit=$(command -v "${CULPRIT:-culprit}") || die "cannot find '${CULPRIT:-culprit}'; set \$CULPRIT"
culprit=$(realpath "$culprit")
mkdir -p -- "$dir/logs"
dir=$(realpath -- "$dir")
# In the name of a log, Slurm gives % a meaning.
logs=${dir//%/%%}/logs

array=$(sbatch --parsable --job-name=culprit-fuzz --array="0-$((shards - 1))" --requeue \
  --open-mode=append --output="$logs/shard-%a.log" "${array_options[@]}" \
  "${BASH_SOURCE[0]}" --as-task "$culprit" "$dir" "$shards" "$@")
echo "$array"
exec sbatch --parsable --job-name=culprit-merge --dependency="afterany:${array%%;*}" \
  --output="$logs/merge.log" "${merge_options[@]}" \
  "${BASH_SOURCE[0]}" --as-merge "$culprit" "$dir" "$shards"
