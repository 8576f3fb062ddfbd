"""Looks up an int or a str in a dict, without calling the `__eq__` of any key of the user's own class."""

from .machine import c_function, peek, peek_byte
from .numbers import require
from .objects import BOOL, FLOAT, INT, STR, dict_item, type_of
from .routine import shared

# The field of a dict that points to its table of keys.
_TABLE = 32
# In a dict's table. An entry is a hash, a key and a value; the entries follow the indices.
_LOG2_SIZE = 8
_LOG2_INDEX_BYTES = 9
_HAS_ONLY_TEXT_KEYS = 10
_INDICES = 32
_ENTRY_BYTES = 24
_EMPTY = -1
_UNSIGNED_AFTER_SHIFT = 2**59 - 1

_hash = c_function("PyObject_Hash", int)


@shared
def require_plain_colliding_keys(table: int, wanted: int) -> None:
    """Follows CPython's probe sequence, which holds every key that a lookup of this hash may compare."""
    log2_size = peek_byte(table + _LOG2_SIZE)
    log2_bytes = peek_byte(table + _LOG2_INDEX_BYTES)
    mask = (1 << log2_size) - 1
    width = 1 << (log2_bytes - log2_size)
    at = wanted & mask
    perturb = wanted
    spare_bits = 64 - 8 * width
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
        require_plain_colliding_keys(peek(mapping + _TABLE), _hash(key))
    return dict_item(mapping, key)
