"""Says how much of some captured launches' outputs is compared, and how tightly.

An element is coarse if its bounds hold an error of 5%, up or down. Where a device's outputs were
recorded, errors are also planted in them: once in every element, to count those that `diff` does
not report, and once in a single element of each launch, which must then be no `match`.

It fails unless every launch is a `match` with under 1% free, and at most 5% missed.
"""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

ERROR, MOST_FREE, MOST_MISSED = 0.05, 0.01, 0.05
WRITTEN = ("exact", "bounded", "free")
Json = dict[str, Any]
Array: TypeAlias = NDArray[Any]


@dataclass
class Launch:
    kernel: Path
    outputs: Json

    def count(self, *kinds: str) -> int:
        return sum(output[kind] for output in self.outputs.values() for kind in kinds)


def diff(culprit: str, case: Path, oracle: str) -> Json:
    command = [culprit, "diff", str(case), "--oracle", oracle, "--json"]
    if oracle == "interp":
        command += ["--cpu", "sm_90"]
    answer: Json = json.loads(subprocess.run(command, capture_output=True).stdout)
    return answer


def storage(kind: str) -> np.dtype[Any]:
    """NumPy has no bfloat, so that is held as its bits."""
    return np.dtype("u2" if kind == "bf16" else f"{kind[0]}{int(kind[1:]) // 8}")


def bits(data: Array) -> Array:
    return data.view(f"u{data.itemsize}")


def to_numbers(data: Array, kind: str) -> Array:
    floats = (data.astype(np.uint32) << 16).view(np.float32) if kind == "bf16" else data
    return floats.astype(float)


def from_numbers(numbers: Array, kind: str) -> Array:
    if kind == "bf16":
        return ((numbers.astype(np.float32).view(np.uint32) + 0x8000) >> 16).astype(np.uint16)
    return numbers.astype(storage(kind))


def read(folder: Path, contents: Json, kind: str) -> Array:
    """A buffer in any form that `capture` writes."""
    if "file" in contents:
        stored: Array = np.load(folder / contents["file"])
        return stored.view(storage(kind)).ravel()

    def element(given: Any) -> Array:
        if str(given).startswith("0x"):
            return np.array([int(given, 16)], f"u{storage(kind).itemsize}").view(storage(kind))
        return from_numbers(np.array([float(given) if "f" in kind else int(given)]), kind)

    if "values" in contents:
        return np.concatenate([element(given) for given in contents["values"]])
    return element(contents["fill"]).repeat(contents["count"])


def with_errors(data: Array, kind: str) -> Array:
    """Every element is another. An integer, or a float of 8 bits, is the next one up or down."""
    signs = np.random.default_rng(0).choice([-1, 1], data.size)
    if "f" not in kind:
        return data + signs.astype(data.dtype)
    with np.errstate(all="ignore"):
        numbers = to_numbers(data, kind)
        wrong = from_numbers(numbers * (1 + ERROR * signs), kind)
    # Where no share of a number changes it, as at zero, the error is that of a typical element.
    changes = np.isfinite(numbers) & (numbers != 0) & (wrong != data)
    typical = np.median(np.abs(numbers[changes])) if changes.any() else 1.0
    return np.where(changes, wrong, from_numbers(ERROR * signs * typical, kind))


def plant(launch: Launch, target: Path, everywhere: bool) -> int:
    """Copies the launch with errors in its recording, and gives their number."""
    source = launch.kernel.parent
    shutil.copytree(source, target)
    file = json.loads((source / "kernel.json").read_text())
    written = {name: sum(each[k] for k in WRITTEN) for name, each in launch.outputs.items()}
    names = [name for name in file["expect"] if written.get(name)]
    dice, planted = random.Random(source.name), 0
    if not everywhere:
        names = dice.choices(names, [written[name] for name in names])
    for name in names:
        kind = file["buffers"][name]["type"]
        right = read(source, file["expect"][name], kind)
        wrong = with_errors(right, kind)
        if not everywhere:
            changed = np.flatnonzero(bits(right) != bits(read(source, file["buffers"][name], kind)))
            chosen = dice.choice(changed.tolist() or range(right.size))
            wrong = np.where(np.arange(right.size) == chosen, wrong, right)
        planted += int(np.count_nonzero(bits(wrong) != bits(right)))
        np.save(target / f"{name}.wrong.npy", wrong)
        file["expect"][name] = {"file": f"{name}.wrong.npy"}
    (target / "kernel.json").write_text(json.dumps(file))
    return planted


def judge_planted(culprit: str, launch: Launch, everywhere: bool) -> tuple[str, int]:
    """The verdict, and the errors that it does not report."""
    with tempfile.TemporaryDirectory() as work:
        copy = Path(work) / "case"
        planted = plant(launch, copy, everywhere)
        answer = diff(culprit, copy / launch.kernel.name, "recorded")
    # An error in an element that the kernel does not write is always reported.
    return answer["verdict"], planted - answer["difference_count"]


def show(label: str, launches: list[Launch], counts: list[int]) -> float:
    """Prints a row, and gives the share in the worst kernel."""
    share, worst = max((n / each.count(*WRITTEN), each.kernel) for n, each in zip(counts, launches))
    total = sum(counts) / sum(each.count(*WRITTEN) for each in launches)
    name = "/".join(worst.parts[-3:-1]) if share else ""
    print(f"| {label} | {total:.3%} | {share:.2%} | {name} |")
    return share


def main(culprit: str, root: Path) -> bool:
    recorded = all(json.loads(p.read_text()).get("recorded") for p in root.rglob("kernel.json"))
    cases = diff(culprit, root, "recorded" if recorded else "interp")["cases"]
    launches = []
    for case in cases:
        if case["verdict"] == "match":
            launches.append(Launch(root / case["case"], case["variants"][0]["outputs"]))
        else:
            print(f"{case['case']}: {case['verdict']}")
    written = sum(each.count(*WRITTEN) for each in launches)
    print(f"{len(launches)} of {len(cases)} kernels match, and write {written:,} elements")
    if not launches:
        return False

    print("\n| elements | in all | in the worst kernel | which is |\n" + "| --- " * 4 + "|")
    free = show("free", launches, [each.count("free") for each in launches])
    missed = show("free or coarse", launches, [each.count("free", "coarse") for each in launches])
    if recorded:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            everywhere = list(pool.map(lambda each: judge_planted(culprit, each, True), launches))
            singly = list(pool.map(lambda each: judge_planted(culprit, each, False), launches))
        missed = show("planted and missed", launches, [count for _, count in everywhere])
        verdicts = Counter(verdict for verdict, _ in singly)
        tally = ", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common())
        print(f"\nWith one element wrong in each kernel: {tally}")
    return len(launches) == len(cases) and free < MOST_FREE and missed <= MOST_MISSED


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1], Path(sys.argv[2])))
