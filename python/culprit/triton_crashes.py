"""Tells a crash of one of Triton's passes from an orderly error, by what MLIR printed."""

from __future__ import annotations

import re

# MLIR recovers from the signal, prints the module and then says this, as it does for any error.
FAILED_PASS = re.compile(r"Pipeline failed while executing \[`(\w+)`")
OWN_ERROR = re.compile(r"\berror: (?!Failures have been detected)(.*)")


def name_in_pipeline(pass_class: str, log: str) -> str:
    """`tritongpu-coalesce` for `TritonGPUCoalesce`, if the printed pipeline has such a name."""
    pipeline = re.search(r'pipeline: "(.*)"', log)
    wanted = pass_class.lower().removesuffix("pass")
    names: list[str] = re.findall(r"[\w-]+", pipeline[1] if pipeline else "")
    return next((name for name in names if name.replace("-", "").lower() == wanted), pass_class)


def explain(log: str) -> dict[str, str]:
    """The `error` that the log shows, if it shows one, and the `crashed_pass` if it was a crash."""
    failed, own = FAILED_PASS.search(log), OWN_ERROR.search(log)
    if own or not failed:
        return {"error": own[1]} if own else {}
    assertion = re.search(r"Assertion .* failed|LLVM ERROR: .*", log)
    return {
        "error": assertion[0] if assertion else "it died with no message",
        "crashed_pass": name_in_pipeline(failed[1], log),
    }
