"""Calls an ASGI 3 app, such as FastAPI. Its lifespan starts at load, and so in the snapshot, and ends in each clone."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from ..event_loop import EventLoop
from ..failures import log_traceback
from .messages import Request, Response, ResponseTooLarge

type Message = dict[str, Any]
type Receive = Callable[[], Awaitable[Message]]
type Send = Callable[[Message], Awaitable[None]]


class AsgiServer:
    def __init__(self, app: Callable[[Message, Receive, Send], Awaitable[None]], loop: EventLoop) -> None:
        self.app = app
        self.state: dict[str, object] = {}
        self.has_lifespan = False
        self._loop = loop
        self._running: set[asyncio.Task[None]] = set()  # The loop holds its tasks only weakly.
        self._events: asyncio.Queue[Message] = asyncio.Queue()
        self._answer: asyncio.Future[Message] = loop.get().create_future()
        loop.resolve(self._start_lifespan())

    def serve(self, request: Request, response: Response) -> None:
        """Returns when the response is complete. What the app does after that is the call's pending work."""
        self._loop.resolve(self._serve(request, response))

    async def shut_down(self) -> None:
        self._answer = asyncio.get_running_loop().create_future()
        self._events.put_nowait({"type": "lifespan.shutdown"})
        await asyncio.wait((self._answer, self._lifespan), return_when=asyncio.FIRST_COMPLETED)

    async def _serve(self, request: Request, response: Response) -> None:
        complete: asyncio.Future[None] = asyncio.get_running_loop().create_future()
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

        task = await self._run_until(complete, {**request.scope(), "state": self.state.copy()}, receive, send)
        if response.is_too_large:
            task.cancel()
            task.add_done_callback(_error_of)
            raise ResponseTooLarge
        if complete.done():
            task.add_done_callback(_log_error)
        else:
            task.result()

    async def _start_lifespan(self) -> None:
        self._events.put_nowait({"type": "lifespan.startup"})

        async def send(message: Message) -> None:
            if not message["type"].startswith("lifespan."):
                raise RuntimeError(f"{message['type']} is no answer to lifespan.startup")
            if not self._answer.done():
                self._answer.set_result(message)

        scope = {"type": "lifespan", "asgi": {"version": "3.0", "spec_version": "2.0"}, "state": self.state}
        task = self._lifespan = await self._run_until(self._answer, scope, self._events.get, send)
        if not self._answer.done():
            _error_of(task)  # By the specification, an app that raises here merely has no lifespan.
        elif (answer := self._answer.result())["type"] == "lifespan.startup.failed":
            raise (task.done() and _error_of(task)) or RuntimeError(answer.get("message", "start-up failed"))
        else:
            self.has_lifespan = True
            task.add_done_callback(_log_error)

    async def _run_until(
        self, goal: asyncio.Future[Any], scope: Message, receive: Receive, send: Send
    ) -> asyncio.Task[None]:
        """Runs the app until it reaches `goal` or ends."""

        async def run_app() -> None:
            await self.app(scope, receive, send)

        task = asyncio.create_task(run_app())
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        await asyncio.wait((goal, task), return_when=asyncio.FIRST_COMPLETED)
        return task


def _error_of(task: asyncio.Task[None]) -> BaseException | None:
    return None if task.cancelled() else task.exception()


def _log_error(task: asyncio.Task[None]) -> None:
    if error := _error_of(task):
        log_traceback(error)
