#!/usr/bin/env bash
# `culprit reduce` on corpus/large/, beside llvm-reduce with `culprit diff` as its test; then how
# oracle runs and memory grow with the input. Times are of the processor, over all processes.
#   CASES   names in corpus/large/ (default: all)
#   FACTOR  llvm-reduce gets so many times our time (default 20; 0 leaves it out)
#   SIZES   how much correct code to bury one bug in (default: 100 1000 10000 100000)
set -euo pipefail

: "${CULPRIT:?set CULPRIT to the program}"
corpus=$(dirname "${BASH_SOURCE[0]}")/../../corpus
factor=${FACTOR:-20}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for tool in jq /usr/bin/time llvm-reduce-22 opt-22; do
  command -v "$tool" >/dev/null || { echo "reducer: skipped, $tool is not installed" && exit; }
done

# Sets before, after, runs, seconds and mebibytes (of the largest process).
reduce() {
  rm -rf "$work/out"
  /usr/bin/time -o "$work/time" -f '%U %S %M' \
    "$CULPRIT" reduce "$@" -j 1 -o "$work/out" --json >"$work/result" 2>"$work/log" || return
  read -r seconds mebibytes < <(awk '{printf "%.1f %d\n", $1 + $2, $3 / 1024}' "$work/time")
  read -r before after runs < <(jq -r \
    '.reduction | "\(.instructions_before) \(.instructions_after) \(.oracle_runs)"' "$work/result")
}

count_instructions() {
  opt-22 -disable-output -passes='print<func-properties>' "$1" 2>&1 |
    awk '/^TotalInstructionCount/ {sum += $2} END {print sum}'
}

# Its result is the last candidate that the test accepted, which it may not have saved yet.
peer() {
  local folder=$1 budget=$2
  shift 2
  cp "$folder/kernel.ll" "$work/accepted.ll"
  : >"$work/tests"
  cat >"$work/test.sh" <<EOF
#!/usr/bin/env bash
echo >>${work@Q}/tests
${CULPRIT@Q} diff "\$1" --launch ${folder@Q}/kernel.json ${*@Q} --json 2>/dev/null |
  grep -q '"verdict": "mismatch"' && cp "\$1" ${work@Q}/next.ll && mv ${work@Q}/{next,accepted}.ll
EOF
  chmod +x "$work/test.sh"
  TMPDIR=$work llvm-reduce-22 --test "$work/test.sh" -o "$work/peer.ll" "$folder/kernel.ll" &>/dev/null &
  local id=$!
  while awk -v limit="$budget" -v ticks="$(getconf CLK_TCK)" \
    '{exit !($3 != "Z" && $14 + $15 + $16 + $17 < limit * ticks)}' "/proc/$id/stat" 2>/dev/null; do
    sleep 0.5
  done
  kill "$id" 2>/dev/null || true
  wait "$id" || true
  echo "$(count_instructions "$work/accepted.ll") after $(wc -l <"$work/tests") tests"
}

# A chain of COUNT instructions with the bug of corpus/passes/reduce-mul-of-sign-mask in the middle.
# Without a store in each block, InstCombine sinks the chain block by block, in quadratic time.
bury() {
  awk -v count="$1" 'BEGIN {
    split("add xor sub mul", ops)
    print "target triple = \"x86_64-unknown-linux-gnu\""
    print "define void @chain(ptr %out, i5 %ones, i64 %v0, i64 %v1) {"
    for (i = 2; i <= count; ++i) {
      if (i == int(count / 2)) {
        printf "%%a = trunc i64 %%v%d to i5\n%%b = or i5 %%a, %%ones\n", i - 1
        print "%c = bitcast i5 %b to <5 x i1>\n%d = sext <5 x i1> %c to <5 x i64>"
        print "%e = call i64 @llvm.vector.reduce.mul(<5 x i64> %d)"
        printf "%%v%d = add i64 %%e, %%v%d\n", i, i - 1
      } else if (i % 4 == 3) {
        printf "%%v%d = mul i64 %%v%d, %d\n", i, i - 1, 2 * i + 1
      } else {
        printf "%%v%d = %s i64 %%v%d, %%v%d\n", i, ops[i % 4 + 1], i - 1, i % 2
      }
      if (i % 50 == 0) printf "store i64 %%v%d, ptr %%out\nbr label %%b%d\nb%d:\n", i, i, i
    }
    printf "store i64 %%v%d, ptr %%out\nret void\n}\n", count
  }' >"$work/chain.ll"
  echo '{"buffers": {"out": {"type": "u64", "values": [0]}}, "args": ["out", 31, 12345, 67891]}' \
    >"$work/chain.json"
}

row() { printf '| %-15s | %6s | %14s | %4s | %11s | %7s | %-28s |\n' "$@"; }
row 'case' start 'smallest known' left 'oracle runs' seconds "llvm-reduce, $factor times as long"
row --- --- --- --- --- --- ---
for name in ${CASES-$(ls "$corpus/large")}; do
  folder=$corpus/large/$name
  mapfile -t options < <(jq -r '.options[]' "$folder/truth.json")
  if ! reduce "$folder/kernel.ll" "${options[@]}"; then
    row "$name" - - - - - "not run: $(jq -r .verdict "$work/result")"
    continue
  fi
  theirs=-
  ((factor == 0)) || theirs=$(peer "$folder" "$(jq -n "$factor * $seconds")" "${options[@]}")
  row "$name" "$before" "$(jq .smallest_known "$folder/truth.json")" "$after" "$runs" "$seconds" "$theirs"
done

growth() { printf '| %7s | %4s | %11s | %7s | %4s |\n' "$@"; }
echo
growth start left 'oracle runs' seconds MiB
growth --- --- --- --- ---
for size in ${SIZES-100 1000 10000 100000}; do
  bury "$size"
  if reduce "$work/chain.ll" --oracle interp --passes 'instcombine<no-verify-fixpoint>'; then
    growth "$before" "$after" "$runs" "$seconds" "$mebibytes"
  else
    growth "$size" - - - "not run: $(jq -r .verdict "$work/result")"
  fi
done
