"""Work that a base snapshot does once, so that no deploy has to."""

import asyncio
import importlib
import socket
import time
from collections.abc import Callable
from typing import Any

from .calls import Caller
from .event_loop import EventLoop
from .handlers import Handler
from .web.asgi import Message, Receive, Send
from .web.uvicorn_copy import load_uvicorn

# Beyond the many that the agent imports for itself.
_COMMON_MODULES = """
    argparse base64 bisect calendar copy csv datetime email.utils encodings.idna fractions gzip hashlib heapq hmac html
    http.client http.cookies importlib.metadata mimetypes platform pprint secrets shutil statistics string textwrap
    unicodedata urllib.parse urllib.request zipfile zoneinfo
"""
_REHEARSALS = 8  # Enough for the interpreter to specialise the bytecode.
_LAST_CHUNK = b"\r\n0\r\n\r\n"


def prepare(with_numba: bool) -> None:
    for name in _COMMON_MODULES.split():
        importlib.import_module(name)
    _rehearse_calls()
    importlib.import_module("fireworks_jit.jit")
    if with_numba:
        importlib.import_module("fireworks_jit.user_numba").prepare()


def _rehearse_calls() -> None:
    request = {
        "activationId": "",
        "functionName": "",
        "functionVersion": "",
        "memoryMb": 0,
        "deadline": time.time() * 1000,
        "maxResultBytes": 1000,
    }
    loop = EventLoop()
    try:
        for handler in (
            Handler("main", lambda params: params, "openwhisk"),
            Handler("handler", _echo, "lambda"),
            Handler("app", _wsgi_app, "http"),
            Handler("app", _asgi_app, "http"),
        ):
            caller = Caller(handler, loop)
            for _ in range(_REHEARSALS):
                caller.call(request, b'{"rawPath":"/","headers":{"host":"localhost"},"numbers":[1,2.5]}')
        loop.resolve(_rehearse_requests())
        loop.settle()
    finally:
        loop.close()


async def _rehearse_requests() -> None:
    """Samples reach an app directly, so this alone runs the server that the host's requests go through."""
    config, state = load_uvicorn()
    config.loaded_app = _asgi_app
    loop = asyncio.get_running_loop()
    near, far = socket.socketpair()
    await loop.connect_accepted_socket(lambda: config.http_protocol_class(config, state, {}, loop), far)
    reader, writer = await asyncio.open_connection(sock=near)
    for _ in range(_REHEARSALS):
        writer.write(b"POST / HTTP/1.1\r\nhost: localhost\r\ncontent-length: 2\r\n\r\n{}")
        await reader.readuntil(_LAST_CHUNK)
    writer.write_eof()
    await reader.read()  # It ends when the server has closed its end.
    writer.close()
    await writer.wait_closed()


async def _echo(event: object, context: object) -> object:
    return event


def _wsgi_app(environ: object, start_response: Callable[..., Any]) -> list[bytes]:
    start_response("200 OK", [("content-type", "text/plain")])
    return [b"ok"]


async def _asgi_app(scope: Message, receive: Receive, send: Send) -> None:
    if scope["type"] == "http":
        await receive()
        await send({"type": "http.response.start", "status": 200, "headers": [(b"content-type", b"text/plain")]})
        await send({"type": "http.response.body", "body": b"ok"})
