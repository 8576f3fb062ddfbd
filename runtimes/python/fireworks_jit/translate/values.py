"""The translator's types. A type is the set of all that a value may be; it only ever grows."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

from ..shapes import ANY_KEY, ELEMENTS, IMPORTED, Path, Tag

INTEGERS = {Tag.BOOL, Tag.INT, Tag.NP_BOOL, Tag.NP_INT}
REALS = {Tag.FLOAT, Tag.NP_FLOAT}
NUMBERS = INTEGERS | REALS
NUMPY_SCALARS = {Tag.NP_BOOL, Tag.NP_INT, Tag.NP_FLOAT}
PYTHON_NUMBERS = NUMBERS - NUMPY_SCALARS
_NAMES = {
    Tag.NONE: "None",
    Tag.OBJECT: "a value of an unsupported type",
    **{tag: f"a numpy {tag.name[3:].lower()}" for tag in NUMPY_SCALARS},
    **dict.fromkeys(ELEMENTS, "a whole numpy array"),
    Tag.INT: "an int",
}


def in_words(tag: Tag) -> str:
    return _NAMES.get(tag, f"a {tag.name.lower()}")


@dataclass(eq=False)
class Container:
    """Stands for all the objects that one place in the source makes, or that one place in the input holds."""

    tag: Tag
    # Code outside the kernel can see it, so what a write overwrites has to go into the undo log.
    foreign: bool = False
    ranks: set[int] = field(default_factory=set)
    items: defaultdict[str, set["Kind"]] = field(default_factory=lambda: defaultdict(set))


type Kind = Tag | Container


def kind_tag(kind: Kind) -> Tag:
    return kind.tag if isinstance(kind, Container) else kind


@dataclass(frozen=True)
class Value:
    """A type, and the names or literals that hold the value. A float is in `real`, and all else in `word`."""

    kinds: frozenset[Kind]
    tag_code: str = "0"
    word: str = "0"
    real: str = "0.0"

    @staticmethod
    def of(kind: Kind, code: str) -> "Value":
        tag = kind_tag(kind)
        if tag in REALS:
            return Value(frozenset([kind]), str(tag), real=code)
        return Value(frozenset([kind]), str(tag), word=code)

    @property
    def tags(self) -> list[Tag]:
        return sorted({kind_tag(kind) for kind in self.kinds})

    @property
    def tag(self) -> Tag:
        (only,) = self.tags
        return only

    @property
    def code(self) -> str:
        return self.real if self.tag in REALS else self.word

    @property
    def literal(self) -> int | None:
        return int(self.word) if self.tags == [Tag.INT] and self.word.lstrip("-").isdigit() else None

    @property
    def containers(self) -> list[Container]:
        return [kind for kind in self.kinds if isinstance(kind, Container)]

    @property
    def foreign(self) -> bool:
        return any(container.foreign for container in self.containers)

    def narrowed(self, tag: Tag) -> "Value":
        return Value(frozenset(kind for kind in self.kinds if kind_tag(kind) is tag), str(tag), self.word, self.real)


# The value of code that cannot be reached, because the kernel has bailed.
NEVER = Value(frozenset())
NONE = Value.of(Tag.NONE, "0")


def integer(code: str | int) -> Value:
    return Value.of(Tag.INT, str(code))


class Facts:
    """What the passes over a program have learnt. They repeat until one of them adds nothing."""

    def __init__(self) -> None:
        self.grew = False
        self._types: defaultdict[Hashable, set[Kind]] = defaultdict(set)
        self._containers: dict[Hashable, Container] = {}

    def type_of(self, key: Hashable) -> set[Kind]:
        return self._types[key]

    def grow[Member](self, known: set[Member], more: Iterable[Member]) -> None:
        size = len(known)
        known.update(more)
        self.grew |= len(known) > size

    def container(self, key: Hashable, tag: Tag) -> Container:
        return self._containers.setdefault((key, tag), Container(tag))

    def expose(self, kinds: Iterable[Kind]) -> None:
        """Marks containers as ones that code outside the kernel can see."""
        for kind in kinds:
            if isinstance(kind, Container) and not kind.foreign:
                kind.foreign = True
                self.grew = True

    def load(self, source: Value, key: str = ANY_KEY) -> set[Kind]:
        found: set[Kind] = set()
        for container in source.containers:
            items = container.items.get(key) or container.items[ANY_KEY]
            if container.foreign:
                self.expose(items)
            found |= items
        if any(kind_tag(kind) is Tag.OBJECT for kind in found):
            # An unknown object may turn out to be one of the caller's lists, and be taken for one of these.
            self.expose(found)
        return found

    def store(self, target: Value, kinds: Iterable[Kind], key: str = ANY_KEY) -> None:
        for container in target.containers:
            self.grow(container.items[key], kinds)
            self.grow(container.items[ANY_KEY], kinds)
            if container.foreign:
                self.expose(kinds)


def can_change(kinds: Iterable[Kind]) -> bool:
    """Whether other code could change a value from outside the kernel, or anything in it."""
    for kind in kinds:
        if isinstance(kind, Container) and (kind.tag is not Tag.TUPLE or any(map(can_change, kind.items.values()))):
            return True
    return False


def kinds_in(shape: Iterable[Path]) -> set[Kind]:
    """The type of a value from outside the kernel."""
    below: defaultdict[Tag, defaultdict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for name, *rest in shape:
        parts = below[Tag.OBJECT if name.startswith(IMPORTED) else Tag[name]]
        if rest:
            parts[rest[0]].append(tuple(rest[1:]))
    return {_foreign_container(tag, parts) if tag >= Tag.LIST else tag for tag, parts in below.items()}


def _foreign_container(tag: Tag, parts: dict[str, list[Path]]) -> Container:
    container = Container(tag, foreign=True)
    if tag in ELEMENTS:
        container.ranks = set(map(int, parts))
    else:
        container.items.update({key: kinds_in(shape) for key, shape in parts.items()})
        if not parts and tag is not Tag.OBJECT:
            # It was empty whenever it was seen.
            container.items[ANY_KEY] = {Tag.INT, Tag.FLOAT}
    return container
