"""Reads, writes and builds lists, tuples, text, dicts and arrays."""

import ast
import operator
import sys
from collections.abc import Hashable, Sequence

from ..shapes import ANY_KEY, ELEMENTS, Tag
from ..subset import Unsupported
from .arithmetic import index_code, real_code, refuse
from .boxes import box, call_object, unbox
from .values import INTEGERS, NONE, NUMBERS, Value, integer
from .writer import Writer

SEQUENCES = {Tag.LIST, Tag.TUPLE}


def length(out: Writer, value: Value) -> Value:
    if value.tag is Tag.RANGE:
        return unbox(out, call_object(out, len, [value]), [Tag.INT])
    if value.tag not in (*SEQUENCES, Tag.STR, Tag.DICT, *ELEMENTS):
        raise refuse("takes the length of", value)
    return out.compute(Tag.INT, f"{'array_length' if value.tag in ELEMENTS else 'length'}({value.word})")


def new_list(out: Writer, origin: Hashable, items: Sequence[Value] = ()) -> Value:
    made = out.compute(out.facts.container(origin, Tag.LIST), f"new_list({out.slot()})")
    for item in items:
        append(out, made, item)
    return made


def new_tuple(out: Writer, origin: Hashable, items: Sequence[Value]) -> Value:
    made = out.compute(out.facts.container(origin, Tag.TUPLE), f"new_tuple({out.slot()}, {len(items)})")
    for index, item in enumerate(items):
        out.facts.store(made, item.kinds, str(index))
        out.emit(f"place({made.word} + {24 + 8 * index}, {box(out, item)})")
    return made


def derived(out: Writer, origin: Hashable, tag: Tag, obj: str, *sources: Value) -> Value:
    """A list or tuple that CPython made from the items of others."""
    made = Value.of(out.facts.container(origin, tag), obj)
    for source in sources:
        out.facts.store(made, out.facts.load(source))
    return made


def before_reshaping(out: Writer, target: Value, start: str = "0") -> None:
    """Has the undo log save a list from `start` on, if the caller can see that list."""
    if target.foreign:
        out.emit(f"save_from(call, {target.word}, {start})")


def append(out: Writer, target: Value, item: Value) -> Value:
    before_reshaping(out, target, f"length({target.word})")
    out.facts.store(target, item.kinds)
    out.emit(f"append({target.word}, {box(out, item)})")
    return NONE


def extend(out: Writer, target: Value, more: Value) -> Value:
    if more.tag not in SEQUENCES:
        raise refuse("extends a list with", more)
    before_reshaping(out, target, f"length({target.word})")
    out.facts.store(target, out.facts.load(more))
    call_object(out, list.extend, [target, more])
    return target


def combine(out: Writer, origin: Hashable, how: ast.operator, a: Value, b: Value) -> Value:
    """`+` and `*` on sequences."""
    sequence, other = (a, b) if a.tag in SEQUENCES else (b, a)
    if isinstance(how, ast.Add) and a.tag is b.tag:
        return derived(out, origin, a.tag, call_object(out, operator.concat, [a, b]), a, b)
    if isinstance(how, ast.Mult) and other.tag is Tag.INT:
        return derived(out, origin, sequence.tag, call_object(out, operator.mul, [a, b]), sequence)
    raise refuse("does arithmetic on", a, b)


def key_of(index: ast.expr) -> str:
    """Under which key a container's type lists the item."""
    return str(index.value) if isinstance(index, ast.Constant) else ANY_KEY


def load_item(
    out: Writer, origin: Hashable, source: Value, index: Value, key: str = ANY_KEY, borrowed: bool = False
) -> Value:
    if source.tag in ELEMENTS:
        return load_element(out, origin, source, [index])
    if source.tag is Tag.DICT:
        found = find_in_dict(out, source, index)
        out.emit(f"require({found} != 0)")
        return unbox(out, found, out.facts.load(source, key), borrowed)
    if source.tag not in (*SEQUENCES, Tag.STR, Tag.RANGE):
        raise refuse("takes items from", source)
    at = index_code(out, index)
    if source.tag in SEQUENCES:
        kinds = out.facts.load(source, key if source.tag is Tag.TUPLE else ANY_KEY)
        return unbox(out, f"peek({source.tag.name.lower()}_slot({source.word}, {at}))", kinds, borrowed)
    item = f"sequence_item({out.slot()}, {source.word}, {at})"
    return out.compute(Tag.STR, item) if source.tag is Tag.STR else unbox(out, item, [Tag.INT])


def find_in_dict(out: Writer, mapping: Value, key: Value) -> str:
    if not set(key.tags) <= {Tag.INT, Tag.STR}:
        raise Unsupported("looks up a key that is not an int or a str")
    held = out.temp(f"place({out.slot()}, {box(out, key)})")
    return out.temp(f"find_in_dict({mapping.word}, {held})")


