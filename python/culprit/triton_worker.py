"""Serves culprit's requests about Triton cases, on standard input and output.

Each message is JSON after its length in 8 bytes. Triton is imported once, and each request runs in
a forked child, which may patch it, crash or hang.
"""

from __future__ import annotations

import json
import os
import resource
import signal
import struct
import sys
import tempfile
from typing import Any, BinaryIO

from . import triton_crashes, triton_cures, triton_reductions


def send(stream: BinaryIO, message: dict[str, Any]) -> None:
    data = json.dumps(message).encode()
    stream.write(struct.pack("<Q", len(data)) + data)
    stream.flush()


def last_words(error: BaseException) -> str:
    while error.__cause__:
        error = error.__cause__
    return f"{type(error).__name__}: {error}"


def edit(request: dict[str, Any]) -> dict[str, Any]:
    """Answers with the number of edits of that kind, and the case after those from begin to end."""
    kind, chosen = request["kind"], slice(request["begin"], request["end"])
    apply = triton_cures.apply if kind in triton_cures.KINDS else triton_reductions.apply
    try:
        return apply(request["case"], kind, chosen)
    except (SyntaxError, KeyError, ValueError) as error:
        return {"error": last_words(error)}


def in_child(handler: Any, request: dict[str, Any], scratch: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        answer, log = (os.path.join(folder, name) for name in ("answer.json", "log"))
        child = os.fork()
        if child == 0:
            try:
                resource.setrlimit(
                    resource.RLIMIT_CPU, (request["seconds"], request["seconds"] + 1)
                )
                resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
                for descriptor in (1, 2):
                    os.dup2(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND), descriptor)
                try:
                    result = handler(request, folder)
                except Exception as error:
                    result = {"error": last_words(error)}
                with open(answer, "w", encoding="utf-8") as file:
                    json.dump(result, file)
                os._exit(0)
            finally:
                os._exit(1)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        with open(log, errors="replace", encoding="utf-8") as file:
            said = file.read()
        if code == 0:
            with open(answer, encoding="utf-8") as file:
                reply: dict[str, Any] = json.load(file)
        else:
            ending = f"was ended by {signal.Signals(-code).name}" if code < 0 else "failed"
            reply = {"error": f"Triton {ending}: {said[:400].strip()}"}
        return reply | triton_crashes.explain(said) if "error" in reply else reply


def main(scratch: str) -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    os.environ.pop("TRITON_INTERPRET", None)
    try:
        import triton

        from . import triton_build, triton_driver, triton_witness
        from .gpus import Gpu

        triton_driver.activate(Gpu("sm_90"), scratch)
        warm_up()
    except Exception as error:
        send(replies, {"error": last_words(error)})
        return
    send(replies, {"version": triton.__version__})
    handlers = {"build": triton_build.build, "interpret": triton_witness.interpret}
    while header := sys.stdin.buffer.read(8):
        request = json.loads(sys.stdin.buffer.read(struct.unpack("<Q", header)[0]))
        if request["do"] == "edit":
            send(replies, edit(request))
        else:
            send(replies, in_child(handlers[request["do"]], request, scratch))


def warm_up() -> None:
    """Does once what every child would otherwise do again."""
    import triton
    import triton.compiler.code_generator

    try:
        import triton.language.extra.cuda.libdevice
        import triton.runtime.interpreter

        backend = triton.compiler.make_backend(triton.runtime.driver.active.get_current_target())
        backend.hash()
        backend.parse_options({}).hash()
    except Exception:  # The request that needs NumPy or ptxas will say that it is missing.
        pass


if __name__ == "__main__":
    main(sys.argv[1])
