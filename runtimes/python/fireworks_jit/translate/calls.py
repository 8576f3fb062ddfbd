"""Chooses how to make a call. On the stack are the callable, `self` or NULL, and the arguments."""

from collections.abc import Sequence
from dataclasses import replace
from types import FunctionType, MethodType

from ..bytecode import Instruction
from ..functions import Function
from ..kinds import Kind
from ..profile import SELF_PLACE
from . import builtin_calls, fields
from .boxes import as_object, release
from .call_out import call_out
from .inlining import borrow, choose_callees, dispatch, inline
from .ir import NULL_POINTER, POINTER, Effects, Operand
from .operands import expect_type
from .state import Sequel
from .values import NULL, Keeper, Object, Value
from .writer import Handler, Unreached, Writer


class _Call:
    def __init__(self, w: Writer, count: int, names: Sequence[str]) -> None:
        self._w = w
        self._count = count
        self._names = names
        # The last is the tuple of the names, if there are any.
        self._operand_count = 2 + count + bool(names)
        self._callable = -self._operand_count

    def translate(self) -> None:
        w = self._w
        has_self = self._settle_self()
        if has_self is not None and not self._names and builtin_calls.translate(w, self._count, has_self):
            return
        if not w.scope.function.has_run(w.scope.instruction):
            raise Unreached
        labels = w.site.labels
        if has_self is False and labels == {"bound function"}:
            self._unbind()
            self._call_function("bound function", has_self=True)
        elif has_self is not None and labels == {"function"}:
            self._call_function("function", has_self)
        elif has_self is False and labels == {"class"}:
            self._call_class()
        else:
            w.called.update(w.context.functions.called_by(w.scope.function, [w.scope.instruction]))
            self._call_in_general()

    def _settle_self(self) -> bool | None:
        """Whether the call has a `self`, or None if it sometimes has."""
        w = self._w
        index = self._callable + 1
        value = w.stack[index]
        if value is NULL or not isinstance(value, Object) or not value.may_be_null:
            return value is not NULL
        seen = w.site.operands[SELF_PLACE]
        # While it is observed, `super()` gives a bound method, where a kernel gets the function and `self`.
        may_differ = bool(w.site.labels & {"bound function", "other"})
        if not seen or (Kind.UNSET in seen and (seen is not Kind.UNSET or may_differ)):
            return None
        has_self = seen is not Kind.UNSET
        w.guard(w.code.compare("ne" if has_self else "eq", value.pointer, 0))
        w.stack[index] = replace(value, may_be_null=False) if has_self else NULL
        return has_self

    def _call_in_general(self) -> None:
        w = self._w
        if w.is_inlining:
            raise Unreached
        names = NULL_POINTER
        if self._names:
            names = as_object(w, -1).pointer
            w.pop(1)
        w.push(call_out(w, "fw_call", 2 + self._count, names, is_quiet=False))

    def _unbind(self) -> None:
        """The interpreter takes a bound method apart in the same way."""
        w = self._w
        method = expect_type(w, self._callable, MethodType)
        w.stack[self._callable] = Object(w.code.load(method.pointer, fields.METHOD_FUNCTION), Keeper.HEAP)
        w.stack[self._callable + 1] = Object(w.code.load(method.pointer, fields.METHOD_SELF), Keeper.HEAP)
        release(w, method)

    def _sources(self, callee: Function, has_self: bool) -> list[int | None] | None:
        """For each parameter, its argument's position, or None for its default. None if the call would fail."""
        code = callee.code
        positional = has_self + self._count - len(self._names)
        parameters = code.co_varnames[: code.co_argcount]
        by_name = {name: positional + position for position, name in enumerate(self._names)}
        if positional > len(parameters) or not set(by_name) <= set(
            parameters[max(positional, code.co_posonlyargcount) :]
        ):
            return None
        return [*range(positional), *(by_name.get(name) for name in parameters[positional:])]

    def _defaults(self, function: Operand, sources: list[int | None]) -> dict[int, Value]:
        w = self._w
        code = w.code
        if None not in sources:
            return {}
        defaults = code.load(function, fields.FUNCTION_DEFAULTS)
        w.guard(code.compare("ne", defaults, 0))
        size = code.load(defaults, fields.SIZE)
        w.guard(code.compare("sge", size, len(sources) - sources.index(None)))
        end = code.nth_word(code.offset(defaults, fields.TUPLE_ITEMS_OFFSET), size)
        return {
            slot: Object(code.load(code.nth_word(end, slot - len(sources)), fields.ITEM), Keeper.HEAP)
            for slot, source in enumerate(sources)
            if source is None
        }

    def _take_operands(self) -> list[Value]:
        """The callable, `self` and the arguments."""
        return self._w.pop(self._operand_count)[: 2 + self._count]

    def _push_parameters(self, sources: list[int | None], arguments: list[Value], defaults: dict[int, Value]) -> None:
        self._w.push(*(defaults[slot] if source is None else arguments[source] for slot, source in enumerate(sources)))

    def _call_function(self, label: str, has_self: bool) -> None:
        w = self._w
        callees, has_others = choose_callees(w, label, lambda callee: self._sources(callee, has_self) is not None)
        function = expect_type(w, self._callable, FunctionType).pointer
        if not callees and not self._names:
            return w.push(call_out(w, "fw_call_function", self._operand_count, is_quiet=False))
        if not callees:
            return self._call_in_general()

        def inline_one(callee: Function) -> None:
            sources = self._sources(callee, has_self) or []
            defaults = self._defaults(function, sources)
            called, *arguments = self._take_operands()
            w.push(called)
            self._push_parameters(sources, arguments if has_self else arguments[1:], defaults)
            inline(w, callee)

        dispatch(w, function, callees, inline_one, self._call_in_general if has_others else None)

    def _call_class(self) -> None:
        w = self._w
        callees, has_others = choose_callees(w, "class", lambda callee: self._sources(callee, True) is not None)
        if not callees:
            return self._call_in_general()
        called = as_object(w, self._callable).pointer
        initializer = w.call("fw_find_initializer", POINTER, w.new_caches(1), called, effects=Effects.READS)
        w.guard(w.code.compare("ne", initializer, 0))

        def inline_one(callee: Function) -> None:
            sources = self._sources(callee, True) or []
            defaults = self._defaults(initializer, sources)
            instance = Object(w.call("fw_allocate", POINTER, called), Keeper.OWNED)
            made_from, _, *arguments = self._take_operands()
            w.push(instance)
            arguments.insert(0, borrow(w, -1))
            w.push(Object(initializer, Keeper.HEAP))
            self._push_parameters(sources, arguments, defaults)
            release(w, made_from)
            inline(w, callee, Sequel.KEEP_INSTANCE, operand_count=1)

        dispatch(w, initializer, callees, inline_one, self._call_in_general if has_others else None)


def _call_with_names(w: Writer, instruction: Instruction) -> None:
    previous = next(other for other in w.bytecode.instructions if other.next == instruction.start)
    _Call(w, instruction.argument, w.bytecode.code.co_consts[previous.argument]).translate()


HANDLERS: dict[str, Handler] = {
    "CALL": lambda w, instruction: _Call(w, instruction.argument, ()).translate(),
    "CALL_KW": _call_with_names,
}
