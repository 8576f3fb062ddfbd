"""Calls of functions and methods that are written in C.

The commonest are done in the kernel itself. Each of those is given the number of its arguments, and gives the result,
or None if it has nothing for their kinds.
"""

import ctypes
from collections.abc import Callable
from types import BuiltinFunctionType

from ..kinds import FLOATS, WORDS, Kind, types_of
from ..profile import find_builtin, name_of_builtin
from . import fields, floats, integers, math_calls, sequences, text
from .boxes import as_object, replace_operands
from .call_out import call_out
from .comparisons import compare_numbers
from .ir import FALSE, POINTER, WORD, Effects, constant
from .operands import (
    as_mixed,
    can_unbox,
    expect_identity,
    expect_plain,
    expect_type,
    guard_not_nan,
    index_at,
    is_index,
    kinds_at,
    number_at,
)
from .specials import type_at
from .values import WORD_BITS, Deferred, Keeper, Number, Object, Recipe, Truth, Value, constant_object
from .writer import Writer

type Intrinsic = Callable[[Writer, int], Value | None]

_MAX_RANGE_BITS = 62
_MAX_CODE_POINT = 0x10FFFF
_MAX_OBSERVED_ARGUMENTS = 3

# Given built-in types, these neither call the user's code nor look at their caller. Nor do the methods of those types.
_QUIET_FUNCTIONS = """
    abs all any bin bool bytearray bytes chr dict divmod enumerate float frozenset hash hex int iter len list max min
    ord pow range repr reversed round set sorted str sum tuple zip
"""
_QUIET_OWNERS = """
    builtins:bytearray. builtins:bytes. builtins:dict. builtins:float. builtins:frozenset. builtins:int. builtins:list.
    builtins:set. builtins:str. builtins:tuple. collections:deque. math: _bisect: _heapq: _random:Random.random
    _random:Random.getrandbits
"""


def _is_quiet(name: str) -> bool:
    return name.removeprefix("builtins:") in _QUIET_FUNCTIONS.split() or name.startswith(tuple(_QUIET_OWNERS.split()))


def _numbers(w: Writer, count: int) -> list[Number] | None:
    """The arguments, if all are numbers. None of them is a bool, so a result may be one of them."""
    if count > _MAX_OBSERVED_ARGUMENTS:
        return None
    kinds = [kinds_at(w, index) for index in range(-count, 0)]
    if not all(can_unbox(each) and Kind.BOOL not in each for each in kinds):
        return None
    return [number_at(w, index) for index in range(-count, 0)]


def _len(w: Writer, count: int) -> Value | None:
    is_sized = count == 1 and kinds_at(w, -1) in sequences.SIZED and types_of(kinds_at(w, -1))
    return Number(Kind.INT, sequences.size_at(w, -1)) if is_sized else None


def _abs(w: Writer, count: int) -> Value | None:
    numbers = _numbers(w, count) if count == 1 else None
    if not numbers or Kind.WIDE_INT in numbers[0].kinds:
        return None
    (number,) = numbers
    if not number.is_integer:
        return Number(number.kinds, floats.magnitude(w, number.value), tag=number.tag)
    opposite = integers.checked(w, "sub", constant(WORD, 0), number.value)
    return Number(number.kinds, w.code.select(w.code.compare("slt", number.value, 0), opposite, number.value))


def _extreme(symbol: str) -> Intrinsic:
    """`min` or `max`: a later argument wins only if it is strictly better."""

    def choose(w: Writer, count: int) -> Value | None:
        numbers = _numbers(w, count) if count >= 2 else None
        if not numbers or any(Kind.WIDE_INT in number.kinds for number in numbers):
            return None
        for number in numbers:
            guard_not_nan(w, number)
        best, *others = numbers
        for other in others:
            is_better = compare_numbers(w, symbol, other, best)
            assert is_better
            kinds = best.kinds | other.kinds
            if kinds.is_single:
                best = Number(kinds, w.code.select(is_better, other.value, best.value))
            else:
                one, another = as_mixed(w, other, kinds), as_mixed(w, best, kinds)
                tag = w.code.select(is_better, one.tag_operand, another.tag_operand)
                best = Number(kinds, w.code.select(is_better, one.value, another.value), tag=tag)
        return best

    return choose


def _int(w: Writer, count: int) -> Value | None:
    return math_calls.to_whole(w, "trunc") if count == 1 else None


def _round(w: Writer, count: int) -> Value | None:
    return math_calls.to_whole(w, "roundeven") if count == 1 else None


def _float(w: Writer, count: int) -> Value | None:
    numbers = _numbers(w, count) if count == 1 else None
    if not numbers or not numbers[0].kinds.is_within(WORDS | FLOATS):
        return None
    guard_not_nan(w, numbers[0])
    return Number(Kind.FLOAT, floats.as_real(w, numbers[0]))


