"""Hooks that run around a function's snapshot. Each takes a `def` or an `async def` with no arguments."""

from collections.abc import Callable

__all__ = ["after_restore", "before_snapshot"]

_hooks: dict[str, list[Callable[[], object]]] = {"before-snapshot": [], "after-restore": []}


def before_snapshot[Hook: Callable[[], object]](hook: Hook) -> Hook:
    """Runs `hook` once, after warm-up and just before the snapshot is taken. Usable as a decorator."""
    return _register("before-snapshot", hook)


def after_restore[Hook: Callable[[], object]](hook: Hook) -> Hook:
    """Runs `hook` in each clone, before its first call and with secrets set. Usable as a decorator."""
    return _register("after-restore", hook)


def _register[Hook: Callable[[], object]](phase: str, hook: Hook) -> Hook:
    if not callable(hook):
        raise TypeError(f"{phase.replace('-', '_')}() takes a function, not {type(hook).__name__}")
    _hooks[phase].append(hook)
    return hook
