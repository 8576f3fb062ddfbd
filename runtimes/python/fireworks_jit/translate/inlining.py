"""Compiles a small function into its caller, so that calling it costs nothing.

Such a function has no frame. It and its variables lie on the pictured stack, and its frame is made only if the kernel
exits in the middle of it. So only a function from which nothing escapes is inlined, since no other code can then look.
"""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import replace

from ..functions import Function
from . import fields
from .exits import Reason
from .ir import Operand
from .merges import join
from .state import RETURNED, Scope, Sequel
from .values import NULL, InStack, Keeper, Object, Value
from .writer import Writer

_MAX_DEPTH = 5
_MAX_CALLEES = 4
# In instructions. Past this, a kernel's further calls are ordinary ones, so that compiling it stays quick.
_MAX_KERNEL_SIZE = 1200
# A call and a return take the interpreter about as long as this many instructions.
_GAIN = 10


def has_simple_parameters(function: Function) -> bool:
    code = function.code
    return not code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS) and not code.co_kwonlyargcount


def choose_callees(w: Writer, label: str, can_bind: Callable[[Function], bool]) -> tuple[list[Function], bool]:
    """Gives those to inline among what this instruction was seen to call, and whether it called anything else."""
    keys = w.site.subjects(label)
    callees = w.context.functions.named(keys)
    chosen = []
    for callee in callees if len(callees) <= _MAX_CALLEES and len(w.scopes) <= _MAX_DEPTH else []:
        size = w.context.inlined_size(callee) if can_bind(callee) else None
        # A function's own calls were counted in its size, and it could not make them in any other way.
        if size is not None and (w.is_inlining or w.size + size <= _MAX_KERNEL_SIZE):
            chosen.append(callee)
    w.called.update(callee for callee in callees if callee not in chosen)
    has_unknown = len({callee.profile.key for callee in callees}) < len(keys)
    return chosen, has_unknown or len(chosen) < len(callees)


def dispatch(
    w: Writer,
    function: Operand,
    callees: Sequence[Function],
    inline_one: Callable[[Function], None],
    otherwise: Callable[[], None] | None,
) -> None:
    """Branches on the code of the function. With no `otherwise`, any other code is a surprise."""
    code = w.code.load(function, fields.FUNCTION_CODE)
    finished = []
    for callee in callees:
        is_last = callee is callees[-1] and not otherwise
        other = w.fork(w.code.compare("eq", code, w.keep(callee.code)), likely=is_last or None)
        inline_one(callee)
        if w.is_open:
            finished.append(w.suspend())
        w.resume(other)
    if otherwise and not w.is_inlining:
        otherwise()
    else:
        w.leave(Reason.SURPRISE)
    join(w, finished)


def borrow(w: Writer, index: int) -> Value:
    """A second use of a value that stays on the stack for longer."""
    value = w.stack[index]
    if isinstance(value, Object) and value.keeper is Keeper.OWNED:
        return replace(value, keeper=InStack(index % len(w.stack)))
    return value


def inline(w: Writer, callee: Function, sequel: Sequel = Sequel.KEEP_RESULT, operand_count: int = 0) -> None:
    """On top of the stack are the function and a value for each parameter. Its result takes their place."""
    bytecode = callee.bytecode
    base = len(w.stack) - 1 - callee.code.co_argcount
    w.push(*[NULL] * (len(bytecode.variables) - callee.code.co_argcount))
    w.inlined.add(callee)
    w.note_computing()
    w.state.gain += _GAIN
    scope = Scope(callee, bytecode.instructions[0], {}, base, sequel, operand_count)
    w.scopes.append(scope)
    w.walk(w)
    w.scopes.pop()
    join(w, scope.waiting.get(RETURNED, []))
