"""Translates a region together with the helpers that it calls."""

import ast
import builtins
import inspect
import sys
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from types import FunctionType
from typing import Any

from .. import layout, scopes
from ..regions import Region
from ..scopes import Function
from ..shapes import IMPORTED, Path, describe
from ..subset import BUILTINS, Unsupported, quote
from .boxes import box, constant, unbox
from .containers import new_tuple
from .names import Names
from .unit import Unit
from .values import NONE, Facts, Kind, Value, can_change, kinds_in
from .writer import Writer, held_in, parts_of

# In a kernel's result: no value was returned, or an output was not assigned.
UNSET = object()
_BUILTINS = {name: vars(builtins)[name] for name in (*BUILTINS, "slice")}
_MAX_PASSES = 60
_MAX_LINES = 3000
_RETURN_FIELDS = {"word": ("peek", "poke", layout.CALL_WORD), "real": ("peek_real", "poke_real", layout.CALL_REAL)}

# Gives the source of one of the user's functions, or raises Unsupported. Gives None for anything else.
type FindHelper = Callable[[FunctionType], Function | None]


class Interrupted(tuple[object, ...]):
    """A kernel's result when a signal handler or another thread has ended it with an exception.

    It holds the outputs like any result, but reading the returned value, at index 0, raises that exception.
    """

    __slots__ = ()


@dataclass
class Kernel:
    """A translated region, ready for native/build.py."""

    source: str
    # The names that `source` defines. The first is the entry.
    functions: list[str]
    bindings: list[tuple[int, int, int]]
    slot_bytes: int
    # The objects whose addresses are in the source or the bindings.
    constants: list[object]
    helpers: list[FunctionType]
    output_count: int
    recurses: bool
    # The globals and builtins that it relies on.
    names: set[str]
    # Whether a signal handler or another thread could watch or steer it.
    shares_state: bool

    @property
    def has_effects(self) -> bool:
        return any(routine in self.source for routine in ("save_item(", "save_from(", "draw_", "shuffle("))


def translate(
    region: Region,
    module_globals: dict[str, Any],
    shapes: Mapping[str, Collection[Path]],
    keys: Collection[str],
    find_helper: FindHelper,
) -> Kernel:
    """Raises Unsupported unless all of the region can be compiled exactly."""
    for name, genuine in _BUILTINS.items():
        if vars(builtins).get(name) is not genuine:
            raise Unsupported(f"runs with the builtin `{name}` replaced")
    program = Program(keys, find_helper)
    inputs = {name: kinds_in(shapes[name]) for name in region.inputs}
    imported: dict[str, object] = {}
    for name in region.inputs:
        found = _imported(shapes[name])
        if found and name not in region.outputs:
            imported[name] = found
    # This comes before the passes, which add to these types what the kernel itself stores.
    has_changeable_input = any(can_change(kinds) for name, kinds in inputs.items() if name not in imported)
    for _ in range(_MAX_PASSES):
        program.start_pass()
        program.write_entry(region, module_globals, inputs, imported)
        if not program.facts.grew:
            kernel = program.finish(len(region.outputs))
            kernel.shares_state |= kernel.has_effects or region.shares_variables or has_changeable_input
            return kernel
    raise Unsupported("builds ever deeper structures")


def _imported(shape: Collection[Path]) -> object:
    """The module or `math` function that an input always held, or None."""
    (tag, *_), *others = shape
    if others or not tag.startswith(IMPORTED):
        return None
    module, _, name = tag.removeprefix(IMPORTED).partition(":")
    return getattr(sys.modules.get(module), name, None) if name else sys.modules.get(module)


