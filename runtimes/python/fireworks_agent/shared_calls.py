"""In a clone that calls share: which are running, where they run, and what the host is told of them.

The main thread runs the event loop. Code that blocks, such as a plain handler or a WSGI app, gets a thread for each
call. With a concurrency of 1 it stays on the main thread, which some libraries need.
"""

import asyncio
import contextvars
import functools
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from .channel import Channel, Header
from .compiler import Compiler
from .current_call import Call, current
from .event_loop import EventLoop
from .overlap import Overlap
from .pending_work import PendingWork
from .process import exit_now

# Most calls end sooner than this, and the host then needs no other word of them.
_WAITING_SECONDS = 0.01
# A thread that computes keeps the others from the interpreter, though the event loop still gets its turns.
_COMPUTING_SHARE = 0.5
_QUIET_SECONDS = 0.02


class SharedCalls:
    """All but `run_blocking`'s work runs on the main thread."""

    def __init__(
        self,
        concurrency: int,
        channel: Channel,
        loop: EventLoop,
        pending: PendingWork,
        overlap: Overlap,
        compiler: Compiler,
    ):
        self.loop = loop
        self._compiler = compiler
        self._asyncio_loop = loop.keep()
        self._channel = channel
        self._pending = pending
        self._overlap = overlap
        self._threads = ThreadPoolExecutor(concurrency, "call") if concurrency > 1 else None
        self._running: dict[str, asyncio.Task[Any] | None] = {}
        self._unreported: set[str] = set()
        self._report_timer: asyncio.TimerHandle | None = None
        self._quiet_timer: asyncio.TimerHandle | None = None

    @property
    def has_threads(self) -> bool:
        return self._threads is not None

    def start_first_thread(self) -> None:
        """Starting a thread takes a few milliseconds, which a spare has and its first call has not."""
        if self._threads is not None:
            contextvars.Context().run(self._threads.submit, lambda: None).result()

    def begin(self, call: Call, task: asyncio.Task[Any] | None = None) -> None:
        """`task` is cancelled if the call is overdue."""
        call.overlaps = True
        self._running[call.activation_id] = task
        if self.has_threads:
            self._unreported.add(call.activation_id)
            self._report_soon()

    def end(self, call: Call, result: Header, body: bytes = b"") -> None:
        if call.activation_id not in self._running:
            return
        del self._running[call.activation_id]
        self._unreported.discard(call.activation_id)
        self._overlap.flush(call)
        self._pending.add(call)
        self._compiler.end_call()
        self._send_result(call.activation_id, result, body)
        if not self._running:
            self._look_for_leftovers_soon()

    def abandon(self, activation_id: str, is_overdue: bool) -> None:
        if activation_id not in self._running:
            self._send_result(activation_id, {"status": "success"}, b"")
        elif is_overdue and (task := self._running[activation_id]):
            task.cancel()

    def run_blocking[Value](self, call: Call, work: Callable[[], Value]) -> asyncio.Future[Value]:
        """`work` may `resolve` on the loop. As in a clone of its own, `sys.exit` in it ends the process."""
        done: asyncio.Future[Value] = self._asyncio_loop.create_future()

        def run() -> None:
            current.set(call)
            try:
                self._asyncio_loop.call_soon_threadsafe(done.set_result, work())
            except SystemExit as exit:
                exit_now(exit.code)
            except BaseException as error:
                self._asyncio_loop.call_soon_threadsafe(done.set_exception, error)

        job = functools.partial(contextvars.copy_context().run, run)
        if self._threads is None:
            self.loop.run_outside(job)
        else:
            # In an empty context, so that the job does not count as work that the call has begun.
            contextvars.Context().run(self._threads.submit, job)
        return done

    def _send_result(self, activation_id: str, result: Header, body: bytes) -> None:
        self._channel.reply({"type": "result", **result, "pending": True, "call": activation_id}, body)

    def _report_soon(self) -> None:
        if self._report_timer is None:
            since = (time.monotonic(), time.process_time())
            self._report_timer = self._call_later(_WAITING_SECONDS, lambda: self._report_waiting(*since))

    def _report_waiting(self, wall_before: float, cpu_before: float) -> None:
        self._report_timer = None
        if time.process_time() - cpu_before < _COMPUTING_SHARE * (time.monotonic() - wall_before):
            while self._unreported:
                self._channel.send({"type": "waiting", "call": self._unreported.pop()})
        if self._unreported:
            self._report_soon()

    def _look_for_leftovers_soon(self) -> None:
        if self._quiet_timer is None:
            self._quiet_timer = self._call_later(
                _QUIET_SECONDS, lambda: self.loop.run_outside(self._look_for_leftovers)
            )

    def _look_for_leftovers(self) -> None:
        self._quiet_timer = None
        if self._running:
            return
        # Looking runs the loop, in which a call may begin. This begins again when that has ended.
        if self._pending.check(until_deadlines=True):
            self._look_for_leftovers_soon()
        elif not self._running:
            self._channel.reply({"type": "idle"})

    def _call_later(self, seconds: float, callback: Callable[[], object]) -> asyncio.TimerHandle:
        return self._asyncio_loop.call_later(seconds, callback, context=contextvars.Context())
