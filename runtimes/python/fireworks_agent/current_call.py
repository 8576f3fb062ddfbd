"""Which call the code that is running belongs to."""

import threading
from concurrent.futures import Future
from contextvars import ContextVar
from typing import Any

THREAD_OWNER = "_fireworks_call"


class Call:
    def __init__(self, activation_id: str, variables: dict[str, str], deadline_ms: float, prefix: str = "") -> None:
        self.activation_id = activation_id
        self.variables = variables
        self.deadline_ms = deadline_ms
        # For a web app's request, what stands before the app's own paths.
        self.prefix = prefix
        # Whether it, or work that it has left, may be running beside another call.
        self.overlaps = False
        # Whether the work that it has left is still looked for.
        self.is_watched = True
        self.jobs: set[Future[Any]] = set()
        # How many threads and jobs it has begun.
        self.started = 0
        # By stream, the start of a line that it is printing.
        self.unfinished_lines: dict[str, str] = {}


# A task inherits this from whatever creates it. A thread starts with an empty context, so it has an attribute.
current: ContextVar[Call | None] = ContextVar("fireworks_call", default=None)


def current_call() -> Call | None:
    return current.get() or getattr(threading.current_thread(), THREAD_OWNER, None)


def overlapping_call() -> Call | None:
    call = current_call()
    return call if call is not None and call.overlaps else None
