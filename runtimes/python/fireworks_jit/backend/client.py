"""Starts the process that compiles kernels, and hands them to it."""

import base64
import json
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from .linker import load

_PROGRAM = Path(__file__).with_name("numba_process.py")
# None of the function's variables: they hold its secrets, and may hold settings for a Numba of its own.
_ENVIRONMENT = {"NUMBA_OPT": "1", "OPENBLAS_NUM_THREADS": "1"}


class Backend:
    """Its process starts with the first kernel, since many functions have none."""

    def __init__(self) -> None:
        self._cleanup = ExitStack()
        self._connection: socket.socket | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def _start(self) -> socket.socket:
        ours, theirs = socket.socketpair()
        self._cleanup.enter_context(ours)
        with theirs:
            command = [sys.executable, "-I", "-B", str(_PROGRAM), str(theirs.fileno())]
            process = subprocess.Popen(command, stdin=subprocess.DEVNULL, env=_ENVIRONMENT, pass_fds=[theirs.fileno()])
        self._cleanup.callback(process.wait)
        self._cleanup.callback(process.kill)
        self._replies = self._cleanup.enter_context(ours.makefile("rb"))
        return ours

    def compile(self, module: str, seconds: float) -> int:
        """Gives the address of the kernel's code. After a TimeoutError, or once the process has died, none succeeds."""
        if not self._connection:
            self._connection = self._start()
        self._connection.settimeout(seconds)
        self._connection.sendall(json.dumps(module).encode() + b"\n")
        line = self._replies.readline()
        if not line:
            raise ConnectionError("the compiler's process has ended")
        reply = json.loads(line)
        if "error" in reply:
            raise ValueError(reply["error"])
        return load(base64.b64decode(reply["object"]))
