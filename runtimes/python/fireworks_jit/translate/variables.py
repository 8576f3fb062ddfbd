"""Local variables, and the instructions that only move values about the stack."""

from dataclasses import replace

from ..bytecode import Instruction
from . import fields
from .boxes import exact_type, flush, own, own_where, release, stop_borrowing, variable_as_object
from .exits import write_cell
from .inlining import borrow
from .operands import guard_not_nan
from .references import drop_reference, new_reference
from .state import UNSET, Place, Variable
from .values import NULL, Deferred, InStack, InVariable, Keeper, Number, Object, Value
from .writer import FRAME, Handler, Unreached, Writer


def load(w: Writer, slot: int) -> Value:
    if w.is_inlining:
        value = borrow(w, w.scope.index_of(slot))
        # The compiler has proved the variable bound, though paths on which it is not may have been joined before.
        return replace(value, may_be_null=False) if isinstance(value, Object) and value.may_be_null else value
    number = w.variables[slot].number
    return replace(number, variable=slot) if number else variable_as_object(w, slot)


def _refers_to(value: Value, slot: int) -> bool:
    if isinstance(value, Number):
        return value.variable == slot
    return isinstance(value, Object) and value.keeper == InVariable(slot)


def _detach(w: Writer, slot: int) -> None:
    """The variable is about to change, so nothing on the stack may go on relying on it."""
    for index, value in enumerate(w.stack):
        if isinstance(value, Number) and value.variable == slot:
            _replace_everywhere(w, value, replace(value, variable=None))
        elif isinstance(value, Deferred) and any(_refers_to(part, slot) for part in value.parts):
            own(w, index)
    own_where(w, lambda value: _refers_to(value, slot))


def _replace_everywhere(w: Writer, old: Value, new: Value) -> None:
    w.stack[:] = [new if value is old else value for value in w.stack]


def detach_borrowers(w: Writer, index: int) -> None:
    own_where(w, lambda value: isinstance(value, Object) and value.keeper == InStack(index))


def _write_slot(w: Writer, slot: int, new: Object, known: Variable) -> None:
    before = w.variables[slot]
    old = Object(w.code.load(FRAME, fields.frame_slot(slot)), Keeper.OWNED, may_be_null=True)
    w.code.store(FRAME, fields.frame_slot(slot), new.pointer)
    w.variables[slot] = known
    if before.is_unset:
        return
    if not before.slot_is_leaf:
        stop_borrowing(w)
    is_certain = before.place is Place.FRAME and before.exact is not None
    drop_reference(w, replace(old, exact=before.exact, may_be_null=False) if is_certain else old)


def _store_number(w: Writer, slot: int, number: Number) -> None:
    before = w.variables[slot]
    has_tag = before.place is Place.CELL and before.number is not None and before.number.kinds is number.kinds
    write_cell(w.code, w.cell(slot), number, has_tag=has_tag and not number.tag)
    w.pop(1)
    _replace_everywhere(w, number, replace(number, variable=slot))
    known = Variable(Place.CELL, exact_type(number), replace(number, variable=None), slot_is_leaf=True)
    if not before.slot_is_leaf:
        _write_slot(w, slot, NULL, known)
    w.variables[slot] = known


def _store_object(w: Writer, slot: int) -> None:
    value = w.stack[-1]
    number = replace(value, variable=None) if isinstance(value, Number) else None
    new = own(w, -1)
    w.pop(1)
    if w.variables[slot].place is not Place.FRAME:
        w.code.store(w.cell(slot), fields.CELL_TAG, 0)
    if w.scope.function.minds_identity:
        number = None
    _write_slot(w, slot, new, UNSET if new is NULL else Variable(Place.FRAME, new.exact, number, False, new.is_leaf))


