"""The undo log: what a kernel has overwritten in its caller's lists and arrays, so that a bail leaves no trace.

The translator puts `save_item` or `save_from` in front of each write that the caller could see. The log is a Python
list, made at the first such write. An entry is three of its items: the target, a slice, and a copy of what that slice
of the target held. `undo_writes` does `target[slice] = copy` for each entry, newest first, so the oldest copy wins.

An entry for every write would make a hot loop slow and the log huge, and copying a large target for the sake of one
write would be slow too. So a target is saved piece by piece only until the log is about as large as the target. It is
then saved whole, and needs no more entries. The set at CALL_SAVED holds the addresses of such targets, and a small
cache in front of that set reduces the usual write's check to one comparison.
"""

import sys

import numpy

from ..layout import (
    CALL_SAVED,
    CALL_SAVED_CACHE,
    CALL_TEMPORARIES,
    CALL_UNDO_LOG,
    CALL_UNDO_LOG_WORDS,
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
# 128 MiB, in words of 8 bytes. A kernel whose log would pass this bails.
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
    """Makes sure that the log can restore `target[start:stop]`."""
    if peek(call + CALL_UNDO_LOG) == 0:
        new_list(call + CALL_UNDO_LOG)
        place(call + CALL_SAVED, _new_set(0))
    scratch = call + CALL_TEMPORARIES
    saved = peek(call + CALL_SAVED)
    words = peek(call + CALL_UNDO_LOG_WORDS)
    identity = place(scratch, box_int(target))
    if _set_contains(saved, identity) == 1:
        poke(cache_entry(call, target), target)
        return
    is_list = type_of(target) == LIST
    size = length(target) if is_list else array_length(target)
    width = 1 if is_list else row_size(target)
    if size * width <= 2 * _ENTRY_WORDS + words or (start == 0 and stop == _END):
        start = 0
        stop = _END
        require(_set_add(saved, identity) == 0)
    words += _ENTRY_WORDS + (min(stop, size) - start) * width
    require(words <= _MAX_WORDS)
    poke(call + CALL_UNDO_LOG_WORDS, words)
    part = _new_slice(place(scratch, box_int(start)), place(scratch + 8, box_int(stop)), 0)
    old = place(scratch + 8, _get_item(target, place(scratch, part)))
    if not is_list:
        # A slice of an array is only a view of the same memory.
        old = call_object(scratch + 16, _COPY_ARRAY, scratch + 8, 1, 0)
    append(peek(call + CALL_UNDO_LOG), new_reference(target))
    append(peek(call + CALL_UNDO_LOG), new_reference(part))
    append(peek(call + CALL_UNDO_LOG), new_reference(old))


@inline
def save_item(call: int, target: int, index: int, size: int) -> None:
    """Comes before a write to one item of a list, or into one row of an array."""
    if rarely(peek(cache_entry(call, target)) != target):
        start = position(index, size)
        record(call, target, start, start + 1)


@inline
def save_from(call: int, target: int, start: int) -> None:
    """Comes before a change to a list's length or order, which may move every item from `start` on."""
    if rarely(peek(cache_entry(call, target)) != target):
        require(start >= 0)
        record(call, target, start, _END)


@shared
def undo_writes(call: int) -> None:
    log = peek(call + CALL_UNDO_LOG)
    entry = length(log) // 3 if log else 0
    while entry:
        entry -= 1
        at = list_slot(log, 3 * entry)
        _set_item(peek(at), peek(at + 8), peek(at + 16))
