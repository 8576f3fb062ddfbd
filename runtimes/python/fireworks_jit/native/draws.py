"""The `random` module's own generator, advanced in place, so that a seed gives CPython's stream."""

import math
import random
import sys

from ..layout import CALL_GENERATOR, CALL_HAS_DRAWN, CALL_SPARE_NORMAL, CALL_TEMPORARIES
from .machine import c_function, c_int_function, libm_function, peek, peek_half, poke, poke_half, rarely, to_real
from .numbers import bit_length, real_sqrt, require
from .objects import (
    NONE,
    box_float,
    box_int,
    call_object,
    keep,
    length,
    list_slot,
    place,
    stored_attribute,
    to_float,
    to_int,
)
from .routine import inline, shared

_GENERATOR = vars(random)["_inst"]
_GET_BITS = random.Random.getrandbits.__get__(_GENERATOR)
_GET_BITS_ADDRESS = id(_GET_BITS)
# A Mersenne Twister: a 32-bit index, then its words.
_INDEX = id(_GENERATOR) + 16
_WORD_COUNT = 624
_STATE_BYTES = 4 + 4 * _WORD_COUNT
_BYTES_CONTENT = 32
# `gauss` makes two numbers at a time, and keeps the second in this attribute.
_SPARE = sys.intern("gauss_next")
_GENERATOR_ADDRESS = id(_GENERATOR)
_SPARE_ADDRESS = id(_SPARE)

_new_bytes = c_function("PyBytes_FromStringAndSize", int, int)
_copy_bytes = c_function("memcpy", int, int, int)
_set_attribute = c_int_function("PyObject_SetAttr", int, int, int)
_log = libm_function("log")
_sin = libm_function("sin")
_cos = libm_function("cos")


@shared
def save_generator(call: int) -> None:
    """Copies the generator's state before a run's first draw, for `undo_draws` to put back."""
    if not peek(call + CALL_HAS_DRAWN):
        place(call + CALL_GENERATOR, _new_bytes(_INDEX, _STATE_BYTES))
        poke(call + CALL_HAS_DRAWN, 1)


@shared
def draw_through_cpython(call: int) -> int:
    """Serves the first draw, which saves the state, and each draw that has to refill the words."""
    save_generator(call)
    scratch = call + CALL_TEMPORARIES
    place(scratch, box_int(32))
    return to_int(call, call_object(scratch + 8, _GET_BITS_ADDRESS, scratch, 1, 0))


@inline
def draw_word(call: int) -> int:
    index = peek_half(_INDEX)
    # The limit is zero until the first draw, so one comparison catches both that draw and the end of the words.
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
def draw_normal(call: int) -> float:
    """The Box-Muller transform."""
    save_generator(call)
    scratch = call + CALL_TEMPORARIES
    spare = stored_attribute(scratch, _GENERATOR_ADDRESS, _SPARE_ADDRESS)
    if peek(call + CALL_SPARE_NORMAL) == 0:
        keep(call + CALL_SPARE_NORMAL, spare)
    if spare != NONE:
        require(_set_attribute(_GENERATOR_ADDRESS, _SPARE_ADDRESS, NONE) == 0)
        return to_float(spare)
    angle = draw_real(call) * (2.0 * math.pi)
    radius = real_sqrt(-2.0 * _log(1.0 - draw_real(call)))
    spare = place(scratch, box_float(_sin(angle) * radius))
    require(_set_attribute(_GENERATOR_ADDRESS, _SPARE_ADDRESS, spare) == 0)
    return _cos(angle) * radius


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
        here = list_slot(items, index)
        there = list_slot(items, draw_below(call, index + 1))
        item = peek(here)
        poke(here, peek(there))
        poke(there, item)


@shared
def undo_draws(call: int) -> None:
    if peek(call + CALL_HAS_DRAWN):
        _copy_bytes(_INDEX, peek(call + CALL_GENERATOR) + _BYTES_CONTENT, _STATE_BYTES)
    if peek(call + CALL_SPARE_NORMAL):
        _set_attribute(_GENERATOR_ADDRESS, _SPARE_ADDRESS, peek(call + CALL_SPARE_NORMAL))
