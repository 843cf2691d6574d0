# shellcheck shell=bash
# What check-nvidia.sh and check-device.sh share. It keeps to bash 3.2, which is what a Mac has.
#
# A script sets `sections`, defines `usage` and one function section_NAME for each, and calls `main`.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export corpus=$root/corpus
results=$PWD/culprit-check
skipped_cases=
common_options=()
passed=0 failed=0 skipped=0

die() {
  echo "${0##*/}: $*" >&2
  exit 2
}

common_usage() {
  cat <<USAGE
  -o DIR            where each command's JSON, log and files go (default: ./culprit-check)
  --runner COMMAND  reach another machine's GPU, such as 'ssh HOST culprit-runner'
  --skip CASE       never launch this case; repeatable
  --option OPTION   pass this on to culprit, such as --option=--set=device=1; repeatable

A launch that hangs ends the script with code 3. Its case is kept in DIR/hung, and no later run with
the same DIR launches it. Otherwise the code is 1 if a check failed, and 0 if none did.
USAGE
}

# json FILE EXPRESSION: prints a Python expression of the document `j`, or nothing if a key is absent.
json() {
  python3 -I -S - "$@" <<'PYTHON'
import json, sys
try:
    with open(sys.argv[1]) as file:
        print(eval(sys.argv[2], {"j": json.load(file)}))
except (OSError, LookupError, ValueError):
    pass
PYTHON
}

answer() { json "$reply.json" "$1"; }
truth() { json "$1/truth.json" "$2"; }

row() { printf '%-5s %-44s %s\n' "$1" "$2" "$3" | tee -a "$results/summary.txt"; }
skip() { row skip "$1" "$2" && skipped=$((skipped + 1)); }

# expect LABEL WANTED GOT [REMARK]: WANTED may list alternatives, as 'a|b'.
expect() {
  if [[ -n $3 && "|$2|" == *"|$3|"* ]]; then
    row ok "$1" "$3${4:+ ($4)}" && passed=$((passed + 1))
  else
    row FAIL "$1" "${3:-no answer}, not $2: $(answer 'j["diagnostic"]["message"]'); see $reply.*"
    failed=$((failed + 1))
  fi
}

# ask CASE COMMAND OPTION...: runs culprit on the folder CASE, for `answer`. False if it is skipped.
ask() {
  local folder=$1 command=$2 name=${1##*/}
  shift 2
  if [[ -e $results/hung/$name || " $skipped_cases " == *" $name "* ]]; then
    skip "$name" "it has hung a GPU, or --skip names it"
    return 1
  fi
  asked=$((asked + 1))
  reply=$results/$section-$asked-$name
  # The mark is made first, so that it is there even if the launch takes the machine down.
  cp -R "$folder" "$results/hung/$name"
  "$culprit" "$command" "$folder/kernel.ll" --json "$@" ${common_options[@]+"${common_options[@]}"} \
    >"$reply.json" 2>"$reply.log" || true
  if grep -Eq 'run-timeout|device-h[au]ng|launch did not finish|launch hung' "$reply.json"; then
    row HUNG "$name" "a launch did not end, so nothing more is launched; see $reply.*"
    exit 3
  fi
  rm -r "${results:?}/hung/$name"
}

# expect_verdict WANTED CASE OPTION...
expect_verdict() {
  local wanted=$1 folder=$2
  shift 2
  if ask "$folder" diff "$@"; then
    expect "${folder##*/}${label:+ $label}" "$wanted" "$(answer 'j["verdict"]')"
  fi
}

find_culprit() {
  for culprit in "${CULPRIT:-}" "$root/bin/culprit" "$root/build/culprit"; do
    [[ ! -x $culprit ]] || return 0
  done
  die "there is no culprit program; build it with scripts/run.sh, or set CULPRIT"
}

# Prints the device, and ends the script unless the oracle works.
need_oracle() {
  reply=$results/doctor
  "$culprit" doctor --json ${common_options[@]+"${common_options[@]}"} >"$reply.json" || true
  [[ $(answer "[o['works'] for o in j['oracles'] if o['name'] == '$1'][0]") == True ]] ||
    die "the $1 oracle does not work here: $(answer "[o['missing'] for o in j['oracles'] if o['name'] == '$1'][0]")"
  row info "$("$culprit" --version | head -n 1)" \
    "$(answer "[d['detail'] for d in j['devices'] if d['name'] == '$1'][0]")"
}

# main ORACLE ARGUMENT...
main() {
  local oracle=$1 chosen='' all=${sections:?}
  shift
  while (($#)); do
    case $1 in
    --*=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" && continue ;;
    -o) results=${2:?-o needs a folder} && shift ;;
    --runner) common_options+=(--runner "${2:?--runner needs a command}") && shift ;;
    --option) common_options+=("${2:?--option needs an option}") && shift ;;
    --skip) skipped_cases+=" ${2:?--skip needs a case}" && shift ;;
    -h | --help) usage && exit ;;
    *)
      [[ " $all " == *" $1 "* ]] || die "'$1' is no option, nor one of: $all"
      chosen+=" $1"
      ;;
    esac
    shift
  done
  command -v python3 >/dev/null || die "python3 is missing"
  find_culprit
  mkdir -p "$results/hung"
  need_oracle "$oracle"
  for section in ${chosen:-$all}; do
    asked=0 label='' SECONDS=0
    echo "== $section" | tee -a "$results/summary.txt"
    "section_$section"
    row info "$section" "${SECONDS}s"
  done
  echo "$passed passed, $failed failed, $skipped skipped" | tee -a "$results/summary.txt"
  ((failed == 0))
}
