"""Calls a WSGI app (PEP 3333), such as Flask or Django."""

import io
import sys
from collections.abc import Callable, Iterable
from typing import Any
from urllib.parse import unquote_to_bytes

from .messages import Request, Response

_UNPREFIXED_HEADERS = ("CONTENT_TYPE", "CONTENT_LENGTH")


class WsgiServer:
    def __init__(self, app: Callable[..., Iterable[bytes]]) -> None:
        self._app = app

    def serve(self, request: Request, response: Response) -> None:
        def start_response(
            status: str, headers: list[tuple[str, str]], exc_info: Any = None
        ) -> Callable[[bytes], None]:
            if exc_info and response.has_body:
                raise exc_info[1]
            response.start(int(status[:3]), headers)
            return response.write

        chunks = self._app(_environ(request), start_response)
        try:
            for chunk in chunks:
                response.write(chunk, has_more=not isinstance(chunks, (list, tuple)))
        finally:
            if hasattr(chunks, "close"):
                chunks.close()


def _environ(request: Request) -> dict[str, object]:
    environ: dict[str, object] = {
        "REQUEST_METHOD": request.method,
        "SCRIPT_NAME": "",
        "PATH_INFO": unquote_to_bytes(request.raw_path).decode("latin-1"),
        "QUERY_STRING": request.query.decode("latin-1"),
        "SERVER_NAME": request.server[0],
        "SERVER_PORT": str(request.server[1]),
        "SERVER_PROTOCOL": "HTTP/1.1",
        "REMOTE_ADDR": request.source_ip,
        "wsgi.version": (1, 0),
        "wsgi.url_scheme": request.scheme,
        "wsgi.input": io.BytesIO(request.body),
        "wsgi.input_terminated": True,
        "wsgi.errors": sys.stderr,
        "wsgi.multithread": False,
        "wsgi.multiprocess": True,
        "wsgi.run_once": False,
    }
    for name, value in request.headers.items():
        if "_" in name and name.replace("_", "-") in request.headers:
            continue  # It would overwrite the header that is spelled with dashes.
        key = name.upper().replace("-", "_")
        environ[key if key in _UNPREFIXED_HEADERS else f"HTTP_{key}"] = value.decode("latin-1")
    return environ
