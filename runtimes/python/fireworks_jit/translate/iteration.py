"""`for` loops. The iterators are CPython's own, so the interpreter can take one over between any two passes."""

import sys
from dataclasses import replace

import _fireworks_jit as native

from ..bytecode import Instruction
from ..kinds import Kind, type_of
from . import fields
from .boxes import as_object, own, release, store_reference
from .call_out import call_out, left_in_scratch
from .ir import POINTER, WORD, Effects, constant
from .merges import join
from .operands import expect_plain, has_type, kinds_at
from .sequences import expect_kinds, items_of
from .state import Edge
from .values import Keeper, Number, Object
from .writer import Handler, Writer

_ITERATORS = {Kind.LIST: Kind.LIST_ITERATOR, Kind.TUPLE: Kind.TUPLE_ITERATOR}
_OWN_ITERATORS = Kind.LIST_ITERATOR | Kind.TUPLE_ITERATOR | Kind.RANGE_ITERATOR
_PLAIN_ITERATORS = _OWN_ITERATORS | Kind.PLAIN_ITERATOR


def _get_iterator(w: Writer, _: Instruction) -> None:
    kinds = kinds_at(w, -1)
    if kinds.is_within(_OWN_ITERATORS | Kind.GENERATOR):
        expect_kinds(w, -1)
        return
    is_quiet = expect_plain(w, 1)
    exact = type_of(_ITERATORS[kinds]) if kinds in _ITERATORS else None
    get_iterator = constant(POINTER, native.find_symbol("PyObject_GetIter"))
    w.push(call_out(w, "fw_apply", 1, get_iterator, is_quiet=is_quiet, exact=exact))


def _next_in_range(w: Writer) -> list[Edge]:
    code = w.code
    iterator = expect_kinds(w, -1).pointer
    left = code.load(iterator, fields.RANGE_LEFT)
    ended = w.fork(code.compare("sgt", left, 0))
    value = code.load(iterator, fields.RANGE_NEXT)
    code.store(iterator, fields.RANGE_NEXT, code.combine("add", value, code.load(iterator, fields.RANGE_STEP)))
    code.store(iterator, fields.RANGE_LEFT, code.combine("sub", left, 1))
    w.push(Number(Kind.INT, value))
    return [ended]


def _next_in_sequence(w: Writer, exact: type) -> list[Edge]:
    code = w.code
    iterator = expect_kinds(w, -1).pointer
    sequence = Object(code.load(iterator, fields.ITERATOR_SEQUENCE), Keeper.HEAP, exact)
    had_ended = w.fork(code.compare("ne", sequence.pointer, 0), likely=True)
    index = code.load(iterator, fields.ITERATOR_INDEX)
    ends = w.fork(code.compare("ult", index, code.load(sequence.pointer, fields.SIZE)))
    code.store(iterator, fields.ITERATOR_INDEX, code.combine("add", index, 1))
    w.push(Object(code.load(code.nth_word(items_of(w, sequence), index), fields.ITEM), Keeper.HEAP))

    going_on = w.suspend()
    # An iterator that has ended lets go of its sequence, and stays ended even if that grows.
    w.resume(ends)
    code.store(iterator, fields.ITERATOR_SEQUENCE, 0)
    if exact is list:
        code.store(iterator, fields.ITERATOR_INDEX, -1)
    release(w, replace(sequence, keeper=Keeper.OWNED))
    ends = w.suspend()
    w.resume(going_on)
    return [had_ended, ends]


