"""Tells the user what went wrong in terms of their own files."""

import os
import traceback
from typing import Literal

from .obstacle import Obstacle
from .process import log

type FailureCode = Literal["BAD_SOURCE", "NO_ENTRY", "LOAD_FAILED", "HOOK_FAILED", "SECRET_READ_AT_LOAD"]

MAX_MESSAGE_CHARS = 8000
_MOST_FRAMES = 100
_MAX_FRAME_CHARS = 1024
_PLATFORM_FOLDERS = ("/fireworks_agent/", "/fireworks_jit/", "/fireworks/__init__.py", "<frozen importlib")
_PLUMBING_FOLDERS = tuple(
    os.path.join(os.path.dirname(os.__file__), name) for name in ("asyncio/", "importlib/", "contextlib.py")
)
_DEPENDENCY_FOLDERS = (".fw/", ".opt/", "virtualenv/")


class Failure(Exception):
    """Becomes a `failed` reply."""

    def __init__(self, code: FailureCode, message: str, obstacle: Obstacle | None = None) -> None:
        """`obstacle` is a missing secret that may explain it."""
        super().__init__(message[:MAX_MESSAGE_CHARS])
        self.code = code
        self.obstacle = obstacle


def message_of(error: BaseException) -> str:
    try:
        return str(error)[:MAX_MESSAGE_CHARS] or type(error).__name__
    except Exception:
        return type(error).__name__


def describe(error: BaseException) -> str:
    name = type(error).__name__
    message = error.msg if isinstance(error, SyntaxError) and error.msg else message_of(error)
    return name if message == name else f"{name}: {message}"


def log_traceback(error: BaseException) -> None:
    try:
        report = traceback.TracebackException.from_exception(error)
        _drop_platform_frames(report)
        log("".join(report.format()))
    except Exception:  # Formatting imports modules, which a file of the function's may have replaced.
        log(f"{describe(error)}\n")


def lambda_details(error: BaseException) -> dict[str, object]:
    """What Lambda's Invoke API tells of an error, beyond its message."""
    all_frames = traceback.extract_tb(error.__traceback__)
    frames = [frame for frame in all_frames if not _is_in(frame.filename, _PLATFORM_FOLDERS)]
    lines = traceback.format_list(frames[-_MOST_FRAMES:])
    return {"type": type(error).__name__[:_MAX_FRAME_CHARS], "stack": [line[:_MAX_FRAME_CHARS] for line in lines]}


def _drop_platform_frames(report: traceback.TracebackException) -> None:
    frames = [frame for frame in report.stack if not _is_in(frame.filename, _PLATFORM_FOLDERS)]
    while frames and _is_in(frames[0].filename, _PLUMBING_FOLDERS):
        del frames[0]
    report.stack[:] = frames
    for related in (report.__cause__, report.__context__, *(report.exceptions or ())):
        if related is not None:
            _drop_platform_frames(related)


def _is_in(path: str, folders: tuple[str, ...]) -> bool:
    return any(folder in path for folder in folders)


class UserFiles:
    """The function's own sources, as opposed to its dependencies and the standard library."""

    def __init__(self, root: str) -> None:
        self.root = root
        self._prefix = os.path.join(root, "")

    def relative(self, path: str | None) -> str | None:
        if path is None or not path.startswith(self._prefix):
            return None
        name = path.removeprefix(self._prefix)
        return None if name.startswith(_DEPENDENCY_FOLDERS) else name

    def is_syntax_error(self, error: BaseException) -> bool:
        return isinstance(error, SyntaxError) and self.relative(error.filename) is not None

    def place_of(self, error: BaseException) -> str:
        """`file:line: ` of the user's innermost line, or nothing."""
        places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        if isinstance(error, SyntaxError) and error.filename:
            places.append((error.filename, error.lineno or 1))
        return self._innermost(places[::-1])

    def current_place(self) -> str:
        return self._innermost([(frame.f_code.co_filename, line) for frame, line in traceback.walk_stack(None)])

    def _innermost(self, places: list[tuple[str, int]]) -> str:
        return next((f"{name}:{line}: " for path, line in places if (name := self.relative(path))), "")
