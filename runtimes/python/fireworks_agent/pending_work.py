"""Threads, executor jobs and asyncio tasks that a call started, and that are still working after its reply."""

import asyncio
import functools
import queue
import sys
import threading
import time
from collections import deque
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from types import FrameType
from typing import Any

from .current_call import THREAD_OWNER, Call, current, current_call
from .event_loop import EventLoop
from .failures import UserFiles

_MOST_CALLS = 4096


class PendingWork:
    def __init__(self, loop: EventLoop) -> None:
        self._loop = loop
        # Oldest first. Under steady traffic there may never be a quiet moment in which to forget them.
        self._calls: deque[Call] = deque()

    @property
    def is_awaited(self) -> bool:
        """Whether the last `check` found any."""
        return bool(self._calls)

    def watch(self, files: UserFiles) -> None:
        _watch_threads(files)
        _watch_jobs(ThreadPoolExecutor)
        _watch_jobs(ProcessPoolExecutor)

    def add(self, call: Call) -> None:
        """The work of earlier calls still counts, until their deadlines. It now overlaps with this call's."""
        if self._calls:
            self._calls[-1].overlaps = True
        self._calls.append(call)
        self._forget_overdue(keep=1)

    def check(self, until_deadlines: bool = False) -> bool:
        """Tells whether any is still running."""
        if until_deadlines:
            self._forget_overdue(keep=0)
        if not self._has_working_task() and not any(_is_working(call) for call in self._calls):
            self.forget()
        return bool(self._calls)

    def forget(self) -> None:
        while self._calls:
            self._forget_oldest()

    def _forget_overdue(self, keep: int) -> None:
        now_ms = time.time() * 1000
        while len(self._calls) > keep and (self._calls[0].deadline_ms <= now_ms or len(self._calls) > _MOST_CALLS):
            self._forget_oldest()

    def _forget_oldest(self) -> None:
        call = self._calls.popleft()
        call.is_watched = False
        call.overlaps = False

    def _has_working_task(self) -> bool:
        loop = self._loop.existing()
        if loop is None:
            return False
        self._loop.settle()
        tasks = asyncio.all_tasks(loop)
        owners = (task.get_context().get(current) for task in tasks if not _awaits_work(task))
        return any(owner is not None and owner.is_watched for owner in owners)


def _is_working(call: Call) -> bool:
    started = call.started
    if not started:
        return False
    frames = sys._current_frames()
    threads = (thread for thread in threading.enumerate() if getattr(thread, THREAD_OWNER, None) is call)
    return (
        any(not job.done() for job in call.jobs.copy())
        or any(not is_waiting_for_work(frames.get(thread.ident or 0)) for thread in threads)
        # Something began more work, and ended, while these were being checked.
        or call.started != started
    )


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
        call = current_call()
        # A library's daemon thread, such as a connection monitor, is meant to run for ever.
        is_housekeeping = self.daemon and files.relative(sys._getframe(1).f_code.co_filename) is None
        if call is not None and not is_housekeeping and not is_pool_thread(self):
            call.started += 1
            setattr(self, THREAD_OWNER, call)
        plain_start(self)

    threading.Thread.start = start  # type: ignore[method-assign]


def _watch_jobs(executor: Any) -> None:
    plain_submit = executor.submit

    @functools.wraps(plain_submit)
    def submit(self: object, function: Any, /, *arguments: object, **keywords: object) -> Future[Any]:
        call = current_call()
        if call is not None and executor is ThreadPoolExecutor:
            function = functools.partial(_run_for, call, function)
        job: Future[Any] = plain_submit(self, function, *arguments, **keywords)
        if call is not None:
            call.started += 1
            call.jobs.add(job)
            job.add_done_callback(call.jobs.discard)
        return job

    executor.submit = submit


def _run_for(call: Call, function: Any, /, *arguments: object, **keywords: object) -> object:
    """What a job starts belongs to the same call."""
    token = current.set(call)
    try:
        return function(*arguments, **keywords)
    finally:
        current.reset(token)
