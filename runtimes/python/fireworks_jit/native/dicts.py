"""Looks up an int or a str in a dict, without calling the `__eq__` of any key of the user's own class."""

from .machine import c_function, peek, peek_byte
from .numbers import require
from .objects import BOOL, FLOAT, INT, STR, dict_item, type_of
from .routine import shared

_TABLE = 32
# In a dict's table. An entry is a hash, a key and a value; the entries follow the indices.
_LOG2_SIZE, _LOG2_INDEX_BYTES, _HAS_ONLY_TEXT_KEYS, _INDICES = 8, 9, 10, 32
_ENTRY_BYTES, _EMPTY = 24, -1
_UNSIGNED_AFTER_SHIFT = 2**59 - 1

_hash = c_function("PyObject_Hash", int)


@shared
def require_plain_rivals(table: int, wanted: int) -> None:
    """Follows CPython's probe sequence, which holds every key that a lookup of this hash may compare."""
    log2_size, log2_bytes = peek_byte(table + _LOG2_SIZE), peek_byte(table + _LOG2_INDEX_BYTES)
    mask, width = (1 << log2_size) - 1, 1 << (log2_bytes - log2_size)
    at, perturb, spare_bits = wanted & mask, wanted, 64 - 8 * width
    while True:
        index = (peek(table + _INDICES + at * width) << spare_bits) >> spare_bits
        if index == _EMPTY:
            return
        entry = table + _INDICES + (1 << log2_bytes) + _ENTRY_BYTES * index
        if index >= 0 and peek(entry) == wanted:
            kind = type_of(peek(entry + 8))
            require(kind == INT or kind == STR or kind == FLOAT or kind == BOOL)  # noqa: SIM109
        perturb = (perturb >> 5) & _UNSIGNED_AFTER_SHIFT
        at = (5 * at + perturb + 1) & mask


@shared
def find_in_dict(mapping: int, key: int) -> int:
    if not peek_byte(peek(mapping + _TABLE) + _HAS_ONLY_TEXT_KEYS):
        require_plain_rivals(peek(mapping + _TABLE), _hash(key))
    return dict_item(mapping, key)
