"""Drives the real agent over its descriptors, as the host does."""

import base64
import json
import os
import socket
import struct
import subprocess
import sys
import textwrap
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[3]
IMPORT_PATH = [REPOSITORY / "runtimes/python", os.environ["FW_JIT_NATIVE_FOLDER"]]
WAIT_SECONDS = 60

# Runs in place of `-m fireworks_agent` only to move the two descriptors to their numbers first.
LAUNCHER = """
import fcntl, os, sys
given = [int(fd) for fd in sys.argv[1:]]
copies = [fcntl.fcntl(fd, fcntl.F_DUPFD_CLOEXEC, 100) for fd in given]
for fd in given: os.close(fd)
for number, fd in enumerate(copies, 3): os.dup2(fd, number)
os.execv(sys.executable, [sys.executable, "-P", "-m", "fireworks_agent"])
"""


@dataclass
class Result:
    status: str
    pending: bool
    text: str

    @property
    def value(self):
        return json.loads(self.text)


class Agent:
    def __init__(self, folder, cleanup, import_path=()):
        self.root = folder / "the function é"
        self.root.mkdir(parents=True)
        self.profiles = []
        # What a call prints beside another call, or after its own reply, comes in frames.
        self._sent_logs = {"stdout": b"", "stderr": b""}
        self._logs = {name: folder / name for name in ("stdout", "stderr")}
        self.control, control = socket.socketpair()
        cleanup.enter_context(self.control)
        self.waker, waker = socket.socketpair()
        cleanup.enter_context(self.waker)
        self.control.settimeout(WAIT_SECONDS)
        with control, waker, self._logs["stdout"].open("wb") as stdout, self._logs["stderr"].open("wb") as stderr:
            descriptors = [control.fileno(), waker.fileno()]
            self.process = subprocess.Popen(
                [sys.executable, "-IS", "-c", LAUNCHER, *map(str, descriptors)],
                env={"PYTHONPATH": os.pathsep.join(map(str, [*import_path, *IMPORT_PATH])), "PATH": os.defpath},
                pass_fds=descriptors,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
            )
        cleanup.callback(self.process.wait, WAIT_SECONDS)
        cleanup.callback(self.process.kill)
        assert self.receive()[0] == {"type": "ready"}

    def logs(self, stream="stderr"):
        return self._logs[stream].read_text() + self._sent_logs[stream].decode()

    def send(self, header, body=""):
        header, body = json.dumps(header).encode(), body.encode()
        self.control.sendall(struct.pack(">II", len(header), len(body)) + header + body)

    def receive(self):
        while True:
            sizes = struct.unpack(">II", self._read(8))
            assert sizes[0] < 2**20, "What came is not a frame."
            header, body = json.loads(self._read(sizes[0])), self._read(sizes[1]).decode()
            if header["type"] == "log":
                self._sent_logs[header["stream"]] += base64.b64decode(body)
            elif header["type"] == "profile":
                self.profiles.append(header["data"])
            else:
                return header, body

    def _receive_reply(self):
        """Work that an earlier call left may end at any moment, so an `idle` can come before the reply."""
        while True:
            header, body = self.receive()
            if header["type"] != "idle":
                return header, body

    def _read(self, size):
        data = bytearray()
        while len(data) < size:
            chunk = self.control.recv(size - len(data))
            if not chunk:
                raise EOFError(self.logs())
            data += chunk
        return data

    def ask(self, type, **fields):
        self.send({"type": type, **fields})
        return self._receive_reply()[0]

    def try_load(self, files, entry=None, **options):
        files = files if isinstance(files, dict) else {"function.py": files}
        for name, source in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(source if isinstance(source, bytes) else textwrap.dedent(source).lstrip("\n").encode())
        defaults = {"root": str(self.root), "jit": False, "env": {}, "withheldSecrets": []}
        return self.ask("load", entry=entry or next(iter(files)), **{**defaults, **options})

    def load(self, files, entry=None, **options):
        self.loaded = self.try_load(files, entry, **options)
        assert self.loaded["type"] == "loaded", (self.loaded, self.logs())
        return self

    def start_invoke(self, event=None, text=None, **options):
        request = {
            "type": "invoke",
            "env": {},
            "warmup": False,
            "activationId": "a" * 32,
            "functionName": "orders",
            "functionVersion": "0.0.7",
            "memoryMb": 512,
            "deadline": time.time() * 1000 + 60_000,
            "maxResultBytes": 6 * 2**20,
        }
        self.send({**request, **options}, text or json.dumps({} if event is None else event))

    def invoke(self, event=None, text=None, **options):
        self.start_invoke(event, text, **options)
        header, body = self._receive_reply()
        assert header["type"] == "result", header
        return Result(header["status"], header["pending"], body)

    def call(self, event=None, **options):
        result = self.invoke(event, **options)
        assert result.status == "success", (result, self.logs())
        return result.value

    def hooks(self, phase, env=None):
        return self.ask("hooks", phase=phase, env=env or {})

    def park(self):
        parked = self.ask("park")
        assert parked["type"] == "parked", parked
        return parked

    def wake(self, entropy=None):
        self.waker.sendall(entropy or os.urandom(64))
        assert self.receive()[0] == {"type": "resumed"}

    def restore(self, entropy=None):
        parked = self.park()
        self.wake(entropy)
        return parked


@pytest.fixture
def start_agent(tmp_path_factory):
    with ExitStack() as cleanup:
        yield lambda **options: Agent(tmp_path_factory.mktemp("agent"), cleanup, **options)


@pytest.fixture
def agent(start_agent):
    return start_agent()
