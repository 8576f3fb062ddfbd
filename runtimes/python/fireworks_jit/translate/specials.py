"""Inlines the function that an instruction calls by itself: a special method, or the getter of a property.

Each of these is given the general way to do the instruction, for when the function is not one to inline.
"""

import sys
from collections.abc import Callable, Sequence

from ..functions import Function
from ..kinds import Kind
from . import fields
from .boxes import as_object, exact_type
from .inlining import borrow, choose_callees, dispatch, inline
from .ir import POINTER, Effects, Operand
from .operands import kinds_at
from .state import Sequel
from .values import Keeper, Object
from .writer import Writer


def type_at(w: Writer, index: int) -> Operand:
    """The operand's type, without making an object of it if that can be helped."""
    exact = exact_type(w.stack[index])
    return w.keep(exact) if exact else w.code.load(as_object(w, index).pointer, fields.TYPE)


def _call(
    w: Writer,
    find: Callable[[Operand], Operand],
    arguments: Sequence[int],
    sequel: Sequel,
    otherwise: Callable[[], None],
) -> None:
    """`arguments` are the operands' indexes on the stack, in the order of the function's parameters."""
    callees, has_others = choose_callees(w, "special", lambda callee: callee.code.co_argcount == len(arguments))
    if not callees or w.site.labels != {"special"} or kinds_at(w, arguments[0]) is not Kind.OTHER:
        return otherwise()
    function = find(w.new_caches(1))
    w.guard(w.code.compare("ne", function, 0))

    def inline_one(callee: Function) -> None:
        w.push(Object(function, Keeper.HEAP), *[borrow(w, index) for index in arguments])
        inline(w, callee, sequel, len(arguments))

    dispatch(w, function, callees, inline_one, otherwise if has_others else None)


def call_method(w: Writer, name: str, arguments: Sequence[int], sequel: Sequel, otherwise: Callable[[], None]) -> None:
    def find(cache: Operand) -> Operand:
        owner = type_at(w, arguments[0])
        return w.call("fw_find_special", POINTER, cache, owner, w.keep(sys.intern(name)), effects=Effects.READS)

    _call(w, find, arguments, sequel, otherwise)


def call_getter(w: Writer, name: Operand, otherwise: Callable[[], None]) -> None:
    def find(cache: Operand) -> Operand:
        return w.call("fw_find_getter", POINTER, cache, type_at(w, -1), name, effects=Effects.READS)

    _call(w, find, (-1,), Sequel.KEEP_RESULT, otherwise)


def call_operator(w: Writer, otherwise: Callable[[], None]) -> None:
    def find(cache: Operand) -> Operand:
        operator = w.scope.instruction.argument
        return w.call(
            "fw_find_operator", POINTER, cache, type_at(w, -2), type_at(w, -1), operator, effects=Effects.READS
        )

    _call(w, find, (-2, -1), Sequel.CHECK_OPERATOR, otherwise)
