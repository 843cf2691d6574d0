"""A pytest plugin that has culprit judge each kernel that a test launches.

culprit capture --simulate sm_90 -o cases -- pytest -p culprit.pytest
"""

from __future__ import annotations

import os
from collections.abc import Generator
from typing import Any

import pytest

from .helper import encode, helper

UNJUDGED = ("inconclusive", "unsupported", "error")


class UnjudgedLaunch(UserWarning):
    """A launch that was not cleared. `-W error::culprit.pytest.UnjudgedLaunch` fails its test."""


def pytest_runtest_logstart(nodeid: str) -> None:
    helper().culpritBeginBatch(encode(f"{os.getpid()} {nodeid}"))


def check_launches(item: Any) -> None:
    verdict, _, report = helper().culpritCheckBatch().decode(errors="replace").partition("\n")
    if verdict in UNJUDGED:
        item.warn(UnjudgedLaunch(report))
    elif verdict != "match":
        # The exception that the launch raised would say the same again.
        raise pytest.fail.Exception(f"culprit: {report or 'it has ended'}", pytrace=False) from None


def run_and_check(item: Any) -> Generator[None, Any, Any]:
    """Also after a failure, of which a wrong launch is the likely cause."""
    try:
        return (yield)
    finally:
        check_launches(item)


pytest_runtest_call = pytest.hookimpl(wrapper=True)(run_and_check)
