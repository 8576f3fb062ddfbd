"""Has CPython carry out an instruction, through one of the functions of native/operations.c.

That is *quiet* if the operands' types show that only C runs, apart from finalisers and the methods that a container
calls on its items. Otherwise it is an *escape*: any code may run, and may read or assign the frame's variables. So the
frame must hold them all first, and nothing is known of them afterwards.
"""

from dataclasses import replace

from . import fields
from .boxes import flush_all, own, own_where, stop_borrowing, store_in_scratch
from .exits import Reason
from .ir import NULL_POINTER, POINTER, Operand, address_of
from .operands import expect_plain
from .state import Variable
from .values import InVariable, Keeper, Object, Truth, Value
from .writer import THREAD, Unreached, Writer

# In interpreted instructions. CPython's own work takes as long as ever, and the kernel saves only the dispatch.
_COST = 1


def _is_borrowed_from_variable(value: Value) -> bool:
    return isinstance(value, Object) and isinstance(value.keeper, InVariable)


def prepare_escape(w: Writer) -> None:
    if w.is_inlining:
        # An inlined function has no frame to show. It was chosen because no sample escaped from it.
        raise Unreached
    w.escapes = True
    own_where(w, _is_borrowed_from_variable)
    flush_all(w)
    w.variables[:] = [Variable(slot_is_leaf=variable.slot_is_leaf) for variable in w.variables]


def call_out(
    w: Writer,
    name: str,
    count: int,
    subject: Operand = NULL_POINTER,
    *,
    is_quiet: bool,
    exact: type | None = None,
    room: int = 0,
) -> Object:
    """The function takes over the topmost `count` values. Gives its result, which is not yet on the stack."""
    if not is_quiet and w.is_inlining:
        raise Unreached
    for index in range(-count, 0):
        own(w, index)
    stop_borrowing(w)
    if not is_quiet:
        prepare_escape(w)
    operands = [value.pointer for value in w.pop(count) if isinstance(value, Object)]
    return Object(run_operation(w, name, operands, subject, room), Keeper.OWNED, exact)


def run_operation(w: Writer, name: str, operands: list[Operand], subject: Operand, room: int = 0) -> Operand:
    w.set_position()
    w.state.gain -= _COST
    result = w.call(name, POINTER, store_in_scratch(w, operands, room), len(operands), subject, THREAD)
    w.guard(w.code.compare("ne", result, 0), Reason.ERROR)
    return result


def operate(w: Writer, name: str, count: int, subject: Operand = NULL_POINTER) -> Object:
    """As `call_out`, for an operation that is quiet if all its operands have built-in types."""
    return call_out(w, name, count, subject, is_quiet=expect_plain(w, count))


def left_in_scratch(w: Writer, index: int) -> Object:
    """A further result, which an operation has left in the place of an operand."""
    place = w.code.nth_word(w.scratch(0), index)
    return Object(w.code.load(place, fields.WORK_POINTER), Keeper.OWNED)


def maybe_left_in_scratch(w: Writer) -> Object:
    return replace(left_in_scratch(w, 0), may_be_null=True)


def as_truth(w: Writer, boolean: Object) -> Truth:
    return Truth(w.code.compare("eq", boolean.pointer, address_of(True)))