def _store_inlined(w: Writer, slot: int) -> None:
    index = w.scope.index_of(slot)
    detach_borrowers(w, index)
    # What a variable borrowed from another would not outlast an assignment to that one.
    top = w.stack[-1]
    parts = top.parts if isinstance(top, Deferred) else (top,)
    if any(isinstance(part, Object) and isinstance(part.keeper, InStack) for part in parts):
        own(w, -1)
    old = w.stack[index]
    (w.stack[index],) = w.pop(1)
    release(w, old)


def store(w: Writer, slot: int) -> None:
    """Takes the top of the stack, which is known not to be an unboxed NaN. It makes no guard."""
    if w.is_inlining:
        return _store_inlined(w, slot)
    _detach(w, slot)
    value = w.stack[-1]
    if not isinstance(value, Number) or w.scope.function.minds_identity:
        return _store_object(w, slot)
    has_object = value.variable is not None and w.variables[value.variable].place is Place.FRAME
    return _store_object(w, slot) if has_object else _store_number(w, slot, value)


def _store_and_load(w: Writer, instruction: Instruction) -> None:
    if not w.is_inlining:
        for position in range(len(instruction.writes)):
            guard_not_nan(w, w.stack[-1 - position])
    for slot in instruction.writes:
        store(w, slot)
    if instruction.name == "STORE_FAST_LOAD_FAST":
        w.push(load(w, instruction.pair[1]))


def _load_fast(w: Writer, instruction: Instruction) -> None:
    for slot in instruction.reads:
        w.push(load(w, slot))


def _guard_bound(w: Writer, slot: int) -> None:
    if w.is_inlining:
        value = w.stack[w.scope.index_of(slot)]
        if isinstance(value, Object) and value.may_be_null:
            w.guard(w.code.compare("ne", value.pointer, 0))
    elif not w.variables[slot].exact and not w.variables[slot].number:
        w.guard(w.code.compare("ne", variable_as_object(w, slot).pointer, 0))


def _load_fast_check(w: Writer, instruction: Instruction) -> None:
    _guard_bound(w, instruction.argument)
    w.push(load(w, instruction.argument))


def _delete_fast(w: Writer, instruction: Instruction) -> None:
    _guard_bound(w, instruction.argument)
    w.push(NULL)
    store(w, instruction.argument)


def take(w: Writer, slot: int) -> Object:
    """Moves the variable's object out of the frame, and leaves it unbound."""
    if w.is_inlining:
        raise Unreached
    if w.variables[slot].is_unset:
        return NULL
    _detach(w, slot)
    flush(w, slot)
    taken = Object(w.code.load(FRAME, fields.frame_slot(slot)), Keeper.OWNED, may_be_null=True)
    w.code.store(FRAME, fields.frame_slot(slot), NULL.pointer)
    w.variables[slot] = UNSET
    return taken


def _copy(w: Writer, instruction: Instruction) -> None:
    value = w.stack[-instruction.argument]
    w.push(new_reference(w, value) if isinstance(value, Object) and value.keeper is Keeper.OWNED else value)


def _swap(w: Writer, instruction: Instruction) -> None:
    w.stack[-1], w.stack[-instruction.argument] = w.stack[-instruction.argument], w.stack[-1]


HANDLERS: dict[str, Handler] = {
    "LOAD_FAST": _load_fast,
    "LOAD_FAST_LOAD_FAST": _load_fast,
    "LOAD_FAST_CHECK": _load_fast_check,
    "LOAD_FAST_AND_CLEAR": lambda w, instruction: w.push(take(w, instruction.argument)),
    "STORE_FAST": _store_and_load,
    "STORE_FAST_STORE_FAST": _store_and_load,
    "STORE_FAST_LOAD_FAST": _store_and_load,
    "DELETE_FAST": _delete_fast,
    "COPY": _copy,
    "SWAP": _swap,
    "POP_TOP": lambda w, _: release(w, w.stack.pop()),
    "PUSH_NULL": lambda w, _: w.push(NULL),
    "NOP": lambda w, _: None,
}
