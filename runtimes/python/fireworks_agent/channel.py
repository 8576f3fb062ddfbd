"""Frames to and from the host: `u32 header length, u32 body length, header (JSON), body`, big-endian."""

import json
import os
import struct
import threading
from typing import Any

from .process import exit_now, flush_logs

CONTROL_FD = 3
WAKE_FD = 4

type Header = dict[str, Any]

_PREFIX = struct.Struct(">II")
_READ_BYTES = 64 * 1024
_encode = json.JSONEncoder(separators=(",", ":")).encode
_decode = json.JSONDecoder().raw_decode


def encode_frame(header: Header, body: bytes = b"") -> bytes:
    text = _encode(header).encode()
    return _PREFIX.pack(len(text), len(body)) + text + body


class Channel:
    def __init__(self) -> None:
        self._received = bytearray()
        self._sending = threading.RLock()
        self.is_forked = False
        for fd in (CONTROL_FD, WAKE_FD):
            os.set_inheritable(fd, False)
            os.set_blocking(fd, True)
        os.register_at_fork(after_in_child=self._detach)

    @property
    def has_input(self) -> bool:
        return bool(self._received)

    def receive(self) -> tuple[Header, bytearray]:
        """Waits for the next request. Ends the process when the host has gone."""
        self._fill(_PREFIX.size)
        header_bytes, body_bytes = _PREFIX.unpack_from(self._received)
        body_start = _PREFIX.size + header_bytes
        end = body_start + body_bytes
        self._fill(end)
        header, _ = _decode(self._received[_PREFIX.size : body_start].decode())
        body = self._received[body_start:end]
        del self._received[:end]
        return header, body

    def reply(self, header: Header, body: bytes = b"") -> None:
        if self.is_forked:
            exit_now(0)  # A forked child has returned from the function's code into the agent's.
        flush_logs()
        self.send(header, body)

    def send(self, header: Header, body: bytes = b"") -> None:
        """Safe from any thread, and silent in a forked child."""
        if self.is_forked:
            return
        unsent = memoryview(encode_frame(header, body))
        with self._sending:
            try:
                while unsent:
                    unsent = unsent[os.write(CONTROL_FD, unsent) :]
            except ConnectionError:
                exit_now(0)

    def _fill(self, size: int) -> None:
        while len(self._received) < size:
            try:
                chunk = os.read(CONTROL_FD, _READ_BYTES)
            except ConnectionError:
                chunk = b""
            if not chunk:
                exit_now(0)
            self._received += chunk

    def _detach(self) -> None:
        if self.is_forked:
            return
        self.is_forked = True
        null = os.open(os.devnull, os.O_RDWR)
        for fd in (CONTROL_FD, WAKE_FD):
            os.dup2(null, fd, inheritable=False)
        os.close(null)