def store_item(out: Writer, target: Value, index: Value, item: Value) -> Value:
    if target.tag in ELEMENTS:
        return store_element(out, target, [index], item)
    if target.tag is not Tag.LIST:
        raise refuse("assigns into", target)
    at = index_code(out, index)
    if target.foreign:
        out.emit(f"save_item(call, {target.word}, {at}, length({target.word}))")
    slot = out.temp(f"list_slot({target.word}, {at})")
    out.facts.store(target, item.kinds)

    def put(one: Value) -> Value:
        if one.tag in (Tag.INT, Tag.FLOAT):
            out.emit(f"place_{one.tag.name.lower()}({slot}, {one.code})")
        else:
            out.emit(f"place({slot}, {box(out, one)})")
        return NONE

    return out.dispatch(put, item)


def make_slice(out: Writer, bounds: Sequence[Value]) -> Value:
    checked = [bound if bound.tags == [Tag.NONE] else integer(index_code(out, bound)) for bound in bounds]
    return Value.of(Tag.OBJECT, call_object(out, slice, checked))


def load_slice(out: Writer, origin: Hashable, part: Value, source: Value) -> Value:
    if source.tag not in (*SEQUENCES, Tag.STR):
        raise refuse("slices", source)
    sliced = call_object(out, operator.getitem, [source, part])
    return Value.of(Tag.STR, sliced) if source.tag is Tag.STR else derived(out, origin, source.tag, sliced, source)


def store_slice(out: Writer, part: Value, target: Value, items: Value) -> Value:
    if target.tag is not Tag.LIST or items.tag not in SEQUENCES:
        raise refuse("assigns to a slice, with", target, items)
    before_reshaping(out, target)
    out.facts.store(target, out.facts.load(items))
    call_object(out, operator.setitem, [target, part, items])
    return NONE


def rank_of(array: Value) -> int:
    ranks = {rank for container in array.containers for rank in container.ranks}
    if len(ranks) != 1:
        raise Unsupported("mixes arrays with different numbers of dimensions")
    return ranks.pop()


def _element_address(out: Writer, array: Value, positions: Sequence[str]) -> str:
    if array.tag not in ELEMENTS or len(positions) != rank_of(array):
        raise refuse("does not pick a single number from", array)
    start = out.temp(f"array_start({array.word}, {len(positions)})")
    return out.temp(" + ".join([start, *(f"array_offset({array.word}, {n}, {at})" for n, at in enumerate(positions))]))


def load_element(out: Writer, origin: Hashable, array: Value, indices: Sequence[Value]) -> Value:
    positions = [index_code(out, index) for index in indices]
    if array.tag in ELEMENTS and len(positions) == 1 and rank_of(array) > 1:
        rank = rank_of(array)
        row = out.facts.container((origin, rank), array.tag)
        row.ranks.add(rank - 1)
        if array.foreign:
            out.facts.expose([row])
        out.emit(f"array_start({array.word}, {rank})")
        return out.compute(
            row, f"sequence_item({out.slot()}, {array.word}, position({positions[0]}, array_length({array.word})))"
        )
    address = _element_address(out, array, positions)
    reader = {Tag.BOOL_ARRAY: "peek_byte({}) != 0", Tag.INT_ARRAY: "peek({})", Tag.FLOAT_ARRAY: "peek_real({})"}
    return out.compute(ELEMENTS[array.tag], reader[array.tag].format(address))


def store_element(out: Writer, array: Value, indices: Sequence[Value], item: Value) -> Value:
    positions = [index_code(out, index) for index in indices]
    address = _element_address(out, array, positions)
    out.emit(f"require_writeable({array.word})")
    if array.foreign:
        out.emit(f"save_item(call, {array.word}, {positions[0]}, array_length({array.word}))")

    def put(one: Value) -> Value:
        if one.tag not in NUMBERS:
            raise refuse("fills an array with", one)
        if array.tag is Tag.FLOAT_ARRAY:
            # The bits of a NaN depend on the order of operands, which LLVM is free to change.
            number = out.temp(real_code(one))
            out.emit(f"require({number} == {number})", f"poke_real({address}, {number})")
        elif array.tag is Tag.BOOL_ARRAY:
            out.emit(f"poke_byte({address}, {one.code} != 0)")
        else:
            out.emit(f"poke({address}, {one.word if one.tag in INTEGERS else f'real_trunc({one.real})'})")
        return NONE

    return out.dispatch(put, item)


def load_attribute(out: Writer, origin: Hashable, name: str, source: Value) -> Value:
    if source.tag in ELEMENTS and name in ("shape", "size", "ndim"):
        found = call_object(out, operator.attrgetter(name), [source])
        if name != "shape":
            return unbox(out, found, [Tag.INT])
        shape = Value.of(out.facts.container(origin, Tag.TUPLE), found)
        out.facts.store(shape, [Tag.INT])
        return shape
    kinds = out.facts.load(source, name) if source.tag is Tag.OBJECT else set()
    if not kinds:
        raise refuse(f"reads `.{name}`, which is not a stored value, from", source)
    attribute = f"stored_attribute({out.slot()}, {source.word}, {out.address(sys.intern(name))})"
    return unbox(out, attribute, kinds, borrowed=True)
