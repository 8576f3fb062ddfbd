"""Lets the host reach the app over HTTP. Each request is a call, which the header that the host has added describes."""

import asyncio
import json
import sys
from typing import Any
from urllib.parse import unquote

from ..current_call import Call, current
from ..overlap import CALL_HEADER
from ..shared_calls import SharedCalls
from .asgi import AsgiServer, Message, Receive, Send
from .messages import ClientLeft, server_of
from .uvicorn_copy import load_uvicorn
from .wsgi import WsgiServer
from .wsgi_stream import serve_wsgi

_BACKLOG = 4096
_CALL_HEADER = CALL_HEADER.encode()
_SUCCESS = {"status": "success"}


class HttpServer:
    def __init__(self, app: AsgiServer | WsgiServer, calls: SharedCalls, key: str) -> None:
        self._app = app
        self._calls = calls
        self._key = key

    async def listen(self, address: str) -> int:
        """Returns the port."""
        config, server_state = load_uvicorn()
        config.loaded_app = self._serve
        if isinstance(self._app, WsgiServer):
            config.ws_protocol_class = None
        state = self._app.state if isinstance(self._app, AsgiServer) else {}
        loop = asyncio.get_running_loop()
        self._listener = await loop.create_server(
            lambda: config.http_protocol_class(config, server_state, state, loop), address, 0, backlog=_BACKLOG
        )
        port: int = self._listener.sockets[0].getsockname()[1]
        return port

    async def _serve(self, scope: Message, receive: Receive, send: Send) -> None:
        call = self._begin_call(scope)
        current.set(call)
        loop = asyncio.get_running_loop()
        # Uvicorn's object for this request, which knows whether its connection is still there.
        connection: Any = send.__self__  # type: ignore[attr-defined]

        def end_soon() -> None:
            """What is logged in this turn of the loop, as by a middleware or for an error, is still in the record."""
            loop.call_soon(self._calls.end, call, _SUCCESS)

        async def send_and_watch(message: Message) -> None:
            await send(message)
            if message["type"] != "http.response.body":
                return
            if not message.get("more_body"):
                end_soon()  # What the app goes on to do, such as its background tasks, is work that the call has left.
            elif connection.disconnected:
                raise ClientLeft  # Uvicorn would let an app write to nobody for ever.

        try:
            if isinstance(self._app, AsgiServer):
                self._calls.begin(call, asyncio.current_task())
                await self._app.app(_with_prefix(scope, call.prefix, self._app.app), receive, send_and_watch)
            else:
                self._calls.begin(call)
                await serve_wsgi(self._app.app, self._calls, call, scope, receive, send_and_watch)
        except* ClientLeft:
            pass
        finally:
            end_soon()

    def _begin_call(self, scope: Message) -> Call:
        """Takes the host's header off the request, and puts the true caller in the host's place."""
        headers: list[tuple[bytes, bytes]] = scope["headers"]
        facts: Message = next((json.loads(value) for name, value in headers if name == _CALL_HEADER), {})
        if facts.get("key") != self._key:
            raise PermissionError("A request came to the platform's port from inside the guest.")
        activation_id: str = facts["activationId"]
        scope["headers"] = [header for header in headers if header[0] != _CALL_HEADER]
        scope["headers"].append((b"x-fw-activation-id", activation_id.encode()))
        scheme = "ws" if scope["type"] == "websocket" else "http"
        scope["scheme"] = f"{scheme}s" if facts["isSecure"] else scheme
        scope["client"] = (facts["sourceIp"], scope["client"][1] if scope["client"] else 0)
        scope["server"] = server_of(dict(headers)[b"host"], facts["isSecure"])
        return Call(activation_id, facts["env"], float(facts["env"]["__OW_DEADLINE"]), facts["prefix"])


def _with_prefix(scope: Message, prefix: str, app: object) -> Message:
    # An app with a root path of its own would put that in this one's place.
    if not prefix or getattr(app, "root_path", None):
        return scope
    scope["root_path"] = unquote(prefix)
    if _path_holds_root():
        scope["path"] = scope["root_path"] + scope["path"]
        scope["raw_path"] = prefix.encode() + scope["raw_path"]
    return scope


def _path_holds_root() -> bool:
    """These frameworks take the root path off the path. Older ones, and apps with none, route by the path as it is."""
    if "starlette" in sys.modules:
        return hasattr(sys.modules.get("starlette._utils"), "get_route_path")
    return any(name in sys.modules for name in ("django", "quart", "litestar"))
