"""Reads, makes and owns CPython's objects. `box_*` and `new_*` give a reference that the caller must place."""

import types

from ..layout import CALL_SCRATCH, CALL_TOP
from .machine import below, c_function, c_int_function, peek, peek_half, peek_real, poke, poke_half, poke_real, rarely
from .numbers import require
from .routine import Bail, inline, shared, symbol_address

INT = id(int)
FLOAT = id(float)
BOOL = id(bool)
STR = id(str)
LIST = id(list)
TUPLE = id(tuple)
NONE = id(None)
TRUE = id(True)
FALSE = id(False)
# The integers from -5 to 256 are immortal, and lie side by side.
_ZERO = id(0)
_SMALL_INT_BYTES = id(1) - id(0)
_DIGIT_BITS = 30
_SLOT_DESCRIPTOR = id(types.MemberDescriptorType)
_PLAIN_ATTRIBUTES = symbol_address("PyObject_GenericGetAttr")
_TYPE_GETATTRO = 144
_TYPE_DESCRIPTOR_GET = 272

_dealloc = c_function("_Py_Dealloc", int)
_new_int = c_function("PyLong_FromLongLong", int)
_new_float = c_function("PyFloat_FromDouble", float)
_as_int = c_function("PyLong_AsLongLongAndOverflow", int, int)
_new_list = c_function("PyList_New", int)
_new_tuple = c_function("PyTuple_New", int)
_append = c_int_function("PyList_Append", int, int)
_compare = c_int_function("PyObject_RichCompareBool", int, int, int)
_text_contains = c_int_function("PyUnicode_Contains", int, int)
_vectorcall = c_function("PyObject_Vectorcall", int, int, int, int)
_sequence_item = c_function("PySequence_GetItem", int, int)
_get_attribute = c_function("PyObject_GetAttr", int, int)
_class_attribute = c_function("_PyType_Lookup", int, int)
dict_item = c_function("PyDict_GetItem", int, int)
fill_bytes = c_function("memset", int, int, int)


@inline
def type_of(obj: int) -> int:
    return peek(obj + 8)


@inline
def length(obj: int) -> int:
    """Of a list, a tuple, a str or a dict."""
    return peek(obj + 16)


@inline
def new_reference(obj: int) -> int:
    # A negative count marks an immortal object, whose references are not counted.
    if peek_half(obj) >= 0:
        poke(obj, peek(obj) + 1)
    return obj


@inline
def release(obj: int) -> None:
    if obj != 0 and peek_half(obj) >= 0:
        count = peek(obj) - 1
        poke(obj, count)
        if count == 0:
            _dealloc(obj)


@shared
def place(slot: int, reference: int) -> int:
    """Gives a new reference to a slot or to a list's item. A null reference means that CPython raised, so it bails."""
    require(reference != 0)
    old = peek(slot)
    poke(slot, reference)
    release(old)
    return reference


@inline
def keep(slot: int, obj: int) -> None:
    if peek(slot) != obj:
        place(slot, new_reference(obj))


@inline
def claim_slots(call: int, end: int) -> None:
    """Clears the slots up to `end` that the run has not used yet, and has them released when it ends."""
    top = peek(call + CALL_TOP)
    if rarely(end > top):
        fill_bytes(top, 0, end - top)
        poke(call + CALL_TOP, end)


@shared
def to_large_int(call: int, obj: int) -> int:
    value = _as_int(obj, call + CALL_SCRATCH)
    require(peek_half(call + CALL_SCRATCH) == 0)
    return value


@inline
def to_int(call: int, obj: int) -> int:
    require(type_of(obj) == INT)
    sign_and_size = peek(obj + 16)
    if rarely(sign_and_size >= 16):
        return to_large_int(call, obj)
    return (1 - (sign_and_size & 3)) * peek_half(obj + 24)


@inline
def box_int(value: int) -> int:
    return _ZERO + value * _SMALL_INT_BYTES if below(value, 257) else _new_int(value)


@inline
def box_float(value: float) -> int:
    # Containers compare a NaN by identity, which a copy would lose.
    require(value == value)
    return _new_float(value)


@inline
def box_bool(value: int) -> int:
    return TRUE if value else FALSE


