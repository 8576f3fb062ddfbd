"""Threads, executor jobs and asyncio tasks that a call started, and that are still working after its reply."""

import asyncio
import functools
import queue
import sys
import threading
import time
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextvars import ContextVar
from types import FrameType
from typing import Any

from .event_loop import EventLoop
from .failures import UserFiles

_THREAD_OWNER = "_fireworks_call"


class _Call:
    def __init__(self, deadline_ms: float) -> None:
        self.deadline_ms = deadline_ms
        self.jobs: set[Future[Any]] = set()
        self.started = 0

    def add_thread(self, thread: threading.Thread) -> None:
        self.started += 1
        setattr(thread, _THREAD_OWNER, self)

    def add_job(self, job: Future[Any]) -> None:
        self.started += 1
        self.jobs.add(job)
        job.add_done_callback(self.jobs.discard)

    def is_working(self) -> bool:
        started = self.started
        if not started:
            return False
        frames = sys._current_frames()
        threads = (thread for thread in threading.enumerate() if getattr(thread, _THREAD_OWNER, None) is self)
        return (
            any(not job.done() for job in self.jobs.copy())
            or any(not is_waiting_for_work(frames.get(thread.ident or 0)) for thread in threads)
            # Something began more work, and ended, while these were being checked.
            or self.started != started
        )


# A task inherits this from whatever creates it. A thread starts with an empty context, so it has an attribute.
_current: ContextVar[_Call | None] = ContextVar("fireworks_call", default=None)


def _current_call() -> _Call | None:
    return _current.get() or getattr(threading.current_thread(), _THREAD_OWNER, None)


class PendingWork:
    def __init__(self, loop: EventLoop) -> None:
        self._loop = loop
        self._calls: list[_Call] = []

    @property
    def is_awaited(self) -> bool:
        """Whether the last `check` found any."""
        return bool(self._calls)

    def watch(self, files: UserFiles) -> None:
        _watch_threads(files)
        _watch_jobs(ThreadPoolExecutor)
        _watch_jobs(ProcessPoolExecutor)

    def begin_call(self, deadline_ms: float) -> None:
        """An earlier call's work still counts, until that call's deadline."""
        if self._calls:
            self._calls = [call for call in self._calls if call.deadline_ms > time.time() * 1000]
        self._calls.append(call := _Call(deadline_ms))
        _current.set(call)

    def check(self) -> bool:
        _current.set(None)
        if not self._has_working_task() and not any(call.is_working() for call in self._calls):
            self._calls.clear()
        return bool(self._calls)

    def forget(self) -> None:
        self._calls.clear()

    def _has_working_task(self) -> bool:
        loop = self._loop.existing()
        if loop is None:
            return False
        self._loop.settle()
        tasks = asyncio.all_tasks(loop)
        owners = (task.get_context().get(_current) for task in tasks if not _awaits_work(task))
        return any(owner is not None and owner in self._calls for owner in owners)


def is_pool_thread(thread: threading.Thread) -> bool:
    """A pool's threads outlive its jobs, so the jobs, or the tasks that await anyio's, are counted in their place."""
    origin = getattr(thread, "_target", None) or type(thread)
    return str(getattr(origin, "__module__", "")).startswith(("concurrent.futures", "anyio."))


def is_waiting_for_work(frame: FrameType | None) -> bool:
    """Whether a thread is blocked on an empty queue."""
    if frame is None or frame.f_code is not threading.Condition.wait.__code__:
        return False
    caller = frame.f_back
    return caller is not None and caller.f_code is queue.Queue.get.__code__ and not caller.f_locals["self"]._qsize()


def _awaits_work(task: asyncio.Task[Any]) -> bool:
    awaited: Any = task.get_coro()
    while (frame := getattr(awaited, "cr_frame", None)) is not None:
        if frame.f_code is asyncio.Queue.get.__code__:
            return bool(frame.f_locals["self"].empty())
        awaited = awaited.cr_await
    return False


def _watch_threads(files: UserFiles) -> None:
    plain_start = threading.Thread.start

    @functools.wraps(plain_start)
    def start(self: threading.Thread) -> None:
        call = _current_call()
        # A library's daemon thread, such as a connection monitor, is meant to run for ever.
        is_housekeeping = self.daemon and files.relative(sys._getframe(1).f_code.co_filename) is None
        if call is not None and not is_housekeeping and not is_pool_thread(self):
            call.add_thread(self)
        plain_start(self)

    threading.Thread.start = start  # type: ignore[method-assign]


def _watch_jobs(executor: Any) -> None:
    plain_submit = executor.submit

    @functools.wraps(plain_submit)
    def submit(self: object, function: Any, /, *arguments: object, **keywords: object) -> Future[Any]:
        call = _current_call()
        if call is not None and executor is ThreadPoolExecutor:
            function = functools.partial(_run_for, call, function)
        job: Future[Any] = plain_submit(self, function, *arguments, **keywords)
        if call is not None:
            call.add_job(job)
        return job

    executor.submit = submit


def _run_for(call: _Call, function: Any, /, *arguments: object, **keywords: object) -> object:
    """What a job starts belongs to the same call."""
    token = _current.set(call)
    try:
        return function(*arguments, **keywords)
    finally:
        _current.reset(token)
