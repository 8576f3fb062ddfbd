"""Lists and tuples: their items, slices and sizes, and building and unpacking them."""

from collections.abc import Callable, Sequence

from ..bytecode import Instruction
from ..kinds import PLAIN, Kind, types_of
from . import fields
from .boxes import as_object, own, release, replace_operands, stop_borrowing, store_in_scratch, store_reference
from .call_out import call_out, left_in_scratch, operate, run_operation
from .ir import NULL_POINTER, POINTER, WORD, Operand, address_of, constant
from .operands import expect_type, guard_not_nan, has_type, index_at, is_index, is_never_negative, kinds_at
from .values import Deferred, Keeper, Number, Object, Recipe, Value, is_none
from .writer import Handler, Unreached, Writer

SEQUENCES = Kind.LIST | Kind.TUPLE
# The field that holds the length.
SIZED = {
    Kind.LIST: fields.SIZE,
    Kind.TUPLE: fields.SIZE,
    SEQUENCES: fields.SIZE,
    Kind.BYTES: fields.SIZE,
    Kind.BYTEARRAY: fields.SIZE,
    Kind.ARRAY: fields.SIZE,
    Kind.DEQUE: fields.SIZE,
    Kind.STR: fields.TEXT_LENGTH,
    Kind.DICT: fields.DICT_SIZE,
    Kind.SET: fields.SET_SIZE,
    Kind.FROZENSET: fields.SET_SIZE,
}
# Stands for a bound that a slice leaves out, as in native/sequences.c.
_MISSING = constant(WORD, -(2**63))
_MAX_DEFERRED_ITEMS = 8


def expect_kinds(w: Writer, index: int) -> Object:
    """Guards that the operand has one of the kinds that it was seen to have, each of which is a type."""
    types = types_of(kinds_at(w, index))
    if not types:
        # The profile is from a machine that had imported a module that this one has not.
        raise Unreached
    return expect_type(w, index, *types)


def size_at(w: Writer, index: int) -> Operand:
    size = SIZED[kinds_at(w, index)]
    return w.code.load(expect_kinds(w, index).pointer, size)


def guard_index(w: Writer, index: Operand, size: Operand) -> Operand:
    """Gives the position from the start. The index, or the tuple that holds it, is on top of the stack."""
    code = w.code
    if is_never_negative(w, -1):
        # With no second path, LLVM can take the check out of a loop.
        w.guard(code.compare("ult", index, size))
        return index

    def from_start(require: Callable[[Operand], None]) -> Operand:
        require(code.compare("ult", index, size))
        return index

    def from_end() -> Operand:
        position = code.combine("add", index, size)
        w.guard(code.compare("ult", position, size))
        return position

    return w.first_that_works(from_start, from_end)


def items_of(w: Writer, sequence: Object) -> Operand:
    """The sequence is a list or a tuple."""
    code = w.code
    if sequence.exact is list:
        return code.load(sequence.pointer, fields.LIST_ITEMS)
    in_tuple = code.offset(sequence.pointer, fields.TUPLE_ITEMS_OFFSET)
    if sequence.exact is tuple:
        return in_tuple
    return code.select(has_type(w, sequence.pointer, [list]), code.load(sequence.pointer, fields.LIST_ITEMS), in_tuple)


def _place_of_item(w: Writer) -> Operand:
    sequence = expect_kinds(w, -2)
    position = guard_index(w, index_at(w, -1), w.code.load(sequence.pointer, fields.SIZE))
    return w.code.nth_word(items_of(w, sequence), position)


def _bound(w: Writer, value: Value, index: int | None) -> Operand | None:
    """A bound of a slice as a machine number. `index` is its place on the stack, if it has one."""
    if is_none(value):
        return _MISSING
    if isinstance(value, Number) and value.kinds is Kind.INT:
        whole = value.value
    elif index is not None and is_index(kinds_at(w, index)):
        whole = index_at(w, index)
    else:
        return None
    w.guard(w.code.compare("ne", whole, _MISSING))
    return whole


def _bounds_on_stack(w: Writer, count: int) -> list[Operand] | None:
    bounds = [_bound(w, w.stack[index], index) for index in range(-count, 0)]
    return None if None in bounds else [bound for bound in bounds if bound]


def _slice_list(w: Writer, operand_count: int, bounds: Sequence[Operand]) -> None:
    source = expect_type(w, -operand_count, list)
    step = w.code.select(w.code.compare("eq", bounds[2], _MISSING), constant(WORD, 1), bounds[2])
    w.guard(w.code.compare("ne", step, 0))
    made = w.call("fw_slice_list", POINTER, source.pointer, bounds[0], bounds[1], step)
    w.guard(w.code.compare("ne", made, 0))
    replace_operands(w, operand_count, Object(made, Keeper.OWNED, list))


def get_item(w: Writer) -> bool:
    container, key = w.stack[-2:]
    if isinstance(container, Deferred) and container.recipe is Recipe.TUPLE and isinstance(key, Number):
        if key.known not in range(-len(container.parts), len(container.parts)) or not isinstance(key.known, int):
            return False
        replace_operands(w, 2, container.parts[key.known])
        return True
    kinds = kinds_at(w, -2)
    if kinds is Kind.LIST and isinstance(key, Deferred) and key.recipe is Recipe.SLICE:
        bounds = [_bound(w, part, None) or _MISSING for part in key.parts]
        _slice_list(w, 2, [*bounds, _MISSING])
        return True
    if not kinds.is_within(SEQUENCES) or not is_index(kinds_at(w, -1)):
        return False
    replace_operands(w, 2, Object(w.code.load(_place_of_item(w), fields.ITEM), Keeper.HEAP))
    return True


