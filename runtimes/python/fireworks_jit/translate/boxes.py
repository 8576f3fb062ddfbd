"""Turns values on the stack into objects that it owns, and releases them.

Each function here changes the picture as it goes, so a guard may follow any of them.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from _fireworks_jit import LAYOUT

from ..kinds import MACHINE_INTS, Kind, type_of
from . import fields
from .exits import write_cell
from .ir import POINTER, VOID, Effects, Operand, address_of
from .references import drop_reference, new_reference
from .state import Place
from .values import Deferred, InVariable, Keeper, Number, Object, Recipe, Truth, Value, constant_object
from .writer import FRAME, Writer

# CPython has one object for each of these, in an array.
_SMALL_INTS = range(-5, 257)
_TYPES_OF_RECIPES: dict[Recipe, type] = {Recipe.TUPLE: tuple, Recipe.SLICE: slice}


def exact_type(value: Value) -> type | None:
    match value:
        case Number(kinds=kinds):
            return int if kinds.is_within(MACHINE_INTS) else type_of(kinds)
        case Truth():
            return None if value.is_numpy else bool
        case Deferred(recipe=recipe):
            return _TYPES_OF_RECIPES.get(recipe) or type_of(Kind.NDARRAY)
    return value.exact


def flush(w: Writer, slot: int) -> None:
    """Puts a variable's value in the frame, if it is not there."""
    variable = w.variables[slot]
    if variable.place is not Place.FRAME:
        w.call("fw_flush", VOID, w.code.offset(FRAME, fields.frame_slot(slot).offset), w.cell(slot))
        w.variables[slot] = replace(variable, place=Place.FRAME)


def flush_all(w: Writer) -> None:
    for slot in range(len(w.variables)):
        flush(w, slot)


def variable_as_object(w: Writer, slot: int) -> Object:
    flush(w, slot)
    return Object(w.code.load(FRAME, fields.frame_slot(slot)), InVariable(slot), w.variables[slot].exact)


def box(w: Writer, number: Number) -> Operand:
    """Gives a new reference to a new object."""
    code = w.code
    if number.kinds is Kind.FLOAT:
        return w.call("fw_box_float", POINTER, number.value, effects=Effects.ALLOCATES)
    if number.kinds is not Kind.INT:
        cell = w.scratch(fields.CELL_BYTES)
        write_cell(code, cell, number)
        return w.call("fw_box", POINTER, cell, effects=Effects.READS)

    def small(require: Callable[[Operand], None]) -> Operand:
        index = code.combine("sub", number.value, _SMALL_INTS.start)
        require(code.compare("ult", index, len(_SMALL_INTS)))
        distance = code.combine("mul", index, LAYOUT["size of PyLongObject"])
        return code.offset(address_of(_SMALL_INTS.start), distance)

    return w.first_that_works(small, lambda: w.call("fw_box_int", POINTER, number.value, effects=Effects.ALLOCATES))


def store_in_scratch(w: Writer, operands: Sequence[Operand], room: int = 0) -> Operand:
    """Gives an array of the operands, which has room for at least so many."""
    array = w.scratch(fields.WORD_BYTES * max(len(operands), room, 1))
    for index, operand in enumerate(operands):
        w.code.store(w.code.nth_word(array, index), fields.WORK_POINTER, operand)
    return array


def _make_object(w: Writer, value: Value) -> Object:
    match value:
        case Number(known=int() | float() as known):
            return constant_object(known)
        case Number(variable=int(slot)):
            return replace(variable_as_object(w, slot), exact=exact_type(value))
        case Number():
            return Object(box(w, value), Keeper.OWNED, exact_type(value))
        case Truth():
            return w.truth_as_object(value)
        case Deferred(recipe=recipe, parts=parts):
            pointers = [_owned(w, _make_object(w, part)).pointer for part in parts]
            made = w.call("fw_make", POINTER, store_in_scratch(w, pointers), len(parts), recipe)
            return Object(made, Keeper.OWNED, exact_type(value))
    return value


def _owned(w: Writer, value: Object) -> Object:
    return value if value.keeper is Keeper.OWNED else new_reference(w, value)


def as_object(w: Writer, index: int) -> Object:
    """Every copy of the value on the stack becomes the same object."""
    value = w.stack[index]
    if isinstance(value, Object):
        return value
    made = _make_object(w, value)
    w.stack[index] = made
    for position, other in enumerate(w.stack):
        if other is value:
            w.stack[position] = new_reference(w, made) if made.keeper is Keeper.OWNED else made
    return made


def own(w: Writer, index: int) -> Object:
    owned = _owned(w, as_object(w, index))
    w.stack[index] = owned
    return owned


def own_where(w: Writer, is_at_risk: Callable[[Value], bool]) -> None:
    """Owns each value that is at risk, or has a part that is."""
    for index, value in enumerate(w.stack):
        parts = value.parts if isinstance(value, Deferred) else ()
        # The value may have been replaced since this loop began.
        if w.stack[index] is value and any(map(is_at_risk, (value, *parts))):
            own(w, index)


def _is_borrowed_from_heap(value: Value) -> bool:
    is_row = isinstance(value, Deferred) and value.recipe is Recipe.ROW
    return is_row or (isinstance(value, Object) and value.keeper is Keeper.HEAP)


def stop_borrowing(w: Writer) -> None:
    """Comes before anything that can take an object out of a container, or run a finaliser."""
    own_where(w, _is_borrowed_from_heap)


def release(w: Writer, value: Value) -> None:
    """The value is no longer on the stack."""
    if isinstance(value, Object) and value.keeper is Keeper.OWNED:
        if not value.is_leaf:
            stop_borrowing(w)
        drop_reference(w, value)


def replace_operands(w: Writer, count: int, *results: Value) -> None:
    """Ends an instruction as the interpreter does: its operands are released, the lowest first."""
    operands = w.pop(count)
    w.push(*results)
    for operand in operands:
        release(w, operand)


def store_reference(w: Writer, place: Operand, index: int, *, may_be_empty: bool) -> Object:
    """Moves a value from the stack into a container, and leaves None for it. Gives what was there, to be released.

    No guard may follow.
    """
    stop_borrowing(w)
    code = w.code
    value = w.stack[index]
    old = code.load(place, fields.ITEM)
    is_unshared = isinstance(value, Number) and value.may_be_nan and w.stack.count(value) == 1
    if isinstance(value, Number) and is_unshared and value.kinds is Kind.FLOAT:
        old = _store_float(w, place, old, value, may_be_empty)
    else:
        code.store(place, fields.ITEM, own(w, index).pointer)
    w.stack[index] = constant_object(None)
    return Object(old, Keeper.OWNED, may_be_null=may_be_empty)


def _store_float(w: Writer, place: Operand, old: Operand, number: Number, may_be_empty: bool) -> Operand:
    """A float that only the container refers to takes the new value, which saves freeing it and allocating another."""
    code = w.code

    def overwrite(require: Callable[[Operand], None]) -> Operand:
        if may_be_empty:
            require(code.compare("ne", old, 0))
        require(code.compare("eq", code.load(old, fields.TYPE), address_of(float)))
        require(code.compare("eq", code.load(old, fields.COUNT), 1))
        code.store(old, fields.FLOAT_VALUE, number.value)
        return address_of(None)

    def allocate() -> Operand:
        code.store(place, fields.ITEM, box(w, number))
        return old

    return w.first_that_works(overwrite, allocate)
