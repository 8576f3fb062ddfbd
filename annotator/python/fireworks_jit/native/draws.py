"""The `random` module's own generator, advanced in place, so that a seed gives CPython's stream."""

import random

from ..layout import CALL_GENERATOR, CALL_HAS_DRAWN, CALL_TEMPORARIES
from .machine import c_function, peek, peek_half, poke, poke_half, rarely, to_real
from .numbers import bit_length, require
from .objects import box_int, call_object, length, list_slot, place, to_int
from .routine import inline, shared

_GENERATOR = vars(random)["_inst"]
_GET_BITS = random.Random.getrandbits.__get__(_GENERATOR)
_GET_BITS_ADDRESS = id(_GET_BITS)
# A Mersenne Twister: a 32-bit index, then its words.
_INDEX, _WORD_COUNT = id(_GENERATOR) + 16, 624
_STATE_BYTES = 4 + 4 * _WORD_COUNT
_BYTES_CONTENT = 32

_new_bytes = c_function("PyBytes_FromStringAndSize", int, int)
_copy_bytes = c_function("memcpy", int, int, int)


@shared
def draw_through_cpython(call: int) -> int:
    """Serves the first draw, which saves the state, and each draw that has to refill the words."""
    if not peek(call + CALL_HAS_DRAWN):
        place(call + CALL_GENERATOR, _new_bytes(_INDEX, _STATE_BYTES))
        poke(call + CALL_HAS_DRAWN, 1)
    scratch = call + CALL_TEMPORARIES
    place(scratch, box_int(32))
    return to_int(call, call_object(scratch + 8, _GET_BITS_ADDRESS, scratch, 1, 0))


@inline
def draw_word(call: int) -> int:
    index = peek_half(_INDEX)
    if rarely(index >= _WORD_COUNT * peek(call + CALL_HAS_DRAWN)):
        return draw_through_cpython(call)
    poke_half(_INDEX, index + 1)
    word = peek_half(_INDEX + 4 + 4 * index) & 0xFFFFFFFF
    word ^= word >> 11
    word ^= (word << 7) & 0x9D2C5680
    word ^= (word << 15) & 0xEFC60000
    return word ^ (word >> 18)


@shared
def draw_real(call: int) -> float:
    high = draw_word(call) >> 5
    return to_real((high << 26) + (draw_word(call) >> 6)) / 9007199254740992.0


@shared
def draw_bits(call: int, count: int) -> int:
    require(0 < count < 64)
    if count <= 32:
        return draw_word(call) >> (32 - count)
    low = draw_word(call)
    return low | (draw_word(call) >> (64 - count) << 32)


@shared
def draw_below(call: int, limit: int) -> int:
    require(limit > 0)
    drawn = limit
    while drawn >= limit:
        drawn = draw_bits(call, bit_length(limit))
    return drawn


@shared
def shuffle(call: int, items: int) -> None:
    for index in range(length(items) - 1, 0, -1):
        here, there = list_slot(items, index), list_slot(items, draw_below(call, index + 1))
        item = peek(here)
        poke(here, peek(there))
        poke(there, item)


@shared
def undo_draws(call: int) -> None:
    if peek(call + CALL_HAS_DRAWN):
        _copy_bytes(_INDEX, peek(call + CALL_GENERATOR) + _BYTES_CONTENT, _STATE_BYTES)
