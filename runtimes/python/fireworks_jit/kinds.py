"""The kinds of value that the observer tells apart, and that kernels have code for."""

import sys
from enum import IntFlag, auto
from types import GeneratorType, NoneType


class Kind(IntFlag):
    """A set of kinds. Each stands for an exact type, so an instance of any subclass is OTHER."""

    # An unbound variable, or the empty place that a call has on the stack when there is no `self`.
    UNSET = auto()
    NONE = auto()
    BOOL = auto()
    # Integers that fit in 64, 128 and 256 bits, and those that do not.
    INT = auto()
    WIDE_INT = auto()
    VAST_INT = auto()
    BIG_INT = auto()
    FLOAT = auto()
    NUMPY_INT = auto()
    NUMPY_FLOAT = auto()
    STR = auto()
    BYTES = auto()
    BYTEARRAY = auto()
    LIST = auto()
    TUPLE = auto()
    DICT = auto()
    SET = auto()
    FROZENSET = auto()
    RANGE = auto()
    SLICE = auto()
    DEQUE = auto()
    ARRAY = auto()
    NDARRAY = auto()
    LIST_ITERATOR = auto()
    TUPLE_ITERATOR = auto()
    RANGE_ITERATOR = auto()
    # Any other iterator that runs none of the user's code.
    PLAIN_ITERATOR = auto()
    GENERATOR = auto()
    OTHER = auto()
    # No kinds, but remarks on INT: some took more than one of CPython's 30-bit digits, and some were below zero.
    SEVERAL_DIGITS = auto()
    NEGATIVE = auto()

    def is_within(self, others: "Kind") -> bool:
        """Whether there is a kind here, and none but `others`."""
        return self.value != 0 and self.value & ~others.value == 0

    @property
    def is_single(self) -> bool:
        return self.value.bit_count() == 1


NOTHING = Kind(0)
REMARKS = Kind.SEVERAL_DIGITS | Kind.NEGATIVE
MACHINE_INTS = Kind.INT | Kind.WIDE_INT | Kind.VAST_INT
INTS = MACHINE_INTS | Kind.BIG_INT
NUMPY_NUMBERS = Kind.NUMPY_INT | Kind.NUMPY_FLOAT
WORDS = Kind.INT | Kind.NUMPY_INT
FLOATS = Kind.FLOAT | Kind.NUMPY_FLOAT
NUMBERS = INTS | Kind.FLOAT | NUMPY_NUMBERS
# Freeing one of these frees nothing else, so it runs no finaliser.
LEAVES = NUMBERS | Kind.UNSET | Kind.NONE | Kind.BOOL | Kind.STR | Kind.BYTES | Kind.RANGE | Kind.RANGE_ITERATOR
# CPython's operations on these are written in C, and do not look at who calls them.
PLAIN = (
    INTS
    | Kind.NONE
    | Kind.BOOL
    | Kind.FLOAT
    | Kind.STR
    | Kind.BYTES
    | Kind.BYTEARRAY
    | Kind.LIST
    | Kind.TUPLE
    | Kind.DICT
    | Kind.SET
    | Kind.FROZENSET
    | Kind.RANGE
    | Kind.SLICE
    | Kind.DEQUE
    | Kind.ARRAY
)

_BUILTIN_TYPES: dict[Kind, type] = {
    Kind.NONE: NoneType,
    Kind.BOOL: bool,
    Kind.INT: int,
    Kind.WIDE_INT: int,
    Kind.VAST_INT: int,
    Kind.BIG_INT: int,
    Kind.FLOAT: float,
    Kind.STR: str,
    Kind.BYTES: bytes,
    Kind.BYTEARRAY: bytearray,
    Kind.LIST: list,
    Kind.TUPLE: tuple,
    Kind.DICT: dict,
    Kind.SET: set,
    Kind.FROZENSET: frozenset,
    Kind.RANGE: range,
    Kind.SLICE: slice,
    Kind.LIST_ITERATOR: type(iter([])),
    Kind.TUPLE_ITERATOR: type(iter(())),
    Kind.RANGE_ITERATOR: type(iter(range(0))),
    Kind.GENERATOR: GeneratorType,
}
_TYPES_OF_MODULES = {
    Kind.DEQUE: ("collections", "deque"),
    Kind.ARRAY: ("array", "array"),
    Kind.NDARRAY: ("numpy", "ndarray"),
    Kind.NUMPY_INT: ("numpy", "int64"),
    Kind.NUMPY_FLOAT: ("numpy", "float64"),
}
# CPython's Py_TPFLAGS_IMMUTABLETYPE, which no class that is written in Python has.
_IS_IMMUTABLE = 1 << 8


def is_builtin_type(candidate: object) -> bool:
    return isinstance(candidate, type) and bool(candidate.__flags__ & _IS_IMMUTABLE)


def type_of(kind: Kind) -> type | None:
    """None if the kind is not one type, or if its module is not imported."""
    if kind not in _TYPES_OF_MODULES:
        return _BUILTIN_TYPES.get(kind)
    module, name = _TYPES_OF_MODULES[kind]
    found: type | None = getattr(sys.modules.get(module), name, None)
    return found if found and is_builtin_type(found) and (found.__module__, found.__name__) == (module, name) else None


def types_of(kinds: Kind) -> list[type] | None:
    """None unless each of the kinds has a type."""
    found = [type_of(kind) for kind in kinds]
    types = [known for known in found if known]
    return list(dict.fromkeys(types)) if len(types) == len(found) else None


def kind_of_type(exact: type) -> Kind:
    """For `int`, all the sizes."""
    if exact is int:
        return INTS
    return next((kind for kind in Kind if type_of(kind) is exact), Kind.OTHER)


def describe(kinds: Kind) -> str:
    """The names of the types, as an annotation would give them."""
    names = []
    for kind in kinds & ~(Kind.UNSET | REMARKS):
        known = type_of(kind)
        names.append("None" if kind is Kind.NONE else known.__name__ if known else "object")
    return " | ".join(dict.fromkeys(names))