@inline
def place_int(slot: int, value: int) -> None:
    """Reuses the old object where nothing else refers to it."""
    old = peek(slot)
    if peek(old) == 1 and type_of(old) == INT and 256 < value < 1 << _DIGIT_BITS:
        poke(old + 16, 8)
        poke_half(old + 24, value)
    else:
        place(slot, box_int(value))


@inline
def place_float(slot: int, value: float) -> None:
    old = peek(slot)
    if peek(old) == 1 and type_of(old) == FLOAT and value == value:
        poke_real(old + 16, value)
    else:
        place(slot, box_float(value))


@inline
def to_float(obj: int) -> float:
    require(type_of(obj) == FLOAT)
    return peek_real(obj + 16)


@inline
def position(index: int, size: int) -> int:
    """Counts a negative index from the end, and bails for one that is out of range."""
    if rarely(not below(index, size)):
        require(index < 0 and index + size >= 0)
        return index + size
    return index


@inline
def list_slot(items: int, index: int) -> int:
    return peek(items + 24) + 8 * position(index, length(items))


@inline
def tuple_slot(items: int, index: int) -> int:
    return items + 24 + 8 * position(index, length(items))


@shared
def sequence_item(slot: int, sequence: int, index: int) -> int:
    return place(slot, _sequence_item(sequence, index))


@shared
def new_list(slot: int) -> int:
    return place(slot, _new_list(0))


@shared
def new_tuple(slot: int, size: int) -> int:
    """The caller places every item before any other code can see the tuple."""
    return place(slot, _new_tuple(size))


@shared
def new_column(slot: int, rows: int, index: int, strict: int) -> int:
    """A tuple of each row's item at the index, or zero if a row has ended."""
    ended = 0
    for at in range(length(rows)):
        row = peek(tuple_slot(rows, at))
        require(type_of(row) == LIST or type_of(row) == TUPLE)
        ended += index >= length(row)
    if ended == length(rows) or (ended > 0 and strict == 0):
        return 0
    require(ended == 0)
    column = new_tuple(slot, length(rows))
    for at in range(length(rows)):
        row = peek(tuple_slot(rows, at))
        item = peek(list_slot(row, index) if type_of(row) == LIST else tuple_slot(row, index))
        poke(tuple_slot(column, at), new_reference(item))
    return column


@shared
def append(items: int, reference: int) -> None:
    require(reference != 0)
    status = _append(items, reference)
    release(reference)
    require(status == 0)


@shared
def pop_last(slot: int, items: int) -> int:
    last = place(slot, peek(list_slot(items, -1)))
    poke(items + 16, length(items) - 1)
    return last


@shared
def call_object(slot: int, function: int, arguments: int, count: int, keywords: int) -> int:
    """Only for functions in C that cannot reach Python code with these arguments."""
    return place(slot, _vectorcall(function, arguments, count, keywords))


@shared
def require_plain(obj: int, depth: int) -> None:
    """Bails unless comparing or hashing the object runs none of the user's code."""
    kind = type_of(obj)
    if kind == LIST or kind == TUPLE:  # noqa: SIM109
        require(depth > 0)
        for index in range(length(obj)):
            require_plain(peek(list_slot(obj, index) if kind == LIST else tuple_slot(obj, index)), depth - 1)
    elif kind != INT and kind != FLOAT and kind != STR and kind != BOOL and obj != NONE:
        raise Bail()


@shared
def compare_objects(a: int, b: int, operation: int) -> int:
    require_plain(a, 4)
    require_plain(b, 4)
    outcome = _compare(a, b, operation)
    require(outcome >= 0)
    return outcome


@shared
def stored_attribute(slot: int, obj: int, name: int) -> int:
    """An attribute that the instance itself holds, with no property or `__getattr__` in the way."""
    require(peek(type_of(obj) + _TYPE_GETATTRO) == _PLAIN_ATTRIBUTES)
    in_class = _class_attribute(type_of(obj), name)
    if in_class != 0 and type_of(in_class) != _SLOT_DESCRIPTOR:
        require(peek(type_of(in_class) + _TYPE_DESCRIPTOR_GET) == 0)
    return place(slot, _get_attribute(obj, name))


@shared
def text_contains(text: int, part: int) -> int:
    return _text_contains(text, part)
