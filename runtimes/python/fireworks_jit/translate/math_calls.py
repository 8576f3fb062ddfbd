"""The `math` module, and numpy's functions of one number.

A kernel calls the same C library as CPython does. A result that is not finite is a surprise, since that is how the
library says what CPython turns into an exception.
"""

from collections.abc import Callable

from ..kinds import FLOATS, WORDS, Kind, type_of
from .floats import as_real, guard_finite, magnitude
from .ir import REAL, WORD, Effects, Operand
from .operands import can_unbox, kinds_at, number_at, result_kinds
from .values import Number, Value
from .writer import Writer

_OF_C_LIBRARY = "acos asin atan cbrt cos cosh exp expm1 log log10 log2 sin sinh tan tanh"
_WORD_LIMIT = 2.0**63


def _real_argument(w: Writer, count: int) -> Operand | None:
    kinds = kinds_at(w, -1) if count == 1 else Kind.OTHER
    return as_real(w, number_at(w, -1)) if can_unbox(kinds) and kinds.is_within(WORDS | FLOATS) else None


def _of_one_real(
    compute: Callable[[Writer, Operand], Operand], kind: Kind = Kind.FLOAT
) -> Callable[[Writer, int], Value | None]:
    def intrinsic(w: Writer, count: int) -> Value | None:
        argument = _real_argument(w, count) if type_of(kind) else None
        if not argument:
            return None
        result = compute(w, argument)
        guard_finite(w, result)
        return Number(kind, result)

    return intrinsic


def _in_c_library(name: str) -> Callable[[Writer, Operand], Operand]:
    return lambda w, argument: w.call(name, REAL, argument, effects=Effects.NONE)


def _square_root(w: Writer, argument: Operand) -> Operand:
    return w.code.intrinsic("sqrt", REAL, argument)


def to_whole(w: Writer, rounding: str) -> Value | None:
    """`rounding` is one of LLVM's functions. numpy's integers are left out, as `floor` makes floats of them."""
    kinds = kinds_at(w, -1)
    is_too_large = result_kinds(w) & (Kind.WIDE_INT | Kind.VAST_INT | Kind.BIG_INT)
    if not can_unbox(kinds) or not kinds.is_within(Kind.INT | FLOATS) or is_too_large:
        return None
    number = number_at(w, -1)
    if number.is_integer:
        return number
    w.guard(w.code.compare("olt", magnitude(w, number.value), _WORD_LIMIT))
    return Number(Kind.INT, w.code.convert("fptosi", w.code.intrinsic(rounding, REAL, number.value), WORD))


def _rounded(rounding: str) -> Callable[[Writer, int], Value | None]:
    return lambda w, count: to_whole(w, rounding) if count == 1 else None


INTRINSICS: dict[str, Callable[[Writer, int], Value | None]] = {
    **{f"math:{name}": _of_one_real(_in_c_library(name)) for name in _OF_C_LIBRARY.split()},
    "math:sqrt": _of_one_real(_square_root),
    "math:fabs": _of_one_real(magnitude),
    "math:floor": _rounded("floor"),
    "math:ceil": _rounded("ceil"),
    "numpy:sqrt": _of_one_real(_square_root, Kind.NUMPY_FLOAT),
}