def set_item(w: Writer) -> bool:
    if kinds_at(w, -2) is not Kind.LIST or not is_index(kinds_at(w, -1)):
        return False
    release(w, store_reference(w, _place_of_item(w), -3, may_be_empty=False))
    replace_operands(w, 3)
    return True


def _binary_slice(w: Writer, _: Instruction) -> None:
    if kinds_at(w, -3) is Kind.LIST and (bounds := _bounds_on_stack(w, 2)):
        return _slice_list(w, 3, [*bounds, _MISSING])
    w.push(operate(w, "fw_slice", 3))


def _store_slice(w: Writer, _: Instruction) -> None:
    if kinds_at(w, -3) is not Kind.LIST or not (bounds := _bounds_on_stack(w, 2)):
        operate(w, "fw_store_slice", 4)
        return
    # The profile does not reach down to the new items. Any other iterable is rare, and may run code of the user's.
    items = w.stack[-4]
    if not (isinstance(items, Object) and items.exact in (list, tuple)):
        operate(w, "fw_store_slice", 4)
        return
    expect_type(w, -3, list)
    operands = [own(w, -4).pointer, own(w, -3).pointer, *bounds]
    replace_operands(w, 2)
    stop_borrowing(w)
    w.pop(2)
    run_operation(w, "fw_replace_in_list", operands, NULL_POINTER)


def _build_slice(w: Writer, instruction: Instruction) -> None:
    count = instruction.argument
    is_for_list = w.following.name == "BINARY_SUBSCR" and w.scope.function.site(w.following).operands[1] is Kind.LIST
    if not is_for_list or not (bounds := _bounds_on_stack(w, count)):
        return w.push(call_out(w, "fw_build_slice", count, is_quiet=True, exact=slice))
    parts = [
        value if is_none(value) else Number(Kind.INT, bound)
        for value, bound in zip(w.stack[-count:], bounds, strict=True)
    ]
    replace_operands(w, count, Deferred(Recipe.SLICE, tuple(parts)))


def _build_tuple(w: Writer, instruction: Instruction) -> None:
    count = instruction.argument
    parts = w.stack[len(w.stack) - count :]
    can_wait = not any(
        isinstance(part, Deferred) or (isinstance(part, Object) and part.keeper is Keeper.OWNED) for part in parts
    )
    is_taken_apart_soon = w.following.name in ("BINARY_SUBSCR", "STORE_SUBSCR", "UNPACK_SEQUENCE", "COPY")
    is_returned_inline = w.following.name == "RETURN_VALUE" and w.is_inlining
    if not can_wait or not 0 < count <= _MAX_DEFERRED_ITEMS or not (is_taken_apart_soon or is_returned_inline):
        return w.push(build(w, "fw_build_tuple", count, tuple))
    for part in parts:
        guard_not_nan(w, part)
    w.push(Deferred(Recipe.TUPLE, tuple(w.pop(count))))


def build(w: Writer, name: str, count: int, exact: type) -> Object:
    """For a container whose making cannot fail. Nothing is released, so the rest of the stack may go on borrowing."""
    pointers = [own(w, index).pointer for index in range(-count, 0)]
    w.pop(count)
    return Object(w.call(name, POINTER, store_in_scratch(w, pointers), count), Keeper.OWNED, exact)


def _unpack(w: Writer, instruction: Instruction) -> None:
    count = instruction.argument
    value = w.stack[-1]
    if isinstance(value, Deferred) and value.recipe is Recipe.TUPLE and len(value.parts) == count:
        return replace_operands(w, 1, *reversed(value.parts))
    kinds = kinds_at(w, -1)
    if not kinds.is_within(SEQUENCES):
        is_quiet = kinds.is_within(PLAIN) and bool(expect_kinds(w, -1))
        call_out(w, "fw_unpack", 1, constant(POINTER, count), is_quiet=is_quiet, room=count)
        return w.push(*(left_in_scratch(w, position) for position in range(count)))
    sequence = expect_kinds(w, -1)
    w.guard(w.code.compare("eq", w.code.load(sequence.pointer, fields.SIZE), count))
    items = items_of(w, sequence)
    loaded = [w.code.load(w.code.nth_word(items, position), fields.ITEM) for position in reversed(range(count))]
    replace_operands(w, 1, *(Object(item, Keeper.HEAP) for item in loaded))


def append(w: Writer, target: Operand) -> None:
    """Moves the top of the stack to the end of a list."""
    code = w.code
    item = own(w, -1).pointer
    w.pop(1)
    size = code.load(target, fields.SIZE)

    def in_spare_room(require: Callable[[Operand], None]) -> Operand:
        require(code.compare("slt", size, code.load(target, fields.LIST_CAPACITY)))
        code.store(code.nth_word(code.load(target, fields.LIST_ITEMS), size), fields.ITEM, item)
        code.store(target, fields.SIZE, code.combine("add", size, 1))
        return address_of(None)

    w.first_that_works(in_spare_room, lambda: run_operation(w, "fw_append", [item], target))


def _list_extend(w: Writer, instruction: Instruction) -> None:
    operate(w, "fw_extend", 1, as_object(w, -1 - instruction.argument).pointer)


HANDLERS: dict[str, Handler] = {
    "BINARY_SLICE": _binary_slice,
    "STORE_SLICE": _store_slice,
    "BUILD_SLICE": _build_slice,
    "BUILD_TUPLE": _build_tuple,
    "BUILD_LIST": lambda w, instruction: w.push(build(w, "fw_build_list", instruction.argument, list)),
    "UNPACK_SEQUENCE": _unpack,
    "LIST_APPEND": lambda w, instruction: append(w, as_object(w, -1 - instruction.argument).pointer),
    "LIST_EXTEND": _list_extend,
}