class Program:
    """The functions of one kernel, and the bindings that it relies on. Each pass writes them afresh from the facts."""

    def __init__(self, keys: Collection[str], find_helper: FindHelper) -> None:
        self.facts = Facts()
        self._keys = keys
        self._find_helper = find_helper
        self._outside_types: dict[int, set[Kind]] = {}
        self._constants: dict[int, object] = {}
        self._recursive = False
        self._reads_changeable = False
        self.start_pass()

    def start_pass(self) -> None:
        self.facts.grew = False
        self.refusals: list[Unsupported] = []
        self._bindings: dict[tuple[int, int, int], int] = {}
        self._helpers: dict[FunctionType, str] = {}
        self._in_progress: set[FunctionType] = set()
        self._interruptible: set[FunctionType] = set()
        self._names: set[str] = set()
        self._sources: dict[str, str] = {"entry": ""}
        self._slot_counts: list[int] = []

    def finish(self, output_count: int) -> Kernel:
        if self.refusals:
            raise self.refusals[0]
        source = "".join(self._sources.values())
        if source.count("\n") > _MAX_LINES:
            raise Unsupported(f"needs more than {_MAX_LINES} compiled steps")
        slots = max(self._slot_counts) * (layout.MAX_DEPTH + 2) if self._recursive else sum(self._slot_counts)
        return Kernel(
            source=source,
            functions=list(self._sources),
            bindings=list(self._bindings),
            slot_bytes=8 * slots,
            constants=list(self._constants.values()),
            helpers=list(self._helpers),
            output_count=output_count,
            recurses=self._recursive,
            names=self._names,
            shares_state=self._reads_changeable,
        )

    def _bind(self, holder: dict[str, Any], key: str, expected: int) -> int:
        key = sys.intern(key)
        self._names.add(key)
        self._constants.update({id(holder): holder, id(key): key})
        return self._bindings.setdefault((id(holder), id(key), expected), len(self._bindings))

    def expect(self, holder: dict[str, Any], key: str) -> None:
        value = holder[key]
        self._constants[id(value)] = value
        self._bind(holder, key, id(value))

    def expect_absent(self, holder: dict[str, Any], key: str) -> None:
        self._bind(holder, key, 0)

    def _expect_field(self, function: FunctionType, offset: int, value: object) -> None:
        self._constants.update({id(function): function, id(value): value})
        self._bindings.setdefault((id(function) + offset, 0, 0 if value is None else id(value)), len(self._bindings))

    def global_variable(self, holder: dict[str, Any], key: str) -> tuple[int, set[Kind]]:
        return self._bind(holder, key, layout.ANY_VALUE), self._type_outside(holder[key])

    def _type_outside(self, value: object) -> set[Kind]:
        if id(value) not in self._outside_types:
            self._constants[id(value)] = value
            self._outside_types[id(value)] = kinds_in(describe(value, self._keys))
            self._reads_changeable |= can_change(self._outside_types[id(value)])
        return self._outside_types[id(value)]

    def _define(self, name: str, parameters: Iterable[str], result: str, unit: Unit) -> None:
        out = unit.out
        header = f"def {name}({', '.join(['call: int', 'slots: int', 'depth: int', *parameters])}) -> {result}:"
        start = ["require(depth > 0)", f"alarm = peek(call + {layout.CALL_ALARM})"]
        if self._recursive and name != "entry":
            start += ["require_stack(call)", "if is_ringing(alarm): handle_interrupt(call)"]
        if out.slot_count:
            start.append(f"claim_slots(call, slots + {8 * out.slot_count})")
        start += [line for variable in unit.names.variables.values() for line in variable.cleared()]
        body = out.text().replace("FRAME_BYTES", str(8 * out.slot_count))
        self._sources[name] = "\n ".join([header, *start]) + "\n" + body
        self._slot_counts.append(out.slot_count)

    def write_entry(
        self,
        region: Region,
        module_globals: dict[str, Any],
        inputs: Mapping[str, set[Kind]],
        imported: dict[str, object],
    ) -> None:
        out = Writer(self.facts, self._constants)
        unsure = scopes.unsure_reads(region.body, region.inputs)
        names = Names(self, out, region, module_globals, region.local_names, unsure, set(region.outputs) - set(inputs))
        names.imported = imported
        out.outputs = [names.variable(name) for name in region.outputs]
        unset = constant(out, UNSET)

        def output(name: str) -> Value:
            variable = names.variable(name)
            bound = "True" if name in inputs else f"{variable.value.tag_code} != 0"
            return out.choose([(bound, variable.read), ("", lambda: unset)])

        def leave(returned: Value) -> None:
            result = new_tuple(out, region, [returned, *map(output, region.outputs)])
            out.emit(f"return {box(out, result)}")

        for index, (name, kinds) in enumerate(inputs.items()):
            argument = f"peek(arguments + {24 + 8 * index})"
            if name in imported:
                out.emit(f"require({argument} == {out.address(imported[name])})")
            else:
                names.variable(name).assign(unbox(out, argument, kinds, borrowed=True))
        unit = Unit(self, out, names, leave, "")
        unit.block(region.body)
        leave(NONE if isinstance(region.node, scopes.FUNCTIONS) else unset)
        self._define("entry", ["arguments: int"], "int", unit)

    def is_helper(self, function: object) -> bool:
        return type(function) is FunctionType and self._find_helper(function) is not None

    def call_helper(self, caller: Unit, function: FunctionType, call: ast.Call) -> Value:
        out = caller.out
        facts = self.facts
        definition = self._find_helper(function)
        assert definition
        self._expect_field(function, layout.FUNCTION_CODE, function.__code__)
        self._expect_field(function, layout.FUNCTION_DEFAULTS, function.__defaults__)
        arguments = self._bind_arguments(caller, function, definition, call)
        passed = ["call", "slots + FRAME_BYTES", f"depth - {1 + caller.names.inner_depth}"]
        for name, value in arguments.items():
            kinds = facts.type_of((function, "parameter", name))
            facts.grow(kinds, value.kinds)
            passed += [getattr(value, part) for part in parts_of(kinds)]
        if function in self._in_progress and not self._recursive:
            self._recursive = True
            facts.grew = True
        if function not in self._helpers:
            self._write_helper(function, definition)
        if self._recursive or function in self._interruptible:
            out.note_outputs()
        code = f"{self._helpers[function]}({', '.join(passed)})"
        result = held_in(out.name(), facts.type_of((function, "result")))
        first, *others = parts_of(result.kinds) or [""]
        out.emit(f"{getattr(result, first)} = {code}" if first else code)
        for part in others:
            reader, _, field = _RETURN_FIELDS[part]
            out.emit(f"{getattr(result, part)} = {reader}(call + {field})")
        # The helper's slots hold a returned object only until the next call reuses them.
        return out.stable_copy(result) if result.kinds else out.bail()

    def _bind_arguments(
        self, caller: Unit, function: FunctionType, definition: Function, call: ast.Call
    ) -> dict[str, Value]:
        listed = definition.args
        positional = [caller.value(argument) for argument in call.args]
        keywords = {keyword.arg or "**": caller.value(keyword.value) for keyword in call.keywords}
        # A copy has none of the attributes through which a decorator can disguise a signature.
        bare = FunctionType(function.__code__, {}, argdefs=function.__defaults__)
        try:
            if listed.vararg or listed.kwarg:
                raise TypeError
            signature = inspect.signature(bare)
            given = signature.bind(*positional, **keywords).arguments
        except TypeError:
            raise Unsupported(f"passes arguments that do not match one by one in {quote(call)}") from None
        arguments: dict[str, Value] = {}
        for name, parameter in signature.parameters.items():
            if name in given:
                arguments[name] = given[name]
            else:
                default = caller.out.address(parameter.default)
                arguments[name] = unbox(caller.out, default, self._type_outside(parameter.default), borrowed=True)
        return arguments

    def _write_helper(self, function: FunctionType, definition: Function) -> None:
        name = f"helper_{len(self._helpers)}"
        self._helpers[function] = name
        out = Writer(self.facts, self._constants)
        returned = self.facts.type_of((function, "result"))
        parameters = list(inspect.signature(FunctionType(function.__code__, {})).parameters)
        unsure = scopes.unsure_reads(definition.body, parameters)
        names = Names(self, out, function, function.__globals__, scopes.local_names(definition), unsure, ())
        first, *others = parts_of(returned) or ["word"]

        def leave(value: Value) -> None:
            self.facts.grow(returned, value.kinds)
            for part in others:
                _, writer, field = _RETURN_FIELDS[part]
                out.emit(f"{writer}(call + {field}, {getattr(value, part)})")
            out.emit(f"return {getattr(value, first)}")

        declared: list[str] = []
        for parameter in parameters:
            argument = held_in(out.name(), self.facts.type_of((function, "parameter", parameter)))
            declared += [f"{getattr(argument, part)}: {_python_type(part)}" for part in parts_of(argument.kinds)]
            names.variable(parameter).assign(argument)
        unit = Unit(self, out, names, leave, function.__name__)
        self._in_progress.add(function)
        unit.block(definition.body)
        self._in_progress.remove(function)
        if out.can_be_interrupted:
            self._interruptible.add(function)
        if _can_fall_off(definition.body):
            leave(NONE)
        else:
            out.emit(f"return {getattr(NONE, first)}")
        self._define(name, declared, _python_type(first), unit)


def _python_type(part: str) -> str:
    return "float" if part == "real" else "int"


def _can_fall_off(body: Sequence[ast.stmt]) -> bool:
    match body[-1:]:
        case [ast.Return() | ast.Raise()]:
            return False
        case [ast.If(body=then, orelse=otherwise)]:
            return _can_fall_off(then) or _can_fall_off(otherwise)
    return True
