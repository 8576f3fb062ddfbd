"""Warns of what the function has running or open when its snapshot is taken."""

import os
import sys
import threading
from pathlib import Path

from .pending_work import is_pool_thread, is_waiting_for_work

_MAX_LISTED = 5


def child_process_names() -> list[str]:
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return []
    names = []
    for path in Path("/proc").glob("[0-9]*/stat"):
        try:
            start, _, rest = path.read_text(errors="replace").rpartition(") ")
            state, parent, *_ = rest.split()
        except (OSError, ValueError):
            continue
        if int(parent) == os.getpid() and state != "Z":
            names.append(start.partition("(")[2])
    return names


def leftover_warnings(peers: list[str], children: list[str]) -> list[str]:
    frames = sys._current_frames()
    threads = [
        thread.name
        for thread in threading.enumerate()
        if thread is not threading.main_thread()
        and not is_pool_thread(thread)
        and not is_waiting_for_work(frames.get(thread.ident or 0))
    ]
    warnings = []
    if peers:
        warnings.append(
            f"Connections were open at the snapshot ({_listed(peers)}), and are closed in every clone. "
            "Open them in an after_restore hook."
        )
    if threads:
        warnings.append(
            f"Threads were running at the snapshot ({_listed(threads)}). Each clone carries on with its own copy."
        )
    if children:
        warnings.append(
            f"Child processes were running at the snapshot ({_listed(children)}). Each clone carries on with its own "
            "copy, whose random state and connections are not renewed; start them in an after_restore hook."
        )
    return warnings


def _listed(names: list[str]) -> str:
    distinct = [name[:100] for name in dict.fromkeys(names)]
    more = len(distinct) - _MAX_LISTED
    return ", ".join(distinct[:_MAX_LISTED]) + (f" and {more} more" if more > 0 else "")
