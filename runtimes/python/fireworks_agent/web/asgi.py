"""Calls an ASGI 3 app, such as FastAPI. Its lifespan starts at load, so the snapshot holds what start-up made."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import unquote_to_bytes

from ..event_loop import EventLoop
from ..failures import log_traceback
from .messages import Request, Response, ResponseTooLarge

type Message = dict[str, Any]
type Receive = Callable[[], Awaitable[Message]]
type Send = Callable[[Message], Awaitable[None]]


class AsgiServer:
    def __init__(self, app: Callable[[Message, Receive, Send], Awaitable[None]], loop: EventLoop) -> None:
        self._app = app
        self._loop = loop
        self._state: dict[str, object] = {}
        self._running: set[asyncio.Task[None]] = set()  # The loop holds its tasks only weakly.
        self._start_lifespan()

    def serve(self, request: Request, response: Response) -> None:
        """Returns when the response is complete. What the app does after that is the call's pending work."""
        loop = self._loop.get()
        complete: asyncio.Future[None] = loop.create_future()
        unread: list[Message] = [{"type": "http.request", "body": request.body, "more_body": False}]

        async def receive() -> Message:
            if unread:
                return unread.pop()
            await asyncio.shield(complete)
            return {"type": "http.disconnect"}

        async def send(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = message.get("headers", ())
                response.start(int(message["status"]), ((k.decode("latin-1"), v.decode("latin-1")) for k, v in headers))
            elif message["type"] == "http.response.body" and not complete.done():
                response.write(message.get("body", b""), has_more=bool(message.get("more_body")))
                if not message.get("more_body"):
                    complete.set_result(None)

        task = self._run_until(complete, self._scope(request), receive, send)
        if response.is_too_large:
            task.cancel()
            task.add_done_callback(_error_of)
            raise ResponseTooLarge
        if complete.done():
            task.add_done_callback(_log_error)
        else:
            task.result()

    def _start_lifespan(self) -> None:
        loop = self._loop.get()
        answer: asyncio.Future[Message] = loop.create_future()
        unread: list[Message] = [{"type": "lifespan.startup"}]

        async def receive() -> Message:
            # A clone is destroyed, not shut down, so no second message comes.
            return unread.pop() if unread else await loop.create_future()

        async def send(message: Message) -> None:
            if not message["type"].startswith("lifespan."):
                raise RuntimeError(f"{message['type']} is no answer to lifespan.startup")
            if not answer.done():
                answer.set_result(message)

        scope = {"type": "lifespan", "asgi": {"version": "3.0", "spec_version": "2.0"}, "state": self._state}
        task = self._run_until(answer, scope, receive, send)
        if not answer.done():
            _error_of(task)  # By the specification, an app that raises here merely has no lifespan.
        elif answer.result()["type"] == "lifespan.startup.failed":
            raise (task.done() and _error_of(task)) or RuntimeError(answer.result().get("message", "start-up failed"))
        else:
            task.add_done_callback(_log_error)

    def _run_until(self, goal: asyncio.Future[Any], scope: Message, receive: Receive, send: Send) -> asyncio.Task[None]:
        """Runs the app until it reaches `goal` or ends."""

        async def run_app() -> None:
            await self._app(scope, receive, send)

        loop = self._loop.get()
        task = loop.create_task(run_app())
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        loop.run_until_complete(asyncio.wait((goal, task), return_when=asyncio.FIRST_COMPLETED))
        return task

    def _scope(self, request: Request) -> Message:
        return {
            "type": "http",
            "asgi": {"version": "3.0", "spec_version": "2.4"},
            "http_version": "1.1",
            "method": request.method,
            "scheme": request.scheme,
            "path": unquote_to_bytes(request.raw_path).decode(errors="replace"),
            "raw_path": request.raw_path,
            "query_string": request.query,
            "root_path": "",
            "headers": [(name.encode(), value) for name, value in request.headers.items()],
            "client": (request.source_ip, 0),
            "server": request.server,
            "state": self._state.copy(),
        }


def _error_of(task: asyncio.Task[None]) -> BaseException | None:
    return None if task.cancelled() else task.exception()


def _log_error(task: asyncio.Task[None]) -> None:
    if error := _error_of(task):
        log_traceback(error)
