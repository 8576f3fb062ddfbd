"""What the translator knows of a value on the stack. Values never change, and compare by identity."""

import sys
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from types import NoneType

from ..kinds import FLOATS, LEAVES, Kind, kind_of_type
from .ir import NULL_POINTER, REAL, WIDE, WORD, Operand, address_of, constant

# A count this high marks an object that is never freed.
_IMMORTAL_COUNT = 1 << 31
WORD_BITS = 64
WIDE_BITS = 256


class Keeper(Enum):
    """What keeps an object alive. The interpreter's stack owns all that is on it, but a kernel borrows if it can."""

    OWNED = auto()
    IMMORTAL = auto()
    # The kernel itself.
    CONSTANT = auto()
    # Some container, from which any finaliser or call could remove it.
    HEAP = auto()


@dataclass(frozen=True)
class InVariable:
    """Borrowed from a variable of the kernel's own frame."""

    slot: int


@dataclass(frozen=True)
class InStack:
    """Borrowed from a value further down, such as a variable of an inlined function."""

    index: int


@dataclass(frozen=True, eq=False)
class Object:
    pointer: Operand
    keeper: Keeper | InVariable | InStack
    # Known only for a type that no assignment to `__class__` can change.
    exact: type | None = None
    # The object itself, if it is always the same one. The tuple tells None from not knowing.
    known: tuple[object] | None = None
    may_be_null: bool = False

    @property
    def is_leaf(self) -> bool:
        return self.exact is not None and kind_of_type(self.exact).is_within(LEAVES)


# The tag of a cell, as native/runtime.h has it. The tag of an operation's result is its operands' tags or-ed together.
TAGS = {Kind.INT: 1, Kind.FLOAT: 3, Kind.NUMPY_INT: 5, Kind.NUMPY_FLOAT: 7, Kind.WIDE_INT: 9}
FLOAT_TAG_BIT = 2


@dataclass(frozen=True, eq=False)
class Number:
    """A number in a register.

    With several kinds it is *mixed*: `tag` says which it has, and `value` is a float in any case, which holds an
    integer exactly. An integer of more than 64 bits is WIDE_INT, and `bits` is what it needs at most, with its sign.

    Two objects with one number differ only to `is`, except for NaN, which a container finds only by identity. So a NaN
    is never unboxed from a variable, or left unboxed in one.
    """

    kinds: Kind
    value: Operand
    bits: int = WORD_BITS
    tag: Operand | None = None
    # The variable that it was read from, whose object stands for it if one is needed.
    variable: int | None = None
    # The constant that it is.
    known: int | float | None = None

    @property
    def is_integer(self) -> bool:
        """Whether it is held as one."""
        return self.value.type != REAL

    @property
    def may_be_nan(self) -> bool:
        return bool(self.kinds & FLOATS) and self.variable is None and self.known is None

    @property
    def tag_operand(self) -> Operand:
        return self.tag or constant(WORD, TAGS[self.kinds])


@dataclass(frozen=True, eq=False)
class Truth:
    """A bool in a register."""

    flag: Operand
    is_numpy: bool = False


class Recipe(IntEnum):
    TUPLE = 0
    SLICE = auto()
    # `array[index]`, for a numpy array of two dimensions.
    ROW = auto()


@dataclass(frozen=True, eq=False)
class Deferred:
    """An object that is made only if something needs it whole. No part owns a reference."""

    recipe: Recipe
    parts: tuple["Value", ...]


type Value = Object | Number | Truth | Deferred

NULL = Object(NULL_POINTER, Keeper.IMMORTAL, may_be_null=True)


def constant_object(value: object) -> Object:
    keeper = Keeper.IMMORTAL if sys.getrefcount(value) >= _IMMORTAL_COUNT else Keeper.CONSTANT
    exact = type(value) if kind_of_type(type(value)) is not Kind.OTHER else None
    return Object(address_of(value), keeper, exact, (value,))


def constant_value(value: object) -> Value:
    """`value` must outlive the kernel, as the constants of its code do."""
    if type(value) is float and value == value:
        return Number(Kind.FLOAT, constant(REAL, value), known=value)
    if type(value) is not int or value.bit_length() >= WIDE_BITS - 1:
        return constant_object(value)
    bits = value.bit_length() + 1
    if bits > WORD_BITS:
        return Number(Kind.WIDE_INT, constant(WIDE, value), bits, known=value)
    return Number(Kind.INT, constant(WORD, value), bits, known=value)


def is_none(value: Value) -> bool:
    return isinstance(value, Object) and value.exact is NoneType
