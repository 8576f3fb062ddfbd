"""Turns a translated kernel into a built-in function."""

import ctypes
from collections.abc import Callable
from functools import cache
from typing import Any

import numba

from ..layout import PLAN_BAILS, PLAN_PAUSE
from ..translate.program import Kernel
from . import dicts, entry  # noqa: F401 (importing a module adds its routines to the library)
from .routine import LIBRARY, ROUTINES, Bail, Routine

# CPython's METH_VARARGS.
_TAKES_A_TUPLE = 1


class _MethodDefinition(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("function", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


@cache
def _entry_method() -> tuple[_MethodDefinition, Any]:
    compiled = numba.cfunc("int64(int64, int64)")(entry.enter)
    return _MethodDefinition(b"kernel", compiled.address, _TAKES_A_TUPLE, None), compiled


def compile_library() -> None:
    for routine in ROUTINES:
        routine.compile()
    _entry_method()


def forget_bails(built: Any) -> None:
    """Ends the pause that a kernel takes after a run of bails."""
    plan = built.__self__[1]
    plan[PLAN_BAILS // 8] = 0
    plan[PLAN_PAUSE // 8] = 0


def build(kernel: Kernel) -> Callable[..., Any]:
    kernel_globals = {**LIBRARY, "Bail": Bail, "__name__": __name__}
    exec(compile(kernel.source, "<kernel>", "exec"), kernel_globals)
    routines = [Routine(kernel_globals[name], linked=True) for name in kernel.functions]
    # The plan's fields, in the order of layout.py.
    words = [routines[0].compile(), kernel.slot_bytes, 0, 0, len(kernel.bindings)]
    words += [word for binding in kernel.bindings for word in binding]
    plan = (ctypes.c_int64 * len(words))(*words)
    make = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p)
    # This becomes the function's `__self__`, and keeps alive all that the machine code refers to by address.
    owner = (ctypes.addressof(plan), plan, routines, kernel.constants)
    function: Callable[..., Any] = make(("PyCFunction_NewEx", ctypes.pythonapi))(
        ctypes.addressof(_entry_method()[0]), owner, None
    )
    return function
