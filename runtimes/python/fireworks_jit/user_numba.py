"""The user's own `@njit` functions: warm-up compiles them, and their signatures travel as profiles."""

import base64
import pickle
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from .loader import OwnModule


def dispatchers(module: OwnModule) -> Iterator[tuple[str, Any]]:
    """The module's top-level functions that Numba compiles."""
    dispatcher = getattr(sys.modules.get("numba.core.dispatcher"), "Dispatcher", None)
    if not dispatcher:
        return
    for name, value in list(module.globals.items()):
        if dispatcher in type(value).__mro__ and value.py_func.__code__.co_filename == module.path:
            yield name, value


def watch(modules: Iterable[OwnModule], on_signature: Callable[[OwnModule, str, str], None]) -> None:
    """Tells `on_signature` the argument types each time that Numba starts to compile a function of the user's."""
    from numba.core import event

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, started: Any) -> None:
            compiling = started.data["dispatcher"]
            for module in list(modules):
                for name, known in dispatchers(module):
                    if known is compiling and (text := _encode(started.data["args"])):
                        on_signature(module, name, text)

        def on_end(self, _ended: Any) -> None:
            """Numba requires this method."""

    event.register("numba:compile", Listener())


def _encode(signature: object) -> str:
    try:
        return base64.b64encode(pickle.dumps(signature)).decode()
    except (pickle.PicklingError, TypeError, AttributeError):
        # A signature that cannot be sent only means that Numba compiles it when it is next needed.
        return ""


def compile_signature(modules: Iterable[OwnModule], profile: dict[str, str]) -> None:
    """The profile comes from a sample of this same function, so unpickling it gives the user nothing new."""
    for module in modules:
        if module.path == profile["path"] and (dispatcher := dict(dispatchers(module)).get(profile["dispatcher"])):
            dispatcher.compile(tuple(pickle.loads(base64.b64decode(profile["signature"]))))


def prepare() -> None:
    """Pays for Numba's import and its first compile, which a base snapshot does once for all who use it."""
    import numba

    numba.njit(lambda count: sum(range(count)))(1)
