"""Single elements of numpy arrays, with every index checked."""

import numpy

from .machine import peek, peek_half
from .numbers import require
from .objects import position, type_of
from .routine import inline

ARRAY = id(numpy.ndarray)
# Fields of numpy's array object, and then two of its flags.
_DATA = 16
_RANK = 24
_SHAPE = 32
_STRIDES = 40
_DTYPE = 56
_FLAGS = 64
_WRITEABLE = 0x400
_WARNS_ON_WRITE = 1 << 31


@inline
def dtype_of(obj: int) -> int:
    return peek(obj + _DTYPE) if type_of(obj) == ARRAY else 0


@inline
def array_start(array: int, rank: int) -> int:
    require(peek_half(array + _RANK) == rank)
    return peek(array + _DATA)


@inline
def array_length(array: int) -> int:
    require(peek_half(array + _RANK) > 0)
    return peek(peek(array + _SHAPE))


@inline
def array_offset(array: int, axis: int, index: int) -> int:
    size = peek(peek(array + _SHAPE) + 8 * axis)
    stride = peek(peek(array + _STRIDES) + 8 * axis)
    return position(index, size) * stride


@inline
def require_writeable(array: int) -> None:
    require(peek_half(array + _FLAGS) & (_WRITEABLE | _WARNS_ON_WRITE) == _WRITEABLE)


@inline
def row_size(array: int) -> int:
    size = 1
    for axis in range(1, peek_half(array + _RANK)):
        size *= peek(peek(array + _SHAPE) + 8 * axis)
    return size
