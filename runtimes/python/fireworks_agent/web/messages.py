"""An HTTP request read from an event, and a response gathered into a result."""

import json
from binascii import a2b_base64, b2a_base64
from collections.abc import Callable, Iterable
from typing import Any
from urllib.parse import unquote_to_bytes

from ..channel import Header

type Send = Callable[[Header, bytes], None]

_PART_BYTES = 256 * 1024


class ClientLeft(OSError):
    """An OSError, which is how both WSGI and ASGI tell an app that its client has gone."""


class ResponseTooLarge(ClientLeft):
    pass


class Request:
    def __init__(self, event: dict[str, Any]) -> None:
        http = event.get("requestContext", {}).get("http", {})
        body = event.get("body") or ""
        self.method: str = http.get("method", "GET")
        self.source_ip: str = http.get("sourceIp") or "127.0.0.1"
        self.raw_path: bytes = (event.get("rawPath") or "/").encode()
        self.query: bytes = (event.get("rawQueryString") or "").encode()
        self.body: bytes = a2b_base64(body) if event.get("isBase64Encoded") else body.encode()

        headers = {name.lower(): _header_bytes(value) for name, value in (event.get("headers") or {}).items()}
        if event.get("cookies"):
            headers["cookie"] = _header_bytes("; ".join(event["cookies"]))
        # The body arrives whole, however the client framed it.
        headers.pop("transfer-encoding", None)
        if self.body or "content-length" in headers:
            headers["content-length"] = b"%d" % len(self.body)
        headers.setdefault("host", b"localhost")
        self.headers: dict[str, bytes] = headers

    def scope(self) -> dict[str, Any]:
        """The request as ASGI describes it."""
        is_secure = self.headers.get("x-forwarded-proto") == b"https"
        return {
            "type": "http",
            "asgi": {"version": "3.0", "spec_version": "2.4"},
            "http_version": "1.1",
            "method": self.method,
            "scheme": "https" if is_secure else "http",
            "path": unquote_to_bytes(self.raw_path).decode(errors="replace"),
            "raw_path": self.raw_path,
            "query_string": self.query,
            "root_path": "",
            "headers": [(name.encode(), value) for name, value in self.headers.items()],
            "client": (self.source_ip, 0),
            "server": server_of(self.headers["host"], is_secure),
        }


def server_of(host_header: bytes, is_secure: bool) -> tuple[str, int]:
    host = host_header.decode("latin-1")
    name, _, port = host.rpartition(":")
    has_port = port.isdecimal() and len(port) <= 5
    return (name, int(port)) if has_port else (host, 443 if is_secure else 80)


def _header_bytes(value: str) -> bytes:
    """The host reads each byte of a header as one character. A sample written by hand may hold any text."""
    try:
        return value.encode("latin-1")
    except UnicodeEncodeError:
        return value.encode(errors="replace")


class Response:
    """Gathers a body into the result or, once it has paused and if the host takes parts, sends it as it comes."""

    def __init__(self, request: Header, send: Send | None = None) -> None:
        self.status: int | None = None
        self._headers: list[tuple[str, str]] = []
        self._body = bytearray()
        self._bytes = 0
        stream_bytes: int = request.get("maxStreamBytes", 0)
        self._send = send if stream_bytes else None
        self._result_bytes: int = request["maxResultBytes"]
        self._max_bytes: int = max(self._result_bytes, stream_bytes)
        self._is_streaming = False

    @property
    def has_body(self) -> bool:
        return self._bytes > 0

    @property
    def is_too_large(self) -> bool:
        return self._bytes > self._max_bytes

    def start(self, status: int, headers: Iterable[tuple[str, str]]) -> None:
        self.status = status
        self._headers = list(headers)

    def write(self, chunk: bytes, has_more: bool = False) -> None:
        """`has_more` says that the app may take its time over the next chunk."""
        self._bytes += len(chunk)
        if self.is_too_large:
            raise ResponseTooLarge
        self._body += chunk
        is_open_ended = has_more and not any(name.lower() == "content-length" for name, _ in self._headers)
        # As base64 in a result, it would take a third more.
        if self._send and (self._is_streaming or is_open_ended or self._bytes > self._result_bytes // 2):
            if not self._is_streaming:
                self._send({"type": "part", "kind": "head"}, json.dumps(self._head()).encode())
            self._is_streaming = True
            for at in range(0, len(self._body), _PART_BYTES):
                part = b2a_base64(self._body[at : at + _PART_BYTES], newline=False)
                self._send({"type": "part", "kind": "chunk"}, part)
            self._body.clear()

    def to_result(self) -> dict[str, object]:
        if self.is_too_large:
            raise ResponseTooLarge
        if self._is_streaming:
            return {**self._head(), "streamedBytes": self._bytes}
        body = _as_text(self._body)
        return {
            **self._head(),
            "body": b2a_base64(self._body, newline=False).decode() if body is None else body,
            "isBase64Encoded": body is None,
        }

    def _head(self) -> dict[str, object]:
        if self.status is None:
            raise RuntimeError("The web app returned without starting a response.")
        headers: dict[str, str] = {}
        cookies = []
        for written_name, value in self._headers:
            name = written_name.lower()
            if name == "set-cookie":
                cookies.append(value.strip())
            else:
                headers[name] = f"{headers[name]}, {value}" if name in headers else str(value)
        return {"statusCode": self.status, "headers": headers, "cookies": cookies}


def _as_text(body: bytearray) -> str | None:
    if 0 in body:
        return None  # Binary data that happens to be valid UTF-8 would grow sixfold in JSON.
    try:
        return body.decode()
    except UnicodeDecodeError:
        return None
