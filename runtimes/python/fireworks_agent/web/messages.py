"""An HTTP request read from an event, and a response gathered into a result."""

from binascii import a2b_base64, b2a_base64
from collections.abc import Iterable
from typing import Any


class ResponseTooLarge(OSError):
    """An OSError, which is how both WSGI and ASGI tell an app that its client has gone."""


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

        self.scheme = "https" if headers.get("x-forwarded-proto") == b"https" else "http"
        host = headers["host"].decode("latin-1")
        name, _, port = host.rpartition(":")
        has_port = port.isdecimal() and len(port) <= 5
        self.server = (name, int(port)) if has_port else (host, 443 if self.scheme == "https" else 80)


def _header_bytes(value: str) -> bytes:
    """The host reads each byte of a header as one character. A sample written by hand may hold any text."""
    try:
        return value.encode("latin-1")
    except UnicodeEncodeError:
        return value.encode(errors="replace")


class Response:
    def __init__(self, max_bytes: int) -> None:
        self.status: int | None = None
        self._headers: list[tuple[str, str]] = []
        self._body = bytearray()
        self._max_bytes = max_bytes

    @property
    def has_body(self) -> bool:
        return bool(self._body)

    @property
    def is_too_large(self) -> bool:
        return len(self._body) > self._max_bytes

    def start(self, status: int, headers: Iterable[tuple[str, str]]) -> None:
        self.status = status
        self._headers = list(headers)

    def write(self, chunk: bytes) -> None:
        if not self.is_too_large:
            self._body += chunk
        if self.is_too_large:
            raise ResponseTooLarge

    def to_result(self) -> dict[str, object]:
        if self.is_too_large:
            raise ResponseTooLarge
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
        body = _as_text(self._body)
        return {
            "statusCode": self.status,
            "headers": headers,
            "cookies": cookies,
            "body": b2a_base64(self._body, newline=False).decode() if body is None else body,
            "isBase64Encoded": body is None,
        }


def _as_text(body: bytearray) -> str | None:
    if 0 in body:
        return None  # Binary data that happens to be valid UTF-8 would grow sixfold in JSON.
    try:
        return body.decode()
    except UnicodeDecodeError:
        return None
