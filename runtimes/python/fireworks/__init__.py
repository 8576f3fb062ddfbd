"""A member's place in a job, and hooks around a snapshot, which take a `def` or an `async def` with no arguments."""

import json
import os
from collections.abc import Callable
from typing import Any

__all__ = ["after_restore", "before_snapshot", "job"]

_hooks: dict[str, list[Callable[[], object]]] = {"before-snapshot": [], "after-restore": []}


def before_snapshot[Hook: Callable[[], object]](hook: Hook) -> Hook:
    """Runs `hook` once, after warm-up and just before the snapshot is taken. Usable as a decorator."""
    return _register("before-snapshot", hook)


def after_restore[Hook: Callable[[], object]](hook: Hook) -> Hook:
    """Runs `hook` in each clone, before its first call and with secrets set. Usable as a decorator."""
    return _register("after-restore", hook)


def job() -> dict[str, Any]:
    """This member's `id`, `rank`, `size` and `peers`, from MMDS."""
    if "FW_JOB" not in os.environ:
        raise RuntimeError("This call is no member of a job. `fw burst` starts one.")
    token = _ask_mmds("PUT", "/latest/api/token", {"X-metadata-token-ttl-seconds": "60"})
    headers = {"X-metadata-token": token, "Accept": "application/json"}
    member: dict[str, Any] = json.loads(_ask_mmds("GET", "/job", headers))
    return member


def _ask_mmds(method: str, path: str, headers: dict[str, str]) -> str:
    from http.client import HTTPConnection  # Most functions never need it.

    connection = HTTPConnection("169.254.77.1", timeout=30)
    try:
        connection.request(method, path, headers=headers)
        reply = connection.getresponse()
        if reply.status != 200:
            raise RuntimeError(f"MMDS answered {reply.status}.")
        return reply.read().decode()
    finally:
        connection.close()


def _register[Hook: Callable[[], object]](phase: str, hook: Hook) -> Hook:
    if not callable(hook):
        raise TypeError(f"{phase.replace('-', '_')}() takes a function, not {type(hook).__name__}")
    _hooks[phase].append(hook)
    return hook