def _divmod(w: Writer, count: int) -> Value | None:
    numbers = _numbers(w, count) if count == 2 else None
    if not numbers or any(number.kinds is not Kind.INT for number in numbers):
        return None
    return Deferred(Recipe.TUPLE, integers.divide_words(w, *numbers))


def _ord(w: Writer, count: int) -> Value | None:
    if count != 1 or kinds_at(w, -1) is not Kind.STR:
        return None
    w.guard(w.code.compare("eq", sequences.size_at(w, -1), 1))
    return Number(Kind.INT, text.code_point_at(w, as_object(w, -1), constant(WORD, 0)), bits=22)


def _chr(w: Writer, count: int) -> Value | None:
    if count != 1 or not is_index(kinds_at(w, -1)):
        return None
    code_point = index_at(w, -1)
    w.guard(w.code.compare("ule", code_point, _MAX_CODE_POINT))
    return text.character(w, code_point)


def _range(w: Writer, count: int) -> Value | None:
    """In the head of a loop, the range itself is never needed. GET_ITER gives an iterator back as it is."""
    is_wanted = w.following.name == "GET_ITER" and 1 <= count <= 3
    if not is_wanted or not all(is_index(kinds_at(w, index)) for index in range(-count, 0)):
        return None
    code = w.code
    given = [index_at(w, index) for index in range(-count, 0)]
    start, stop, step, *_ = [constant(WORD, 0)] * (count == 1) + given + [constant(WORD, 1)]
    limit = 2 ** (_MAX_RANGE_BITS - 1)
    fits = (code.compare("ult", code.combine("add", bound, limit), 2 * limit) for bound in given)
    w.guard(code.all(code.compare("ne", step, 0), *fits))
    iterator = w.call("fw_range_iterator", POINTER, start, stop, step, effects=Effects.ALLOCATES)
    return Object(iterator, Keeper.OWNED, type(iter(range(0))))


def _isinstance(w: Writer, count: int) -> Value | None:
    if count != 2:
        return None
    answer = w.call("fw_is_subclass", WORD, type_at(w, -2), as_object(w, -1).pointer, effects=Effects.READS)
    w.guard(w.code.compare("sge", answer, 0))
    return Truth(w.code.compare("ne", answer, 0))


def _bit_length(w: Writer, count: int) -> Value | None:
    if count != 1 or kinds_at(w, -1) is not Kind.INT or not isinstance(size := _abs(w, 1), Number):
        return None
    leading_zeros = w.code.intrinsic("ctlz", WORD, size.value, FALSE)
    return Number(Kind.INT, w.code.combine("sub", constant(WORD, WORD_BITS), leading_zeros), bits=8)


_INTRINSICS: dict[str, Intrinsic] = {
    "builtins:abs": _abs,
    "builtins:chr": _chr,
    "builtins:divmod": _divmod,
    "builtins:float": _float,
    "builtins:int": _int,
    "builtins:int.bit_length": _bit_length,
    "builtins:isinstance": _isinstance,
    "builtins:len": _len,
    "builtins:max": _extreme(">"),
    "builtins:min": _extreme("<"),
    "builtins:ord": _ord,
    "builtins:range": _range,
    "builtins:round": _round,
    **math_calls.INTRINSICS,
}


def _identify(w: Writer, index: int) -> tuple[str, bool] | None:
    """Guards which builtin the callable is. Gives its name, and whether it is a method that is bound to its object."""
    called = w.stack[index]
    if isinstance(called, Object) and called.known:
        return name_of_builtin(called.known[0]), False
    if len(w.site.details) != 1:
        return None
    ((label, name),) = w.site.details
    builtin = find_builtin(name) if label in ("builtin", "bound builtin") else None
    if builtin is None or not (name in _INTRINSICS or _is_quiet(name)):
        return None
    if label == "builtin":
        expect_identity(w, index, builtin)
        return name, False
    definition = ctypes.c_void_p.from_address(id(builtin) + fields.DESCRIPTOR_DEFINITION.offset).value or 0
    actual = w.code.load(expect_type(w, index, BuiltinFunctionType).pointer, fields.BUILTIN_DEFINITION)
    w.guard(w.code.compare("eq", actual, definition))
    return name, True


def translate(w: Writer, count: int, has_self: bool) -> bool:
    """Says whether it has made the call."""
    identity = _identify(w, -2 - count)
    if not identity:
        return False
    name, is_bound = identity
    if name == "builtins:list.append" and has_self and count == 1 and kinds_at(w, -2) is Kind.LIST:
        sequences.append(w, expect_type(w, -2, list).pointer)
        replace_operands(w, 2, constant_object(None))
        return True
    if name in _INTRINSICS and not is_bound and (result := _INTRINSICS[name](w, count + has_self)):
        w.note_computing()
        replace_operands(w, 2 + count, result)
        return True
    if not _is_quiet(name) or not expect_plain(w, count):
        return False
    w.push(call_out(w, "fw_call_quietly", 2 + count, is_quiet=True))
    return True
