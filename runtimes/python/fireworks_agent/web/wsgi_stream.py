"""Runs a WSGI app for a request that the event loop serves, with its body and its response as streams."""

import io
import shutil
import sys
import tempfile
from collections.abc import Buffer, Iterable
from contextlib import ExitStack
from typing import IO, Any
from urllib.parse import unquote_to_bytes

from ..current_call import Call
from ..event_loop import EventLoop
from ..shared_calls import SharedCalls
from .asgi import Message, Receive, Send
from .messages import ClientLeft
from .wsgi import App, environ_of, run_app

_READ_BYTES = 64 * 1024
_SPOOLED_BYTES = 1024 * 1024


async def serve_wsgi(app: App, calls: SharedCalls, call: Call, scope: Message, receive: Receive, send: Send) -> None:
    response = _Response(calls.loop, send)

    def run() -> None:
        with ExitStack() as cleanup:
            body: IO[bytes] = io.BufferedReader(_Body(calls.loop, receive), _READ_BYTES)
            environ = environ_of(scope, body)
            environ["SCRIPT_NAME"] = unquote_to_bytes(call.prefix).decode("latin-1")
            environ["wsgi.multithread"] = calls.has_threads
            # By WSGI's rules an app reads no more than CONTENT_LENGTH. Only Werkzeug knows a body that has none.
            if "HTTP_TRANSFER_ENCODING" in environ and "werkzeug" not in sys.modules:
                spool = cleanup.enter_context(tempfile.SpooledTemporaryFile(_SPOOLED_BYTES))
                shutil.copyfileobj(body, spool)
                del environ["HTTP_TRANSFER_ENCODING"]
                environ.update({"CONTENT_LENGTH": str(spool.tell()), "wsgi.input": spool})
                spool.seek(0)
            run_app(app, environ, response)

    await calls.run_blocking(call, run)
    await response.flush(is_last=True)


class _Body(io.RawIOBase):
    def __init__(self, loop: EventLoop, receive: Receive) -> None:
        self._loop = loop
        self._receive = receive
        self._unread = memoryview(b"")
        self._has_more = True

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Buffer) -> int:
        while not self._unread and self._has_more:
            message = self._loop.resolve(self._receive())
            if message["type"] == "http.disconnect":
                raise ClientLeft  # The part that came must not pass for the whole.
            self._unread = memoryview(message["body"])
            self._has_more = message["more_body"]
        target = memoryview(buffer)
        count = min(len(target), len(self._unread))
        target[:count] = self._unread[:count]
        self._unread = self._unread[count:]
        return count


class _Response:
    """Each passage from the app's thread to the loop is slow, so a response that is all there goes in the last one."""

    def __init__(self, loop: EventLoop, send: Send) -> None:
        self.has_body = False
        self._loop = loop
        self._send = send
        self._start: Message | None = None
        self._has_begun = False
        self._unsent: list[bytes] = []
        self._bytes_left: int | None = None

    def start(self, status: int, headers: Iterable[tuple[str, str]]) -> None:
        encoded: list[Any] = [(name.encode("latin-1"), value.strip().encode("latin-1")) for name, value in headers]
        self._start = {"type": "http.response.start", "status": status, "headers": encoded}
        lengths = [value for name, value in encoded if name.lower() == b"content-length" and value.isdigit()]
        self._bytes_left = int(lengths[0]) if lengths else None

    def write(self, chunk: bytes, has_more: bool = True) -> None:
        self.has_body = self.has_body or bool(chunk)
        self._unsent.append(chunk)
        if self._bytes_left is not None:
            self._bytes_left -= len(chunk)
        if chunk and has_more and self._bytes_left != 0:
            self._loop.resolve(self.flush(is_last=False))

    async def flush(self, is_last: bool) -> None:
        if self._start is None:
            raise RuntimeError("The web app returned without starting a response.")
        body = b"".join(self._unsent)
        self._unsent.clear()
        if not self._has_begun:
            self._has_begun = True
            if is_last and self._bytes_left is None and body:
                self._start["headers"].append((b"content-length", b"%d" % len(body)))
            await self._send(self._start)
        await self._send({"type": "http.response.body", "body": body, "more_body": not is_last})
