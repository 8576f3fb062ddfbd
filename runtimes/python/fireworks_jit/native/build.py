"""Turns a translated kernel into a built-in function."""

import ctypes
from collections.abc import Callable
from functools import cache
from typing import Any

import numba

from ..layout import PLAN_BAILS, PLAN_PAUSE
from ..translate.program import Interrupted, Kernel
from . import dicts, entry, interrupts, stack  # noqa: F401 (importing a module adds its routines to the library)
from .routine import LIBRARY, ROUTINES, Bail, Routine

# CPython's METH_VARARGS.
_TAKES_A_TUPLE = 1
# CPython's Py_mp_subscript.
_SUBSCRIPT_SLOT = 5


class _MethodDefinition(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("function", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


class _TypeSlot(ctypes.Structure):
    _fields_ = (("slot", ctypes.c_int), ("function", ctypes.c_void_p))


class _TypeSpecification(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("size", ctypes.c_int),
        ("item_size", ctypes.c_int),
        ("flags", ctypes.c_uint),
        ("slots", ctypes.POINTER(_TypeSlot)),
    )


@cache
def _c_address(function: Callable[[int, int], int]) -> tuple[int, Any]:
    """The address of the function as C code. The cache keeps the second item, and so that code, alive."""
    compiled = numba.cfunc("int64(int64, int64)")(function)
    return compiled.address, compiled


@cache
def _subscripted_by(function: Callable[[int, int], int], base: type) -> type:
    """A subclass whose `__getitem__` is the function. It is all C, so no handler or thread gets a turn on the way."""
    # A slot of zeros ends the list.
    slots = (_TypeSlot * 2)(_TypeSlot(_SUBSCRIPT_SLOT, _c_address(function)[0]))
    specification = _TypeSpecification(b"fireworks_jit.Native", 0, 0, 0, slots)
    make = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.py_object)
    made: type = make(("PyType_FromSpecWithBases", ctypes.pythonapi))(ctypes.addressof(specification), base)
    return made


@cache
def _entry_method() -> _MethodDefinition:
    return _MethodDefinition(b"kernel", _c_address(entry.enter)[0], _TAKES_A_TUPLE, None)


def compile_library() -> None:
    for routine in ROUTINES:
        routine.compile()
    _entry_method()
    _subscripted_by(interrupts.interrupted_item, Interrupted)


def _learn_stack_floor() -> None:
    """The main thread's takes a read of /proc, which is better done now than in the first request of each clone."""
    # By Numba's convention, a routine takes the addresses of its result and of its exception.
    call = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)
    routine = next(routine for routine in ROUTINES if routine.function is stack.stack_floor)
    call(routine.compile())(ctypes.byref(ctypes.c_int64()), ctypes.byref(ctypes.c_int64()))


def forget_bails(built: Any) -> None:
    """Ends the pause that a kernel takes after a run of bails."""
    _, plan, *_ = built.__self__
    plan[PLAN_BAILS // 8] = 0
    plan[PLAN_PAUSE // 8] = 0


def build(kernel: Kernel) -> Callable[..., Any]:
    """`built(*inputs)` runs the kernel, and so does `built.__self__[inputs]`, which is what annotated code uses."""
    kernel_globals = {**LIBRARY, "Bail": Bail, "__name__": __name__}
    exec(compile(kernel.source, "<kernel>", "exec"), kernel_globals)
    routines = [Routine(kernel_globals[name], linked=True) for name in kernel.functions]
    interrupted = _subscripted_by(interrupts.interrupted_item, Interrupted)
    if kernel.recurses:
        _learn_stack_floor()
    # The plan's fields, in the order of layout.py.
    words = [
        routines[0].compile(),
        kernel.slot_bytes,
        0,
        0,
        kernel.shares_state,
        kernel.recurses,
        kernel.output_count,
        id(interrupted),
        len(kernel.bindings),
    ]
    words += [word for binding in kernel.bindings for word in binding]
    plan = (ctypes.c_int64 * len(words))(*words)
    make = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p)
    # This becomes the function's `__self__`, and keeps alive all that the machine code refers to by address.
    owner = _subscripted_by(entry.enter, tuple)((ctypes.addressof(plan), plan, routines, kernel.constants))
    function: Callable[..., Any] = make(("PyCFunction_NewEx", ctypes.pythonapi))(
        ctypes.addressof(_entry_method()), owner, None
    )
    return function
