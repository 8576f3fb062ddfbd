"""Single elements of numpy arrays with one or two dimensions, whose type is float64, int64 or bool."""

from ..kinds import FLOATS, WORDS, Kind, type_of
from . import fields
from .boxes import replace_operands
from .floats import as_real
from .ir import BYTE, REAL, WORD, Field, Operand, Region
from .operands import can_unbox, index_at, kinds_at, number_at, unbox
from .operators import truth_at
from .sequences import expect_kinds, guard_index
from .values import Deferred, Keeper, Number, Object, Recipe, Truth, Value
from .writer import Writer

# By numpy's typecode.
_ELEMENTS = {"d": REAL, "l": WORD, "?": BYTE}
_DIMENSIONS = {"vector": 1, "matrix": 2}
_EXTENT = Field(0, WORD, Region.HEADER)
_WRITEABLE = 0x400
# numpy sets this on an array that it may soon stop letting anyone write to.
_WARNS_ON_WRITE = -(2**31)


def _form(w: Writer) -> tuple[str, int] | None:
    """The typecode and the dimensions, if this instruction has seen only one sort of array, indexed by numbers."""
    if kinds_at(w, -2) is not Kind.NDARRAY or not type_of(Kind.NDARRAY) or len(w.site.details) != 1:
        return None
    ((label, typecode),) = w.site.details
    return (typecode, _DIMENSIONS[label]) if label in _DIMENSIONS and typecode in _ELEMENTS else None


def _as_index(w: Writer, part: Value) -> Operand | None:
    if isinstance(part, Object):
        kinds = Kind.NUMPY_INT if part.exact is type_of(Kind.NUMPY_INT) else Kind.INT
        return unbox(w, part, kinds | Kind.NEGATIVE).value
    is_whole = isinstance(part, Number) and part.kinds.is_within(WORDS)
    return w.code.convert("fptosi", part.value, WORD) if isinstance(part, Number) and is_whole else None


def _indexes(w: Writer) -> list[Operand] | None:
    key = w.stack[-1]
    if isinstance(key, Deferred) and key.recipe is Recipe.TUPLE:
        indexes = [_as_index(w, part) for part in key.parts]
        return None if None in indexes else [index for index in indexes if index]
    # A bool would be a mask.
    kinds = kinds_at(w, -1)
    return [index_at(w, -1)] if can_unbox(kinds) and kinds.is_within(WORDS) else None


def _locate(w: Writer, typecode: str, dimensions: int, indexes: list[Operand]) -> tuple[Operand, Operand]:
    """Gives the array, and the place that the indexes lead to. They may be fewer than its dimensions."""
    code = w.code
    container = w.stack[-2]
    if isinstance(container, Deferred) and container.recipe is Recipe.ROW:
        whole, row = container.parts
        assert isinstance(whole, Object) and isinstance(row, Number)
        array = whole.pointer
        indexes = [row.value, *indexes]
        dimensions += 1
    else:
        array = expect_kinds(w, -2).pointer
    form = code.load(array, fields.NUMPY_FORMAT)
    w.guard(
        code.all(
            code.compare("eq", code.load(array, fields.NUMPY_DIMENSIONS), dimensions),
            code.compare("eq", code.load(form, fields.NUMPY_TYPECODE), ord(typecode)),
            code.compare("ne", code.load(form, fields.NUMPY_BYTE_ORDER), ord(">")),
        )
    )
    place = code.load(array, fields.NUMPY_ITEMS)
    for axis, index in enumerate(indexes):
        size = code.load(code.nth_word(code.load(array, fields.NUMPY_SHAPE), axis), _EXTENT)
        stride = code.load(code.nth_word(code.load(array, fields.NUMPY_STRIDES), axis), _EXTENT)
        place = code.offset(place, code.combine("mul", guard_index(w, index, size), stride))
    return array, place


def get_item(w: Writer) -> bool:
    form = _form(w)
    indexes = form and _indexes(w)
    if not form or not indexes or len(indexes) > form[1]:
        return False
    typecode, dimensions = form
    if len(indexes) < dimensions:
        return _defer_row(w, typecode, indexes[0])
    element = w.code.load(_locate(w, typecode, dimensions, indexes)[1], Field(0, _ELEMENTS[typecode], Region.ELEMENT))
    if typecode == "?":
        replace_operands(w, 2, Truth(w.code.compare("ne", element, 0), is_numpy=True))
    else:
        replace_operands(w, 2, Number(Kind.NUMPY_FLOAT if typecode == "d" else Kind.NUMPY_INT, element))
    return True


def _defer_row(w: Writer, typecode: str, index: Operand) -> bool:
    """In `array[i][j]`, the row need never exist."""
    array = w.stack[-2]
    if not isinstance(array, Object) or array.keeper is Keeper.OWNED:
        return False
    pointer, _ = _locate(w, typecode, 2, [index])
    row = guard_index(w, index, w.code.load(w.code.load(pointer, fields.NUMPY_SHAPE), _EXTENT))
    replace_operands(w, 2, Deferred(Recipe.ROW, (w.stack[-2], Number(Kind.INT, row))))
    return True


def _element_to_store(w: Writer, typecode: str) -> Operand | None:
    value = w.stack[-3]
    if typecode == "?":
        is_truth = isinstance(value, Truth) or kinds_at(w, -3) is Kind.BOOL
        return w.code.convert("zext", truth_at(w, -3), BYTE) if is_truth else None
    kinds = kinds_at(w, -3)
    if not can_unbox(kinds) or not kinds.is_within(WORDS | FLOATS if typecode == "d" else WORDS):
        return None
    return as_real(w, number_at(w, -3)) if typecode == "d" else index_at(w, -3)


def set_item(w: Writer) -> bool:
    code = w.code
    form = _form(w)
    indexes = form and _indexes(w)
    if not form or not indexes or len(indexes) != form[1] or not (element := _element_to_store(w, form[0])):
        return False
    array, place = _locate(w, *form, indexes)
    flags = code.combine("and", code.load(array, fields.NUMPY_FLAGS), _WRITEABLE | _WARNS_ON_WRITE)
    w.guard(code.compare("eq", flags, _WRITEABLE))
    code.store(place, Field(0, element.type, Region.ELEMENT), element)
    replace_operands(w, 3)
    return True
