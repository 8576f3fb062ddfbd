"""Records what a kernel overwrites in the caller's lists and arrays, so that a bail leaves no trace.

An entry is three items of a list: the target, a slice of it, and a copy of what the slice held.
"""

import sys

import numpy

from ..layout import (
    CALL_JOURNAL,
    CALL_JOURNAL_WORDS,
    CALL_SAVED,
    CALL_SAVED_CACHE,
    CALL_TEMPORARIES,
    SAVED_CACHE_ENTRIES,
)
from .arrays import array_length, row_size
from .machine import c_function, c_int_function, peek, poke, rarely
from .numbers import require
from .objects import (
    LIST,
    append,
    box_int,
    call_object,
    length,
    list_slot,
    new_list,
    new_reference,
    place,
    position,
    type_of,
)
from .routine import inline, shared

_END = sys.maxsize
_MAX_WORDS = 2**24
# An entry takes about as much memory and time as copying this many items.
_ENTRY_WORDS = 32
_COPY_ARRAY = id(numpy.ndarray.copy)

_new_set = c_function("PySet_New", int)
_set_add = c_int_function("PySet_Add", int, int)
_set_contains = c_int_function("PySet_Contains", int, int)
_new_slice = c_function("PySlice_New", int, int, int)
_get_item = c_function("PyObject_GetItem", int, int)
_set_item = c_int_function("PyObject_SetItem", int, int, int)


@inline
def cache_entry(call: int, target: int) -> int:
    return call + CALL_SAVED_CACHE + 8 * ((target >> 6) & (SAVED_CACHE_ENTRIES - 1))


@shared
def record(call: int, target: int, start: int, stop: int) -> None:
    """Saves a whole target once that costs no more than the entries so far; a large one goes piece by piece."""
    if peek(call + CALL_JOURNAL) == 0:
        new_list(call + CALL_JOURNAL)
        place(call + CALL_SAVED, _new_set(0))
    scratch, saved, words = call + CALL_TEMPORARIES, peek(call + CALL_SAVED), peek(call + CALL_JOURNAL_WORDS)
    identity = place(scratch, box_int(target))
    if _set_contains(saved, identity) == 1:
        poke(cache_entry(call, target), target)
        return
    is_list = type_of(target) == LIST
    size, width = (length(target), 1) if is_list else (array_length(target), row_size(target))
    if size * width <= 2 * _ENTRY_WORDS + words or (start == 0 and stop == _END):
        start, stop = 0, _END
        require(_set_add(saved, identity) == 0)
    words += _ENTRY_WORDS + (min(stop, size) - start) * width
    require(words <= _MAX_WORDS)
    poke(call + CALL_JOURNAL_WORDS, words)
    part = _new_slice(place(scratch, box_int(start)), place(scratch + 8, box_int(stop)), 0)
    old = place(scratch + 8, _get_item(target, place(scratch, part)))
    if not is_list:
        old = call_object(scratch + 16, _COPY_ARRAY, scratch + 8, 1, 0)
    append(peek(call + CALL_JOURNAL), new_reference(target))
    append(peek(call + CALL_JOURNAL), new_reference(part))
    append(peek(call + CALL_JOURNAL), new_reference(old))


@inline
def save_item(call: int, target: int, index: int, size: int) -> None:
    if rarely(peek(cache_entry(call, target)) != target):
        start = position(index, size)
        record(call, target, start, start + 1)


@inline
def save_from(call: int, target: int, start: int) -> None:
    """For a change to a list's length or order."""
    if rarely(peek(cache_entry(call, target)) != target):
        require(start >= 0)
        record(call, target, start, _END)


@shared
def undo_writes(call: int) -> None:
    journal = peek(call + CALL_JOURNAL)
    entry = length(journal) // 3 if journal else 0
    while entry:
        entry -= 1
        at = list_slot(journal, 3 * entry)
        _set_item(peek(at), peek(at + 8), peek(at + 16))
