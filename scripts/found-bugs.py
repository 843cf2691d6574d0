#!/usr/bin/env python3
"""With no argument, writes the table in corpus/found/README.md from each case's truth.json.
With the name of a case, prints a report of it for the upstream tracker, in Markdown."""

import argparse
import json
import shlex
from pathlib import Path
from typing import Any

FOUND = Path(__file__).resolve().parent.parent / "corpus" / "found"
Truth = dict[str, Any]

HEAD = """# Bugs that campaigns have found

`scripts/found-bugs.py` writes this table from each case's `truth.json`. The labels are model-labelled.
The trackers were searched by keyword, so "none found" may miss a report, and a report was matched by its
description, not by testing its fix. `scripts/found-bugs.py CASE` prints a report that is ready to file.
Kernels that hung a GPU are left out, so that `culprit diff corpus` cannot launch them.

| case | cause | bad versions | upstream |
| --- | --- | --- | --- |
"""


def read_truth(case: Path) -> Truth:
    truth: Truth = json.loads((case / "truth.json").read_text())
    return truth


def versions(truth: Truth, kind: str) -> str:
    names = [str(each) for each in truth.get(kind, truth.get(f"{kind}_llvm", []))]
    if kind == "bad" and truth.get("driver_jit_bad"):
        names.append("the JIT of driver 580")
    return ", ".join(names)


def link(url: str) -> str:
    return f"[#{url.rsplit('/', 1)[1]}]({url})"


def upstream(truth: Truth) -> str:
    if truth.get("upstream"):
        return link(truth["upstream"])
    state = "none found" if "upstream" in truth else "not searched"
    return f"{state}; related: {link(truth['related'])}" if "related" in truth else state


def table() -> str:
    rows = []
    for case in sorted(path.parent for path in FOUND.glob("*/truth.json")):
        truth = read_truth(case)
        cause = truth["summary"].replace("<", "&lt;").replace("|", r"\|")
        rows.append(f"| `{case.name}` | {cause} | {versions(truth, 'bad')} | {upstream(truth)} |\n")
    return HEAD + "".join(rows)


def commands(options: list[str]) -> str:
    """What culprit ran, with LLVM's own programs."""
    words = [word for option in options for word in option.split("=", 1)]
    given = list(zip(words[::2], words[1::2]))
    value = dict(given)
    steps = []
    if value.get("--passes"):
        steps.append(shlex.join(["opt", "-S", f"-passes={value['--passes']}"]))
    if value["--oracle"] != "interp":
        flags = [flag for name, flag in given if name == "--llc-flag"]
        if "--cpu" in value:
            flags.append(f"-mcpu={value['--cpu']}")
        steps.append(shlex.join(["llc", *flags]))
    return " | ".join([steps[0] + " < kernel.ll", *steps[1:]])


def report(case: Path) -> str:
    truth = read_truth(case)
    script = case / "repro.py"
    sources = (path for path in sorted(case.glob("kernel.*")) if path.suffix != ".json")
    kernel = script if script.exists() else next(sources)
    parts = [f"# {truth['summary']}", f"Wrong in: {versions(truth, 'bad')}."]
    if good := versions(truth, "good"):
        parts.append(f"Right in: {good}.")
    if "culprit_pass" in truth:
        parts.append(f"The pass at fault is `{truth['culprit_pass']}`.")
    language = {".ll": "llvm", ".py": "python"}.get(kernel.suffix, "")
    parts.append(f"`{kernel.name}`:\n\n```{language}\n{kernel.read_text().strip()}\n```")
    if kernel.suffix == ".ll" and "opencl" not in truth["options"]:
        parts.append(f"```sh\n{commands(truth['options'])}\n```")
    parts.append(truth["how_established"])
    if truth["verdict"] != "crash" and (case / "kernel.json").exists():
        launch = (case / "kernel.json").read_text().strip()
        parts.append(f"The launch, whose `expect` is the right result:\n\n```json\n{launch}\n```")
    if "related" in truth:
        parts.append(f"Perhaps related: {truth['related']}")
    check = shlex.join(
        ["culprit", "triage", *truth["options"], "--", "python", script.name]
        if kernel == script
        else ["culprit", "diff", kernel.name, *truth["options"]]
    )
    parts.append("Found by random testing.")
    # A script on which Triton crashes launches nothing that culprit could judge.
    if kernel != script or truth["verdict"] != "crash":
        parts[-1] += f" `{check}` says `{truth['verdict']}`."
    return "\n\n".join(parts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    cases = sorted(path.parent.name for path in FOUND.glob("*/truth.json"))
    parser.add_argument("case", nargs="?", choices=cases, metavar="CASE")
    if case := parser.parse_args().case:
        print(report(FOUND / case))
    else:
        (FOUND / "README.md").write_text(table())


if __name__ == "__main__":
    main()
