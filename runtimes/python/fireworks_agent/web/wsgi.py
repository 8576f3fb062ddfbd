"""Calls a WSGI app (PEP 3333), such as Flask or Django."""

import io
import sys
from collections.abc import Callable, Iterable
from typing import IO, Any, Protocol
from urllib.parse import unquote_to_bytes

from .messages import Request, Response

type App = Callable[..., Iterable[bytes]]

_UNPREFIXED_HEADERS = ("CONTENT_TYPE", "CONTENT_LENGTH")


class Outlet(Protocol):
    @property
    def has_body(self) -> bool: ...
    def start(self, status: int, headers: Iterable[tuple[str, str]]) -> None: ...
    def write(self, chunk: bytes, has_more: bool = ...) -> None: ...


class WsgiServer:
    def __init__(self, app: App) -> None:
        self.app = app

    def serve(self, request: Request, response: Response) -> None:
        run_app(self.app, environ_of(request.scope(), io.BytesIO(request.body)), response)


def run_app(app: App, environ: dict[str, object], response: Outlet) -> None:
    def start_response(status: str, headers: list[tuple[str, str]], exc_info: Any = None) -> Callable[[bytes], None]:
        if exc_info and response.has_body:
            raise exc_info[1]
        response.start(int(status[:3]), headers)
        return response.write

    chunks = app(environ, start_response)
    try:
        for chunk in chunks:
            response.write(chunk, has_more=not isinstance(chunks, (list, tuple)))
    finally:
        if hasattr(chunks, "close"):
            chunks.close()


def environ_of(scope: dict[str, Any], body: IO[bytes]) -> dict[str, object]:
    """`scope` describes the request as ASGI does."""
    environ: dict[str, object] = {
        "REQUEST_METHOD": scope["method"],
        "SCRIPT_NAME": "",
        "PATH_INFO": unquote_to_bytes(scope["raw_path"]).decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "SERVER_NAME": scope["server"][0],
        "SERVER_PORT": str(scope["server"][1]),
        "SERVER_PROTOCOL": "HTTP/1.1",
        "REMOTE_ADDR": scope["client"][0],
        "wsgi.version": (1, 0),
        "wsgi.url_scheme": scope["scheme"],
        "wsgi.input": body,
        "wsgi.input_terminated": True,
        "wsgi.errors": sys.stderr,
        "wsgi.multithread": False,
        "wsgi.multiprocess": True,
        "wsgi.run_once": False,
    }
    names = {name for name, _ in scope["headers"]}
    for name, value in scope["headers"]:
        if b"_" in name and name.replace(b"_", b"-") in names:
            continue  # It would pass for the header that is spelled with dashes.
        key = name.decode("latin-1").upper().replace("-", "_")
        key = key if key in _UNPREFIXED_HEADERS else f"HTTP_{key}"
        text = value.decode("latin-1")
        separator = "; " if key == "HTTP_COOKIE" else ", "
        environ[key] = f"{environ[key]}{separator}{text}" if key in environ else text
    return environ
