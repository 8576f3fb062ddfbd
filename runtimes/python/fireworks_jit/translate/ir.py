"""Writes one function in LLVM's language, as text."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto

FLAG = "i1"
BYTE = "i8"
HALF = "i32"
WORD = "i64"
WIDE = "i256"
REAL = "double"
POINTER = "ptr"
VOID = "void"

ENTRY_POINT = "kernel"
_WORD_BYTES = 8


@dataclass(frozen=True)
class Operand:
    type: str
    text: str

    def __str__(self) -> str:
        return f"{self.type} {self.text}"


def constant(kind: str, value: float) -> Operand:
    if kind == REAL:
        return Operand(REAL, f"0x{struct.pack('>d', value).hex()}")
    if kind == POINTER:
        return Operand(POINTER, f"inttoptr (i64 {value} to ptr)" if value else "null")
    return Operand(kind, str(int(value)))


def address_of(target: object) -> Operand:
    return constant(POINTER, id(target))


NULL_POINTER = constant(POINTER, 0)
TRUE = Operand(FLAG, "true")
FALSE = Operand(FLAG, "false")


class Region(IntEnum):
    """A write to one region of memory never changes another. That lets LLVM take loads out of loops."""

    COUNT = auto()
    HEADER = auto()
    ITEM = auto()
    NUMBER = auto()
    ELEMENT = auto()
    ITERATOR = auto()
    VARIABLE = auto()
    FRAME = auto()
    WORK = auto()
    # Other threads, or C functions that claim to write nothing, change this one. It is read anew each time.
    VOLATILE = auto()


@dataclass(frozen=True)
class Field:
    offset: int
    type: str
    region: Region


class Effects(Enum):
    """What a C function may do to memory that kernels read."""

    ANY = "nounwind"
    READS = "nounwind willreturn memory(read, inaccessiblemem: readwrite)"
    ALLOCATES = "nounwind willreturn memory(inaccessiblemem: readwrite)"
    NONE = "nounwind willreturn memory(none)"


@dataclass(eq=False)
class Phi:
    """A value that depends on the block from which control came."""

    result: Operand
    sources: list[tuple[Operand, "Block"]] = field(default_factory=list)

    def __str__(self) -> str:
        sources = ", ".join(f"[{operand.text}, %{block.name}]" for operand, block in self.sources)
        return f"{self.result.text} = phi {self.result.type} {sources}"


@dataclass(eq=False)
class Block:
    name: str
    lines: list[str | Phi] = field(default_factory=list)


class Code:
    """Each operation goes to the end of `block`. A plain number stands for a constant of the other operand's type."""

    def __init__(self) -> None:
        self._blocks: list[Block] = []
        self._declarations: set[str] = set()
        self._value_count = 0
        self.block = self.new_block()

    def new_block(self) -> Block:
        block = Block(f"b{len(self._blocks)}")
        self._blocks.append(block)
        return block

    def _new_value(self, kind: str) -> Operand:
        self._value_count += 1
        return Operand(kind, f"%v{self._value_count}")

    def write(self, line: str) -> None:
        self.block.lines.append(line)

    def compute(self, kind: str, expression: str) -> Operand:
        result = self._new_value(kind)
        self.write(f"{result.text} = {expression}")
        return result

    def phi(self, block: Block, kind: str, sources: Sequence[tuple[Operand, Block]] = ()) -> Phi:
        phi = Phi(self._new_value(kind), list(sources))
        block.lines.insert(0, phi)
        return phi

    def combine(self, operation: str, left: Operand, right: Operand | float) -> Operand:
        return self.compute(left.type, f"{operation} {left}, {_like(left, right).text}")

    def compare(self, predicate: str, left: Operand, right: Operand | float) -> Operand:
        operation = "fcmp" if left.type == REAL else "icmp"
        return self.compute(FLAG, f"{operation} {predicate} {left}, {_like(left, right).text}")

    def all(self, *flags: Operand) -> Operand:
        return flags[0] if len(flags) == 1 else self.combine("and", flags[0], self.all(*flags[1:]))

    def any(self, *flags: Operand) -> Operand:
        return flags[0] if len(flags) == 1 else self.combine("or", flags[0], self.any(*flags[1:]))

    def negate(self, flag: Operand) -> Operand:
        return self.combine("xor", flag, TRUE)

    def select(self, flag: Operand, if_true: Operand, if_false: Operand | float) -> Operand:
        return self.compute(if_true.type, f"select {flag}, {if_true}, {_like(if_true, if_false)}")

    def convert(self, operation: str, value: Operand, kind: str) -> Operand:
        return value if value.type == kind else self.compute(kind, f"{operation} {value} to {kind}")

    def intrinsic(self, name: str, kind: str, *arguments: Operand) -> Operand:
        """One of LLVM's own functions, which is named for the type of its first argument."""
        function = f"@llvm.{name}.{'f64' if arguments[0].type == REAL else arguments[0].type}"
        self._declarations.add(f"declare {kind} {function}({', '.join(argument.type for argument in arguments)})")
        return self.compute(kind, f"call {kind} {function}({', '.join(map(str, arguments))})")

    def part(self, pair: Operand, index: int, kind: str) -> Operand:
        return self.compute(kind, f"extractvalue {pair}, {index}")

    def offset(self, base: Operand, by: Operand | int) -> Operand:
        if by == 0:
            return base
        distance = by if isinstance(by, Operand) else constant(WORD, by)
        return self.compute(POINTER, f"getelementptr i8, {base}, {distance}")

    def nth_word(self, base: Operand, index: Operand | int) -> Operand:
        if isinstance(index, int):
            return self.offset(base, _WORD_BYTES * index)
        return self.compute(POINTER, f"getelementptr i64, {base}, {index}")

    def load(self, base: Operand, source: Field) -> Operand:
        volatile = "volatile " if source.region is Region.VOLATILE else ""
        place = self.offset(base, source.offset)
        return self.compute(source.type, f"load {volatile}{source.type}, {place}, {_access(source)}")

    def store(self, base: Operand, target: Field, value: Operand | int) -> None:
        stored = value if isinstance(value, Operand) else constant(target.type, value)
        self.write(f"store {stored}, {self.offset(base, target.offset)}, {_access(target)}")

    def call(self, address: int, kind: str, arguments: Sequence[Operand], effects: Effects) -> Operand:
        text = f"call {kind} {constant(POINTER, address).text}({', '.join(map(str, arguments))}) {effects.value}"
        if kind != VOID:
            return self.compute(kind, text)
        self.write(text)
        return NULL_POINTER

    def jump(self, target: Block) -> None:
        self.write(f"br label %{target.name}")

    def branch(self, flag: Operand, if_true: Block, if_false: Block, likely: bool | None = None) -> None:
        weights = "" if likely is None else f", !prof !{_LIKELY if likely else _UNLIKELY}"
        self.write(f"br {flag}, label %{if_true.name}, label %{if_false.name}{weights}")

    def switch(self, value: Operand, otherwise: Block, cases: dict[int, Block]) -> None:
        listed = " ".join(f"{constant(value.type, key)}, label %{block.name}" for key, block in cases.items())
        self.write(f"switch {value}, label %{otherwise.name} [{listed}]")

    def as_module(self, parameters: Sequence[Operand]) -> str:
        lines = [f"define ptr @{ENTRY_POINT}({', '.join(map(str, parameters))}) nounwind {{"]
        for block in self._blocks:
            lines.append(f"{block.name}:")
            lines += map(str, block.lines)
        return "\n".join([*lines, "}", *sorted(self._declarations), *_METADATA])


def _like(model: Operand, value: Operand | float) -> Operand:
    return value if isinstance(value, Operand) else constant(model.type, value)


def _access(accessed: Field) -> str:
    return f"align 1, !tbaa !{accessed.region.value}"


# The numbers of LLVM's metadata. Those below the first are the regions'.
_ALL_MEMORY = 100
_LIKELY = 200
_UNLIKELY = 201
_METADATA = [
    f'!{_LIKELY} = !{{!"branch_weights", i32 2000, i32 1}}',
    f'!{_UNLIKELY} = !{{!"branch_weights", i32 1, i32 2000}}',
    f'!{_ALL_MEMORY} = !{{!"memory"}}',
    *(f'!{_ALL_MEMORY + region} = !{{!"{region.name}", !{_ALL_MEMORY}, i64 0}}' for region in Region),
    *(f"!{region.value} = !{{!{_ALL_MEMORY + region}, !{_ALL_MEMORY + region}, i64 0}}" for region in Region),
]
