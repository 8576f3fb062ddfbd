"""The one event loop. It runs on the main thread: in async calls and hooks, and while the agent waits for the host."""

import asyncio
import threading
from collections import deque
from collections.abc import Awaitable, Callable
from types import CoroutineType
from typing import Any

_SETTLE_TURNS = 20


class EventLoop:
    def __init__(self) -> None:
        self._loop: asyncio.AbstractEventLoop | None = None
        self._is_kept = False
        self._is_waiting = False
        self._jobs: deque[Callable[[], object]] = deque()

    def keep(self) -> asyncio.AbstractEventLoop:
        """From now on the loop stays the same, and other threads may `resolve` on it."""
        loop = self.get()
        self._is_kept = True
        return loop

    def existing(self) -> asyncio.AbstractEventLoop | None:
        """Adopts a loop that the function set for itself, since its clients and pools are bound to that one."""
        if not self._is_kept and not _is_usable(self._loop):
            # Asking the policy in the public way would create a loop.
            policy = getattr(asyncio.events, "_event_loop_policy", None)
            current = getattr(getattr(policy, "_local", None), "_loop", None)
            self._loop = current if _is_usable(current) else None
        return self._loop

    def get(self) -> asyncio.AbstractEventLoop:
        loop = self.existing()
        if loop is None:
            loop = self._loop = asyncio.new_event_loop()
            asyncio.set_event_loop(loop)
        return loop

    def resolve(self, value: Any) -> Any:
        """Waits for `value` if it is awaitable."""
        if type(value) is dict or not isinstance(value, (CoroutineType, Awaitable)):
            return value
        if self._is_kept and threading.current_thread() is not threading.main_thread():
            return asyncio.run_coroutine_threadsafe(_awaited(value), self.get()).result()
        return self.get().run_until_complete(value)

    def run_outside(self, job: Callable[[], object]) -> None:
        """Has the main thread run `job` while the loop stands still, so that it may block. Call it on that thread."""
        self._jobs.append(job)
        if self._is_waiting:
            self.get().stop()

    def run_jobs(self) -> None:
        while self._jobs:
            self._jobs.popleft()()

    def run_until_readable(self, fd: int, seconds: float | None) -> bool:
        """It also returns when there is a job to run."""
        loop = self.get()
        is_readable = False

        def on_readable() -> None:
            nonlocal is_readable
            is_readable = True
            loop.stop()

        loop.add_reader(fd, on_readable)
        timer = None if seconds is None else loop.call_later(seconds, loop.stop)
        self._is_waiting = True
        try:
            loop.run_forever()
        finally:
            self._is_waiting = False
            loop.remove_reader(fd)
            if timer is not None:
                timer.cancel()
        return is_readable

    def settle(self) -> None:
        """Runs the callbacks that are already due, so that a task with nothing to wait for gets to finish."""
        loop = self.existing()
        for _ in range(_SETTLE_TURNS):
            if loop is None or not getattr(loop, "_ready", None):
                return
            loop.stop()
            loop.run_forever()

    def close(self) -> None:
        if self._loop is not None:
            self._loop.close()
        # As in a new interpreter, `asyncio.get_event_loop()` then makes a loop.
        asyncio.set_event_loop_policy(None)


async def _awaited(value: Awaitable[Any]) -> Any:
    return await value


def _is_usable(loop: asyncio.AbstractEventLoop | None) -> bool:
    return loop is not None and not loop.is_closed() and not loop.is_running()
