#!/usr/bin/env bash
# One reduction on an OpenCL runtime: with the runner here, over ssh, and over ssh with the
# connection cut. The server is one of our own, on loopback, that takes only a key made for it.
#
# usage: remote.sh [RUNTIME CASE], such as: remote.sh 'intel-opencl 2026' spirv-narrow-int
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
culprit=$(realpath "${CULPRIT:-$root/build/culprit}")
wanted=${1:-pocl 7.1}
kernel=$root/corpus/spirv/${2:-spirv-nested-global}/kernel.ll

runtime=$("$culprit" doctor --json |
  jq -r --arg name "$wanted" '[.toolchains[] | select(.name | startswith($name))][-1].detail // ""')
if [[ -z $runtime || ! -x /usr/sbin/sshd ]]; then
  echo "skipped: needs openssh-server, and a runtime from 'scripts/fetch-toolchain.sh $wanted'"
  exit
fi

work=$(mktemp -d)
server=
trap '[[ -z $server ]] || kill "$server"; rm -rf "$work"' EXIT
port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
ssh-keygen -q -t ed25519 -N '' -f "$work/key"
echo "* $(cat "$work/key.pub")" >"$work/hosts"
((EUID)) || mkdir -p /run/sshd
/usr/sbin/sshd -D -E "$work/log" -f /dev/null -h "$work/key" -p "$port" -oListenAddress=127.0.0.1 \
  -oAuthorizedKeysFile="$work/key.pub" -oStrictModes=no -oAuthenticationMethods=publickey -oPidFile=none &
server=$!
until grep -qs listening "$work/log"; do kill -0 "$server" && sleep 0.1; done
cat >"$work/connect" <<CONNECT
#!/bin/sh
echo \$\$ >>'$work/clients'
exec ssh -F /dev/null -i '$work/key' -p $port -oBatchMode=yes -oIdentitiesOnly=yes \
  -oUserKnownHostsFile='$work/hosts' 127.0.0.1 '$(dirname "$culprit")/culprit-runner'
CONNECT
chmod +x "$work/connect"

# measure LABEL OPTION...
measure() {
  local label=$1 start=$EPOCHREALTIME
  shift
  : >"$work/clients"
  "$culprit" reduce "$kernel" --oracle opencl --opencl-icd "$runtime" -j 1 --json -o "$work/$label" "$@" \
    >"$work/result" 2>"$work/errors" || { cat "$work/errors" && return 1; }
  jq -r --arg name "$label" --arg connections "$(wc -l <"$work/clients")" "[\$name,
    ($EPOCHREALTIME - $start | . * 100 | round / 100), \$connections,
    (.reduction | .oracle_runs, .instructions_after)] | @tsv" "$work/result"
}

cut_once_reducing() {
  until [[ -e $work/cut/reduced.ll ]]; do sleep 0.02; done
  kill -KILL "$(tail -n 1 "$work/clients")"
}

echo "${runtime##*/}"
{
  printf 'runner\tseconds\tconnections\toracle runs\tinstructions\n'
  measure local
  measure ssh --runner "$work/connect"
  cut_once_reducing &
  measure cut --runner "$work/connect" || kill $!
  wait $!
} | expand -t 14
start=$EPOCHREALTIME
"$work/connect" </dev/null >/dev/null
jq -rn "\"making one connection takes \\($EPOCHREALTIME - $start | . * 100 | round / 100) seconds\""
