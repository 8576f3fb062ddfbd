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
                if definition := module.definitions.get(id(getattr(compiling.py_func, "__code__", None))):
                    # Numba reads the bytecode, and could make nothing of the annotations.
                    compiling.py_func.__code__ = definition.plain_code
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


def compile_signature(module: OwnModule, name: str, text: str) -> None:
    """The text comes from a run of this same function, so unpickling it gives the user nothing new."""
    if dispatcher := dict(dispatchers(module)).get(name):
        dispatcher.compile(tuple(pickle.loads(base64.b64decode(text))))
