"""A function's instructions, its loops, and which of its variables are still needed where."""

import dis
import inspect
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from types import CodeType

_ENDS_PATH = {"RETURN_VALUE", "RETURN_CONST", "RAISE_VARARGS", "RERAISE"}
_ALWAYS_JUMPS = {"JUMP_FORWARD", "JUMP_BACKWARD", "JUMP_BACKWARD_NO_INTERRUPT"}


@dataclass(frozen=True, eq=False)
class Instruction:
    """All offsets count code units, of two bytes each."""

    name: str
    argument: int
    # Where it begins, with any EXTENDED_ARG, and where its own opcode is.
    start: int
    offset: int
    next: int
    target: int | None

    @property
    def successors(self) -> list[int]:
        following = [] if self.name in _ENDS_PATH or self.name in _ALWAYS_JUMPS else [self.next]
        return following if self.target is None else [*following, self.target]

    @property
    def pair(self) -> tuple[int, int]:
        """The two variables of an instruction such as LOAD_FAST_LOAD_FAST."""
        return self.argument >> 4, self.argument & 15

    @property
    def reads(self) -> tuple[int, ...]:
        match self.name:
            case "LOAD_FAST" | "LOAD_FAST_CHECK":
                return (self.argument,)
            case "LOAD_FAST_LOAD_FAST":
                return self.pair
            case "STORE_FAST_LOAD_FAST" if self.pair[0] != self.pair[1]:
                return self.pair[1:]
        return ()

    @property
    def writes(self) -> tuple[int, ...]:
        """In the order in which they take their values off the stack."""
        match self.name:
            case "STORE_FAST" | "DELETE_FAST" | "LOAD_FAST_AND_CLEAR" | "MAKE_CELL":
                return (self.argument,)
            case "STORE_FAST_STORE_FAST":
                return self.pair
            case "STORE_FAST_LOAD_FAST":
                return self.pair[:1]
        return ()


class Bytecode:
    def __init__(self, code: CodeType) -> None:
        self.code = code
        self.instructions = [
            Instruction(
                found.opname,
                found.arg or 0,
                found.start_offset // 2,
                found.offset // 2,
                found.end_offset // 2,
                None if found.jump_target is None else found.jump_target // 2,
            )
            for found in dis.get_instructions(code)
            if found.opname != "EXTENDED_ARG"
        ]
        self.at = {instruction.start: instruction for instruction in self.instructions}
        cells = [name for name in code.co_cellvars if name not in code.co_varnames]
        self.variables = [*code.co_varnames, *cells, *code.co_freevars]
        # The start of each loop, and the end of its last jump back.
        self.loops = {
            instruction.target: instruction.next
            for instruction in self.instructions
            if instruction.name == "JUMP_BACKWARD" and instruction.target is not None
        }

    @property
    def is_generator(self) -> bool:
        return bool(self.code.co_flags & inspect.CO_GENERATOR)

    @property
    def can_suspend(self) -> bool:
        return bool(self.code.co_flags & (inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR))

    @property
    def parameter_count(self) -> int:
        starred = (self.code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS)).bit_count()
        return self.code.co_argcount + self.code.co_kwonlyargcount + starred

    def is_in_loop(self, instruction: Instruction) -> bool:
        return any(start <= instruction.start < end for start, end in self.loops.items())

    def loop_body(self, start: int) -> list[Instruction]:
        return [instruction for instruction in self.instructions if start <= instruction.start < self.loops[start]]

    @cached_property
    def handler_boundaries(self) -> set[int]:
        """The offsets at which the handler of exceptions changes."""
        entries = dis.Bytecode(self.code).exception_entries  # type: ignore[attr-defined]
        return {offset // 2 for entry in entries for offset in (entry.start, entry.end)}

    @cached_property
    def live(self) -> dict[int, frozenset[int]]:
        """At each instruction, the variables that may be read before they are next assigned. It only guides speed."""
        live: dict[int, frozenset[int]] = dict.fromkeys(self.at, frozenset())
        has_changed = True
        while has_changed:
            has_changed = False
            for instruction in reversed(self.instructions):
                after = frozenset().union(*(live.get(start, ()) for start in instruction.successors))
                before = after.difference(instruction.writes).union(instruction.reads)
                has_changed |= before != live[instruction.start]
                live[instruction.start] = before
        return live


def nested_code(code: CodeType) -> Iterator[CodeType]:
    """All that is defined inside it, at any depth, in the order of the source."""
    waiting = [code]
    while waiting:
        found = waiting.pop()
        if found is not code:
            yield found
        waiting += [constant for constant in reversed(found.co_consts) if isinstance(constant, CodeType)]


def is_function(code: CodeType) -> bool:
    """As opposed to the body of a module or a class."""
    return bool(code.co_flags & inspect.CO_OPTIMIZED)


def written_name(code: CodeType) -> str:
    """A lambda or a generator expression counts as a part of the function that it is written in."""
    name = code.co_qualname
    while name.endswith(">") and ".<locals>." in name:
        name = name.rpartition(".")[0].removesuffix(".<locals>")
    return name