def _next_enumerated(w: Writer) -> list[Edge]:
    """For `for index, item in enumerate(some_list)`. CPython deals with its end."""
    code = w.code
    iterator = as_object(w, -1).pointer
    unusual = [w.fork(has_type(w, iterator, [enumerate]), likely=True)]
    source = code.load(iterator, fields.ENUMERATE_SOURCE)
    unusual.append(w.fork(has_type(w, source, [type(iter([]))]), likely=True))
    sequence = Object(code.load(source, fields.ITERATOR_SEQUENCE), Keeper.HEAP, list)
    unusual.append(w.fork(code.compare("ne", sequence.pointer, 0), likely=True))
    position = code.load(source, fields.ITERATOR_INDEX)
    index = code.load(iterator, fields.ENUMERATE_INDEX)
    last = code.load(iterator, fields.ENUMERATE_LAST)
    has_item = code.compare("ult", position, code.load(sequence.pointer, fields.SIZE))
    # `enumerate` keeps each item until it gives the next, in a tuple that it reuses unless someone else has kept it.
    is_reusable = code.compare("eq", code.load(last, fields.COUNT), 1)
    unusual.append(w.fork(code.all(has_item, is_reusable, code.compare("ne", index, sys.maxsize))))
    code.store(source, fields.ITERATOR_INDEX, code.combine("add", position, 1))
    code.store(iterator, fields.ENUMERATE_INDEX, code.combine("add", index, 1))
    item = Object(code.load(code.nth_word(items_of(w, sequence), position), fields.ITEM), Keeper.HEAP)
    w.push(item, item)
    kept = store_reference(w, code.offset(last, fields.TUPLE_ITEMS_OFFSET + fields.WORD_BYTES), -1, may_be_empty=False)
    w.stack[-1] = Number(Kind.INT, index)
    release(w, kept)
    # That has done the work of the UNPACK_SEQUENCE that follows.
    w.scope.waiting.setdefault(w.following.next, []).append(w.suspend())

    join(w, unusual)
    w.guard(w.code.compare("ne", w.call("fw_is_at_end", WORD, iterator, effects=Effects.READS), 0))
    call_out(w, "fw_next", 0, iterator, is_quiet=True)
    return [w.suspend()]


def _next_in_general(w: Writer, *, is_plain: bool) -> list[Edge]:
    iterator = as_object(w, -1).pointer
    if is_plain:
        w.guard(w.code.compare("ne", w.call("fw_is_plain_iterator", WORD, iterator, effects=Effects.READS), 0))
    call_out(w, "fw_next", 0, iterator, is_quiet=is_plain)
    item = left_in_scratch(w, 0)
    ended = w.fork(w.code.compare("ne", item.pointer, 0))
    w.push(item)
    return [ended]


def _is_enumerated_list(w: Writer, kinds: Kind) -> bool:
    is_unpacked = (w.following.name, w.following.argument) == ("UNPACK_SEQUENCE", 2)
    return is_unpacked and kinds is Kind.PLAIN_ITERATOR and w.site.labels == {"enumerated list"}


def _for_iter(w: Writer, instruction: Instruction) -> None:
    kinds = kinds_at(w, -1)
    w.called.update(w.context.functions.named(w.site.subjects("generator")))
    own(w, -1)
    if kinds is Kind.RANGE_ITERATOR:
        endings = _next_in_range(w)
    elif kinds in (Kind.LIST_ITERATOR, Kind.TUPLE_ITERATOR):
        endings = _next_in_sequence(w, list if kinds is Kind.LIST_ITERATOR else tuple)
    elif _is_enumerated_list(w, kinds):
        endings = _next_enumerated(w)
    else:
        endings = _next_in_general(w, is_plain=kinds.is_within(_PLAIN_ITERATORS))
    going_on = [w.suspend()] if w.is_open else []
    # The instruction's target is END_FOR and POP_TOP, which only the interpreter's own way with generators runs.
    assert instruction.target is not None
    after_loop = w.bytecode.at[w.bytecode.at[instruction.target].next].next
    for ending in endings:
        w.resume(ending)
        release(w, w.stack.pop())
        w.scope.waiting.setdefault(after_loop, []).append(w.suspend())
    join(w, going_on)


HANDLERS: dict[str, Handler] = {"GET_ITER": _get_iterator, "FOR_ITER": _for_iter}
