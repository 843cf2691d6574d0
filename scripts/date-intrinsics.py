#!/usr/bin/env python3
"""Writes src/ir/older/IntrinsicDates.inc by asking each LLVM which intrinsics it knows.

usage: date-intrinsics.py INCLUDE_DIR MAJOR=OPT...

INCLUDE_DIR holds the linked LLVM's headers. Name the `opt` of every release from the oldest that is
supported to the linked one.
"""

import re
import subprocess
import sys
from pathlib import Path

HEADERS = ["IntrinsicEnums.inc"] + [f"Intrinsics{t}.h" for t in ("NVPTX", "AMDGPU", "SPIRV", "X86")]


def known(opt: str, names: list[str]) -> set[str]:
    """The names that this LLVM takes for intrinsics: it marks the others, or gives them no attributes."""
    text = "".join(f"declare i7 @{name}(i7, i7, i7, i7, i7, i7, i7, i7)\n" for name in names)
    run = subprocess.run([opt, "-disable-verify", "-S"], input=text, capture_output=True, text=True)
    if run.returncode != 0:  # Upgrading an old name can crash on the made-up signature.
        half = len(names) // 2
        return known(opt, names[:half]) | known(opt, names[half:]) if half else set(names)
    marks = "; Unknown intrinsic" in run.stdout
    pattern = r"; Unknown intrinsic\ndeclare i7 @([\w.]+)" if marks else r"@([\w.]+)\(.*\)\n"
    return set(names) - set(re.findall(pattern, run.stdout))


def rows(prefix: str, dates: dict[str, int], inherited: int) -> list[tuple[str, int]]:
    """The fewest rows below `prefix` such that each name gets its date from its longest prefix."""
    groups: dict[str, dict[str, int]] = {}
    for name, date in dates.items():
        if name != prefix:
            child = ".".join(name.split(".")[: prefix.count(".") + 2])
            groups.setdefault(child, {})[name] = date

    def given(date: int) -> list[tuple[str, int]]:
        own = [(prefix, date)] if date != inherited else []
        return own + [row for child in sorted(groups) for row in rows(child, groups[child], date)]

    values = list(dates.values())
    common = max(sorted(set(values)), key=values.count)
    return min(map(given, [dates[prefix]] if prefix in dates else {inherited, common}), key=len)


def main() -> None:
    include = Path(sys.argv[1]) / "llvm" / "IR"
    opts = dict(sorted((int(major), opt) for major, opt in (a.split("=", 1) for a in sys.argv[2:])))
    names = [n for h in HEADERS for n in re.findall(r"// (llvm\.[\w.]+)", (include / h).read_text())]
    oldest, linked = min(opts), max(opts)
    # An overloaded name is asked for with a suffix, as it is spelt in a module.
    suffixed = known(opts[linked], [name + ".i7" for name in names] + ["llvm.none"])
    spelt = {name: name + ".i7" if name + ".i7" in suffixed else name for name in names}
    dates = dict.fromkeys(names, oldest)
    for major in range(oldest, linked):
        found = known(opts[major], list(spelt.values()))
        dates.update({name: major + 1 for name in names if spelt[name] not in found})

    print("// Written by scripts/date-intrinsics.py. The first LLVM that knows each intrinsic as the")
    print("// linked LLVM spells it. The longest prefix that ends at a dot decides.")
    print(f'{{"llvm", {oldest}}},')
    for prefix, date in rows("llvm", dates, oldest):
        print(f'{{"{prefix}", {date}}},')


if __name__ == "__main__":
    main()
