#!/usr/bin/env bash
# Blame and bisect on the corpus's bugs that need no GPU, against their truth.json.
set -euo pipefail
corpus=$(dirname "$0")/../../corpus
releases=14,15,16,17,18,19,20,21,22

printf '%-48s %-8s %-23s %-6s %-6s %-9s %s\n' case stage pass right cures releases 'oracle runs'
for truth in "$corpus"/{passes,x86}/*/truth.json; do
  folder=$(dirname "$truth")
  mapfile -t options < <(jq -r '.options[]' "$truth")
  {
    "$CULPRIT" blame "$folder/kernel.ll" "${options[@]}" -j1 --json 2>/dev/null || true
    "$CULPRIT" bisect "$folder/kernel.ll" "${options[@]}" --over llvm=$releases -j1 --json 2>/dev/null || true
  } | jq -rs --slurpfile truth "$truth" --arg name "${folder#"$corpus"/}" '
    $truth[0] as $t | .[0].blame as $b | .[1].bisect.results as $r
    | ($t.fixed_by_rewrite // []) as $cures
    | [($t.bad[] | select(. >= 14) | $r[tostring] | IN("mismatch", "crash", "hang", "fault")),
       ($t.good[] | select(. >= 14) | $r[tostring] == "match")] as $agree
    | [$name, $b.stage // "-", $b.pass // "-",
       if $b.pass == null then "-" elif $b.pass == $t.culprit_pass then "yes" else "NO" end,
       "\($cures - ($cures - [$b.fixed_by[]?.rewrite]) | length)/\($cures | length)",
       "\($agree | map(select(.)) | length)/\($agree | length)", $b.oracle_runs // "-"] | @tsv' |
    xargs printf '%-48s %-8s %-23s %-6s %-6s %-9s %s\n'
done
