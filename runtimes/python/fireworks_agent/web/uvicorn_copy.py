"""The platform's own uvicorn. It is kept out of `sys.modules`, since a function may bring other versions of it."""

import functools
import importlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any, NamedTuple

_FOLDER = os.path.join(os.path.dirname(__file__), "../../fireworks_server")
_PACKAGES = ("uvicorn", "h11", "wsproto", "click")
# The host closes idle connections. If the server did, it might do so just as a request was sent.
_KEEP_ALIVE_SECONDS = 365 * 24 * 3600


class Uvicorn(NamedTuple):
    config: Any
    state: Any


@functools.cache
def load_uvicorn() -> Uvicorn:
    """The config is loaded, and its `loaded_app` is still to be set."""
    with _own_packages():
        config = importlib.import_module("uvicorn.config").Config(
            _no_app,
            http="h11",
            ws="wsproto",
            interface="asgi3",
            lifespan="off",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            reset_contextvars=True,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            workers=1,
        )
        config.load()
        return Uvicorn(config, importlib.import_module("uvicorn.server").ServerState())


async def _no_app(scope: object, receive: object, send: object) -> None:
    raise RuntimeError("No app is being served.")


@contextmanager
def _own_packages() -> Iterator[None]:
    others = _take_modules()
    sys.path.insert(0, _FOLDER)
    try:
        yield
    finally:
        sys.path.remove(_FOLDER)
        _take_modules()
        sys.modules.update(others)


def _take_modules() -> dict[str, ModuleType]:
    names = [name for name in list(sys.modules) if name.partition(".")[0] in _PACKAGES]
    return {name: sys.modules.pop(name) for name in names}
