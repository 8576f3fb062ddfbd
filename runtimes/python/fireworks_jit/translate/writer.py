"""Writes the body of one function. A value of several types is split into a branch for each."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from itertools import count, product
from typing import Any

from .. import layout
from ..shapes import Tag
from ..subset import Unsupported
from .values import NEVER, REALS, Facts, Kind, Value, kind_tag

_NOTE_FIELDS = {
    "tag_code": ("poke", layout.OUTPUT_TAG_CODE),
    "word": ("poke", layout.OUTPUT_WORD),
    "real": ("poke_real", layout.OUTPUT_REAL),
}


def parts_of(kinds: Iterable[Kind], tagged: bool = False) -> list[str]:
    """Which fields of a Value a type needs at run time."""
    tags = {kind_tag(kind) for kind in kinds}
    needs = {"tag_code": tagged or len(tags) > 1, "word": tags - REALS - {Tag.NONE}, "real": tags & REALS}
    return [part for part, needed in needs.items() if needed]


def held_in(name: str, kinds: Iterable[Kind], tagged: bool = False) -> Value:
    kinds = frozenset(kinds)
    fields = {part: f"{name}_{part[0]}" for part in parts_of(kinds, tagged)}
    return Value(kinds, **{"tag_code": str(max(map(kind_tag, kinds), default=0)), **fields})


def copies(target: Value, parts: Iterable[str], source: Value) -> list[str]:
    return [f"{getattr(target, part)} = {getattr(source, part)}" for part in parts]


class Writer:
    def __init__(self, facts: Facts, constants: dict[int, object]) -> None:
        self.facts = facts
        self.slot_count = 0
        # The variables that the function hands back to the interpreter, even when an exception interrupts it.
        self.outputs: list[Variable] = []
        # Whether the function polls, or calls one that does.
        self.can_be_interrupted = False
        self._constants = constants
        self._lines: list[tuple[int, list[str]]] = []
        self._depth = 1
        self._names = count()

    def text(self) -> str:
        return "".join(f"{' ' * depth}{line}\n" for depth, lines in self._lines for line in lines)

    def emit(self, *lines: str) -> list[str]:
        """Writes lines, and gives their list. What the caller adds to that later appears at this same place."""
        written = list(lines)
        self._lines.append((self._depth, written))
        return written

    @contextmanager
    def block(self, header: str) -> Iterator[None]:
        self.emit(f"{header}:")
        self._depth += 1
        start = len(self._lines)
        try:
            yield
        finally:
            if not any(lines for _, lines in self._lines[start:]):
                self.emit("pass")
            self._depth -= 1

    def name(self) -> str:
        return f"t{next(self._names)}"

    def temp(self, code: str) -> str:
        name = self.name()
        self.emit(f"{name} = {code}")
        return name

    def compute(self, kind: Kind, code: str) -> Value:
        return Value.of(kind, self.temp(code))

    def slot(self) -> str:
        """A place that owns a reference until it is overwritten or the call ends. Successive slots are adjacent."""
        self.slot_count += 1
        return f"slots + {8 * (self.slot_count - 1)}"

    def address(self, constant: Any) -> str:
        self._constants[id(constant)] = constant
        return str(id(constant))

    def bail(self) -> Value:
        self.emit("raise Bail()")
        return NEVER

    def note_outputs(self) -> None:
        """Comes before code that an exception may interrupt, because unwinding loses the function's variables."""
        self.can_be_interrupted = True
        for index, variable in enumerate(self.outputs):
            note = layout.OUTPUT_BYTES * (index + 1)
            for part in dict.fromkeys(["tag_code", *variable.parts]):
                writer, field = _NOTE_FIELDS[part]
                self.emit(f"{writer}(call - {note - field}, {getattr(variable.value, part)})")

    def keep(self, slot: str, value: Value) -> None:
        references = [tag >= Tag.STR for tag in value.tags]
        if any(references):
            with nullcontext() if all(references) else self.block(f"if {value.tag_code} >= {Tag.STR}"):
                self.emit(f"keep({slot}, {value.word})")

    def stable_copy(self, value: Value) -> Value:
        """A copy that a later assignment to a variable cannot change."""
        copy = held_in(self.name(), value.kinds)
        self.emit(*copies(copy, parts_of(value.kinds), value))
        if any(tag >= Tag.STR for tag in value.tags):
            self.keep(self.slot(), copy)
        return copy

    def choose(self, branches: Sequence[tuple[str, Callable[[], Value]]]) -> Value:
        """The value of the first branch whose condition holds. The last one's is not tested."""
        if len(branches) <= 1:
            return branches[0][1]() if branches else self.bail()
        outcomes: list[tuple[Value, list[str]]] = []
        for index, (condition, produce) in enumerate(branches):
            keyword = "elif" if index else "if"
            is_last = index == len(branches) - 1
            with self.block("else" if is_last else f"{keyword} {condition}"):
                outcome = produce()
                # The copy into the joined value goes here, once the types of all branches are known.
                ending = self.emit()
                outcomes.append((outcome, ending))
        joined = held_in(self.name(), (kind for outcome, _ in outcomes for kind in outcome.kinds))
        for outcome, ending in outcomes:
            ending += copies(joined, parts_of(joined.kinds), outcome)
        return joined

    def dispatch(self, handle: Callable[..., Value], *values: Value) -> Value:
        """Calls `handle` for each combination of single types. One that it refuses bails, unless it refuses all."""
        refusals: list[Unsupported] = []

        def branch(tags: Sequence[Tag]) -> tuple[str, Callable[[], Value]]:
            def produce() -> Value:
                try:
                    return handle(*(value.narrowed(tag) for value, tag in zip(values, tags, strict=True)))
                except Unsupported as refusal:
                    refusals.append(refusal)
                    return self.bail()

            tests = (f"({v.tag_code} == {tag})" for v, tag in zip(values, tags, strict=True) if len(v.tags) > 1)
            return " & ".join(tests), produce

        branches = [branch(tags) for tags in product(*(value.tags for value in values))]
        result = self.choose(branches)
        if refusals and len(refusals) == len(branches):
            raise refusals[0]
        return result


class Variable:
    """`tagged` keeps a tag even for a single type, to tell whether the variable is bound."""

    def __init__(self, out: Writer, kinds: set[Kind], tagged: bool = False) -> None:
        self._out = out
        self.kinds = kinds
        self.parts = parts_of(kinds, tagged)
        self.value = held_in(out.name(), kinds, tagged)
        self._slot = out.slot() if any(kind_tag(kind) >= Tag.STR for kind in kinds) else ""

    def cleared(self) -> list[str]:
        return copies(self.value, self.parts, NEVER)

    def assign(self, value: Value) -> None:
        self._out.facts.grow(self.kinds, value.kinds)
        needed = {"tag_code", *parts_of(value.kinds)}
        self._out.emit(*copies(self.value, (part for part in self.parts if part in needed), value))
        if self._slot:
            self._out.keep(self._slot, value)

    def read(self) -> Value:
        return self.value if self.value.kinds else self._out.bail()
