"""`bytes`, `bytearray` and `array.array`, whose items are machine numbers."""

from typing import NamedTuple

from ..kinds import FLOATS, Kind, type_of
from . import fields
from .boxes import replace_operands
from .floats import as_real
from .ir import REAL, WORD, Field, Operand, Region
from .operands import can_unbox, index_at, is_index, kinds_at, number_at
from .sequences import expect_kinds, guard_index
from .values import WORD_BITS, Number
from .writer import Writer


class _Format(NamedTuple):
    bits: int
    is_signed: bool = True
    is_real: bool = False

    @property
    def element(self) -> Field:
        return Field(0, REAL if self.is_real else f"i{self.bits}", Region.ELEMENT)


# By the typecode of an array.
_FORMATS = {
    "b": _Format(8),
    "B": _Format(8, is_signed=False),
    "h": _Format(16),
    "H": _Format(16, is_signed=False),
    "i": _Format(32),
    "I": _Format(32, is_signed=False),
    "l": _Format(64),
    "q": _Format(64),
    "d": _Format(64, is_real=True),
}


def _typecode(w: Writer, accepted: Kind) -> str | None:
    kinds = kinds_at(w, -2)
    if not kinds.is_single or kinds not in accepted or not type_of(kinds) or not is_index(kinds_at(w, -1)):
        return None
    typecodes = w.site.subjects("array") if kinds is Kind.ARRAY else ["B"]
    return typecodes[0] if len(typecodes) == 1 and typecodes[0] in _FORMATS else None


def _place_of_item(w: Writer, typecode: str) -> Operand:
    code = w.code
    kind = kinds_at(w, -2)
    buffer = expect_kinds(w, -2).pointer
    if kind is Kind.ARRAY:
        actual = code.load(code.load(buffer, fields.ARRAY_FORMAT), fields.ARRAY_TYPECODE)
        w.guard(code.compare("eq", actual, ord(typecode)))
    position = guard_index(w, index_at(w, -1), code.load(buffer, fields.SIZE))
    if kind is Kind.BYTES:
        items = code.offset(buffer, fields.BYTES_ITEMS_OFFSET)
    else:
        items = code.load(buffer, fields.ARRAY_ITEMS if kind is Kind.ARRAY else fields.BYTEARRAY_ITEMS)
    return code.offset(items, code.combine("mul", position, _FORMATS[typecode].bits // 8))


def get_item(w: Writer) -> bool:
    typecode = _typecode(w, Kind.BYTES | Kind.BYTEARRAY | Kind.ARRAY)
    if not typecode:
        return False
    form = _FORMATS[typecode]
    item = w.code.load(_place_of_item(w, typecode), form.element)
    if form.is_real:
        replace_operands(w, 2, Number(Kind.FLOAT, item))
    else:
        whole = w.code.convert("sext" if form.is_signed else "zext", item, WORD)
        replace_operands(w, 2, Number(Kind.INT, whole, min(form.bits + 1, WORD_BITS)))
    return True


def set_item(w: Writer) -> bool:
    code = w.code
    typecode = _typecode(w, Kind.BYTEARRAY | Kind.ARRAY)
    if not typecode:
        return False
    form = _FORMATS[typecode]
    kinds = kinds_at(w, -3)
    if not can_unbox(kinds) or not kinds.is_within(Kind.INT | Kind.BOOL | (FLOATS if form.is_real else Kind.INT)):
        return False
    place = _place_of_item(w, typecode)
    number = number_at(w, -3)
    if form.is_real:
        item = as_real(w, number)
    else:
        item = code.convert("trunc", number.value, form.element.type)
        w.guard(code.compare("eq", code.convert("sext" if form.is_signed else "zext", item, WORD), number.value))
    code.store(place, form.element, item)
    replace_operands(w, 3)
    return True
