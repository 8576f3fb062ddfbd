"""Keeps apart what a process has only one of, once its calls overlap: output, variables and its word to the API."""

import http.client
import io
import os
import sys
from binascii import b2a_base64
from typing import Any
from urllib.parse import urlsplit

from .channel import Channel
from .current_call import Call, overlapping_call
from .environment import store_variables_in

CALL_HEADER = "x-fw-call"

_PIECE_BYTES = 48 * 1024


class Overlap:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._is_set_up = False

    def keep_calls_apart(self) -> None:
        """It is done only once calls do overlap, since it changes objects that the function can see."""
        if self._is_set_up:
            return
        self._is_set_up = True
        self._mark_output("stdout", sys.__stdout__)
        self._mark_output("stderr", sys.__stderr__)
        store_variables_in(_VariablesOfCalls)
        _mark_api_requests(urlsplit(os.environ.get("__OW_API_HOST", "")))

    def flush(self, call: Call) -> None:
        while call.unfinished_lines:
            self._send(call, *call.unfinished_lines.popitem())

    def _mark_output(self, name: str, stream: io.TextIOWrapper | None) -> None:
        """Log handlers have kept the stream itself, so it is changed and not replaced."""
        if stream is None:
            return
        plain_write = stream.write

        def write(text: str) -> int:
            call = overlapping_call()
            if call is None or not isinstance(text, str) or self._channel.is_forked:
                return plain_write(text)
            # `print` writes a line in pieces, and one message for each would be slow.
            line = call.unfinished_lines.pop(name, "") + text
            if "\n" in text or len(line) >= _PIECE_BYTES:
                self._send(call, name, line)
            else:
                call.unfinished_lines[name] = line
            return len(text)

        stream.write = write  # type: ignore[method-assign]

    def _send(self, call: Call, name: str, text: str) -> None:
        data = text.encode(errors="backslashreplace")
        header = {"type": "log", "call": call.activation_id, "stream": name}
        for at in range(0, len(data), _PIECE_BYTES):
            self._channel.send(header, b2a_base64(data[at : at + _PIECE_BYTES], newline=False))


class _VariablesOfCalls(dict[bytes, bytes]):
    """A call that overlaps with others sees its own variables, over those that are set for all."""

    def __getitem__(self, name: bytes) -> bytes:
        call = overlapping_call()
        own = None if call is None else call.variables.get(os.fsdecode(name))
        return super().__getitem__(name) if own is None else os.fsencode(own)


def _mark_api_requests(api: Any) -> None:
    """The host can then tell which call a request is for, and gives it that call's trace, depth and key."""
    plain_put = http.client.HTTPConnection.putrequest

    def putrequest(self: http.client.HTTPConnection, *arguments: Any, **keywords: Any) -> None:
        plain_put(self, *arguments, **keywords)
        call = overlapping_call()
        if call is not None and (self.host, self.port) == (api.hostname, api.port or http.client.HTTP_PORT):
            self.putheader(CALL_HEADER, call.activation_id)

    http.client.HTTPConnection.putrequest = putrequest  # type: ignore[method-assign]
