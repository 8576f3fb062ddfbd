"""Tells the user what was compiled, why the rest was not, and what live calls have shown."""

import sys
from collections.abc import Collection, Iterable
from types import CodeType
from typing import TypedDict

from .bytecode import written_name
from .functions import Function
from .kernels import Kernels
from .kinds import NOTHING, Kind, describe
from .loader import OwnModule
from .user_numba import dispatchers

_NOT_REACHED = "No call has reached it. Live calls will, or a --warmup sample."
_NOT_WORTH_IT = "It has no loop that computes, and is not called over and over."


class Skipped(TypedDict):
    name: str
    reason: str


class Learnt(TypedDict):
    name: str
    # As `variable: type`.
    types: list[str]


class Report(TypedDict):
    compiled: list[str]
    skipped: list[Skipped]
    learnt: list[Learnt]


class _Names:
    """A function of the entry file goes by its own name, and any other by its module's too."""

    def __init__(self, modules: Iterable[OwnModule], entry: str) -> None:
        self._prefixes = {module.path: "" if module.path == entry else f"{module.name}." for module in modules}

    def of(self, code: CodeType) -> str:
        path = code.co_filename
        if path not in self._prefixes:
            # A lazy module would load itself if it were asked for an attribute.
            loaded = list(sys.modules.items())
            names = (name for name, module in loaded if _namespace_of(module).get("__file__") == path)
            self._prefixes[path] = f"{next(names, path)}."
        return self._prefixes[path] + written_name(code)


def _namespace_of(module: object) -> dict[str, object]:
    try:
        namespace: dict[str, object] = object.__getattribute__(module, "__dict__")
    except AttributeError:
        return {}
    return namespace


def _variable_types(function: Function) -> list[str]:
    """What each variable was seen to hold when it was read."""
    bytecode = function.bytecode
    kinds: dict[int, Kind] = {}
    for instruction in function.reached:
        for position, slot in enumerate(reversed(instruction.reads)):
            kinds[slot] = kinds.get(slot, NOTHING) | function.site(bytecode.at[instruction.next]).operands[position]
    named = ((bytecode.variables[slot], describe(kinds[slot])) for slot in sorted(kinds))
    return [f"{name}: {types}" for name, types in named if types and name.isidentifier()]


def write_report(modules: Collection[OwnModule], entry: str, kernels: Kernels, learnt_keys: Collection[str]) -> Report:
    names = _Names(modules, entry)
    reasons = {names.of(code): _NOT_REACHED for module in modules for code in module.functions}
    reasons.update((names.of(function.code), _NOT_WORTH_IT) for function in kernels.observed if function.is_own)
    reasons.update(
        (names.of(function.code), reason) for function, reason in kernels.refusals.items() if function.is_own
    )
    compiled = sorted(kernels.compiled, key=lambda function: function.profile.key)
    reasons.update((names.of(function.code), "") for function in compiled)
    for module in modules:
        for _, dispatcher in dispatchers(module):
            reasons[names.of(dispatcher.py_func.__code__)] = "" if dispatcher.signatures else _NOT_REACHED
    learnt: dict[str, list[str]] = {}
    for function in compiled:
        if function.profile.key in learnt_keys:
            learnt.setdefault(names.of(function.code), []).extend(_variable_types(function))
    return {
        "compiled": [name for name, reason in reasons.items() if not reason],
        "skipped": [{"name": name, "reason": reason} for name, reason in reasons.items() if reason],
        "learnt": [{"name": name, "types": list(dict.fromkeys(types))} for name, types in learnt.items()],
    }
