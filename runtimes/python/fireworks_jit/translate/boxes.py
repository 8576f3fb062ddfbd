"""Moves values between a kernel's variables and CPython's objects."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from ..shapes import BUILTIN_TYPES, ELEMENTS, NUMPY_TYPE_NAMES, Tag, genuine_numpy
from .values import NUMPY_SCALARS, Kind, Value, kind_tag
from .writer import Writer, held_in


def numpy_type(tag: Tag) -> Any:
    return getattr(genuine_numpy(), NUMPY_TYPE_NAMES[tag])


def _has_tag(out: Writer, obj: str, tag: Tag) -> str:
    if tag in ELEMENTS:
        return f"dtype_of({obj}) == {out.address(genuine_numpy().dtype(numpy_type(ELEMENTS[tag])))}"
    return f"type_of({obj}) == {out.address(numpy_type(tag) if tag in NUMPY_SCALARS else BUILTIN_TYPES[tag])}"


def unbox(out: Writer, obj: str, kinds: Iterable[Kind], borrowed: bool = False) -> Value:
    """Bails unless the object has one of the types. `borrowed` says that something else keeps it alive."""
    expected = held_in("", kinds)
    obj = out.temp(obj)

    def read(tag: Tag) -> Value:
        if tag is Tag.INT:
            return out.compute(tag, f"to_int(call, {obj})")
        if tag is Tag.FLOAT:
            return out.compute(tag, f"to_float({obj})")
        if tag is not Tag.OBJECT:
            out.emit(f"require({_has_tag(out, obj, tag)})")
        if tag >= Tag.STR:
            if not borrowed:
                out.emit(f"keep({out.slot()}, {obj})")
            return Value(frozenset(kind for kind in expected.kinds if kind_tag(kind) is tag), str(tag), obj)
        reader = {Tag.NP_INT: "peek", Tag.NP_FLOAT: "peek_real", Tag.NP_BOOL: "peek_byte"}.get(tag)
        return out.compute(tag, f"{reader}({obj} + 16)" if reader else f"{obj} == {id(True)}")

    return out.choose(
        [("" if tag is Tag.OBJECT else _has_tag(out, obj, tag), partial(read, tag)) for tag in expected.tags]
    )


def box(out: Writer, value: Value) -> str:
    """A new reference. Nothing that can bail may come between this and the code that places it."""

    def boxed(one: Value) -> Value:
        if one.tag in NUMPY_SCALARS:
            plain = {Tag.NP_BOOL: Tag.BOOL, Tag.NP_INT: Tag.INT, Tag.NP_FLOAT: Tag.FLOAT}[one.tag]
            code = f"new_reference({call_object(out, numpy_type(one.tag), [Value.of(plain, one.code)])})"
        elif one.tag >= Tag.STR:
            code = f"new_reference({one.word})"
        elif one.tag is Tag.NONE:
            code = str(id(None))
        else:
            code = f"box_{one.tag.name.lower()}({one.code})"
        return out.compute(Tag.INT, code)

    return out.dispatch(boxed, value).word


def constant(out: Writer, obj: object, tag: Tag = Tag.OBJECT) -> Value:
    return Value.of(tag, out.address(obj))


def call_object(out: Writer, function: object, arguments: Sequence[Value], keywords: tuple[str, ...] = ()) -> str:
    """Calls one of CPython's or numpy's C functions. The last arguments go by the names in `keywords`."""
    result = out.slot()
    slots = [out.slot() for _ in arguments]
    for slot, argument in zip(slots, arguments, strict=True):
        out.emit(f"place({slot}, {box(out, argument)})")
    count = len(arguments) - len(keywords)
    names = out.address(keywords) if keywords else 0
    return out.temp(f"call_object({result}, {out.address(function)}, {slots[0] if slots else 0}, {count}, {names})")
