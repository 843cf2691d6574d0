#!/usr/bin/env bash
# slurm.sh CULPRIT DIR KERNELS: starts a one-node Slurm on loopback in DIR, runs a campaign of two
# shards on it, and kills and requeues one of them half way. The results are in DIR/night.
set -euo pipefail

export CULPRIT=$1 PATH=$PATH:/usr/sbin
dir=$2
kernels=$3
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
node=$(hostname -s)
port=$((20000 + $$ % 6000 * 2))
daemons=()

stop() {
  if ((${#daemons[@]})); then
    scancel --me || true
    kill "${daemons[@]}" || true
  fi
  wait
}
trap stop EXIT

await() {
  for _ in {1..2400}; do
    if "$@"; then return; fi
    sleep 0.1
  done
  echo "gave up waiting for: $*" >&2
  tail "$dir"/*.log "$dir"/night/logs/* >&2
  exit 1
}

export SLURM_CONF=$dir/slurm.conf
mkdir -p "$dir/state" "$dir/spool"
cat >"$SLURM_CONF" <<CONF
ClusterName=local
SlurmctldHost=$node(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthType=auth/munge
AuthInfo=socket=$dir/munge.sock,cred_expire=5
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/spool
SlurmctldPidFile=$dir/slurmctld.pid
SlurmdPidFile=$dir/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=$node NodeAddr=127.0.0.1 CPUs=2 State=UNKNOWN
PartitionName=all Nodes=ALL Default=YES State=UP
CONF
(umask 077 && head -c 1024 /dev/urandom >"$dir/munge.key")
munged -F -f --socket="$dir/munge.sock" --key-file="$dir/munge.key" --pid-file="$dir/munged.pid" \
  --seed-file="$dir/munged.seed" &>"$dir/munged.log" &
daemons+=($!)
await test -S "$dir/munge.sock"
for daemon in slurmctld slurmd; do
  "$daemon" -D &>"$dir/$daemon.log" &
  daemons+=($!)
done
is_idle() { [[ $(sinfo -h -o %T) == idle ]]; }
await is_idle

# The compiler of this oracle holds shard 1 up once it has saved results, until it is requeued.
cat >"$dir/gate.sh" <<'GATE'
#!/bin/sh
here=$(dirname "$0")
if [ "$SLURM_ARRAY_TASK_ID" = 1 ] && [ -z "$SLURM_RESTART_COUNT" ]; then
  if grep -qs '"match": ' "$here/night/shard-1/index.json"; then
    touch "$here/held"
    exec sleep 600
  fi
  sleep 1
fi
cp "$1" "$2"
GATE
cat >"$dir/gate.json" <<JSON
{"schema": 1, "name": "gate", "runner": {"kind": "interp"}, "stages": [
  {"part": "passes", "output": "copy.ll",
   "command": ["sh", "$dir/gate.sh", "{input}", "{output}"]}]}
JSON

jobs=$("$root/scripts/fuzz-slurm.sh" -o "$dir/night" --shards 2 -- \
  --oracle "$dir/gate.json" --count "$kernels" --size 30 --batch 1 -j 1)
task=${jobs%%$'\n'*}_1
await test -e "$dir/held"
scontrol requeue "$task"
has_ended() { [[ -z $(squeue -h) ]]; }
await has_ended
