"""The agent's log streams, and its exit."""

import io
import os
import sys
from typing import NoReturn

from .current_call import overlapping_call


def set_up_logs() -> None:
    """Lines leave as they are printed, so that they carry their own time and outlive a crash."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)


def flush_logs() -> None:
    for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
        try:
            stream.flush()  # type: ignore[union-attr]
        except Exception:
            continue  # The function has closed or replaced the stream.


def log(text: str) -> None:
    """Writes to the real stderr, whatever the function has done to `sys.stderr`."""
    if overlapping_call() is not None and sys.__stderr__ is not None:
        sys.__stderr__.write(text)  # It has been changed to mark the text as this call's.
        return
    flush_logs()
    data = text.encode(errors="backslashreplace")
    try:
        while data:
            data = data[os.write(2, data) :]
    except OSError:
        return


def exit_now(code: object) -> NoReturn:
    """Ends the process as `sys.exit(code)` does, without waiting for the function's threads."""
    if code is not None and not isinstance(code, int):
        log(f"{code}\n")
        code = 1
    flush_logs()
    os._exit((code or 0) & 0xFF)
