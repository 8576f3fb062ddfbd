"""Declares functions to Numba with one fixed signature each, so that no call can trigger another compilation."""

import ctypes
import inspect
from collections.abc import Callable, Sequence
from typing import Any, cast

import numba
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.imputils import lower_builtin
from numba.core.typing import templates

WORD = ir.IntType(64)
_NUMBA_TYPES = {int: types.int64, float: types.float64, bool: types.boolean, None: types.none}

# All that generated code may call, by name.
LIBRARY: dict[str, Any] = {}
ROUTINES: list["Routine"] = []


class Bail(Exception):
    """Abandons a kernel. Its effects are undone and the interpreter runs the user's code from the start."""


def _declare(key: Callable[..., Any], result: Any, parameters: Sequence[Any], lower: Callable[..., Any]) -> Any:
    signature = _NUMBA_TYPES[result](*(_NUMBA_TYPES[parameter] for parameter in parameters))
    template = type("Declared", (templates.ConcreteTemplate,), {"key": staticmethod(key), "cases": [signature]})
    templates.infer_global(key, types.Function(template))
    lower_builtin(key, *signature.args)(lower)
    return signature


def primitive[Result](
    result: type[Result] | None, parameters: Sequence[type], emit: Callable[..., Any]
) -> Callable[..., Result]:
    """An operation that `emit(builder, *arguments)` writes in LLVM instructions."""

    def key(*_: object) -> Result:
        raise TypeError("only compiled code can call a primitive")

    def lower(context: Any, builder: Any, _signature: Any, arguments: Sequence[Any]) -> Any:
        value = emit(builder, *arguments)
        return value if result else context.get_dummy_value()

    _declare(key, result, parameters, lower)
    return key


def call_address(builder: Any, address: Any, result: Any, arguments: Sequence[Any]) -> Any:
    function_type = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(builder.inttoptr(address, function_type.as_pointer()), arguments)


def call_routine(builder: Any, address: Any, result: Any, arguments: Sequence[Any]) -> tuple[Any, Any]:
    """Calls compiled code by Numba's convention. Gives its status, which is zero unless it bailed, and its result."""
    returned = cgutils.alloca_once(builder, result)
    exception = cgutils.alloca_once(builder, WORD)
    status = call_address(builder, address, ir.IntType(32), [returned, exception, *arguments])
    return status, builder.load(returned)


class Routine:
    """A Python function with int, float and bool annotations, compiled when it is first needed.

    A linked routine is copied into its callers, where LLVM can inline it. Any other is called by its address, which
    keeps it out of the callers' compile time.
    """

    def __init__(self, function: Callable[..., Any], *, linked: bool, always_inline: bool = False) -> None:
        self.function = function
        self._linked = linked
        self._always_inline = always_inline
        self._compiled: Any = None
        self._started = False
        self._address = ctypes.c_int64()
        annotations = inspect.get_annotations(function)
        result = annotations.pop("return")
        self._signature = _declare(function, result, list(annotations.values()), self._lower)

    def compile(self) -> int:
        if not self._started:
            self._started = True
            try:
                dispatcher = numba.njit(
                    self._signature,
                    error_model="numpy",
                    forceinline=self._always_inline,
                    no_cpython_wrapper=True,
                    no_cfunc_wrapper=True,
                    _nrt=False,
                )(self.function)
            except BaseException:
                self._started = False
                raise
            (self._compiled,) = dispatcher.overloads.values()
            self._address.value = self._compiled.library.get_pointer_to_function(self._compiled.fndesc.llvm_func_name)
        return self._address.value

    def _lower(self, context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
        address = WORD(self.compile())
        if self._compiled is None:
            # A recursive call: the address is known only when this compilation ends.
            address = builder.load(builder.inttoptr(WORD(ctypes.addressof(self._address)), WORD.as_pointer()))
        elif self._linked:
            context.add_linking_libs([self._compiled.library])
            return context.call_internal(builder, self._compiled.fndesc, signature, arguments)
        status, value = call_routine(builder, address, context.get_value_type(signature.return_type), arguments)
        with cgutils.if_unlikely(builder, cgutils.is_not_null(builder, status)):
            builder.ret(status)
        return value


def _publish[Function: Callable[..., Any]](function: Function, routine: Routine) -> Function:
    ROUTINES.append(routine)
    LIBRARY[function.__name__] = function
    return function


def inline[Function: Callable[..., Any]](function: Function) -> Function:
    """Declares a routine that is copied into each of its callers."""
    return _publish(function, Routine(function, linked=True, always_inline=True))


def shared[Function: Callable[..., Any]](function: Function) -> Function:
    """Declares a routine that is compiled once, and that all kernels call by its address.

    It may neither take nor return a bool, whose size differs between a register and Numba's calling convention.
    """
    return _publish(function, Routine(function, linked=False))


def symbol_address(name: str) -> int:
    return cast(int, ctypes.cast(ctypes.pythonapi[name], ctypes.c_void_p).value)
