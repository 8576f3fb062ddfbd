"""What the observer has seen of a function, in a form that another process can compile from.

A profile holds kinds of value, and the names of functions. It holds no value, and not even how often something ran.
"""

import json
import sys
import zlib
from dataclasses import dataclass, field
from itertools import zip_longest
from types import BuiltinFunctionType, CodeType, MethodDescriptorType
from typing import Any, NamedTuple, Self

from .kinds import NOTHING, Kind, is_builtin_type

# Follows the operands in `Site.operands`.
SELF_PLACE = 3


class Detail(NamedTuple):
    """A fact about an instruction, as native/observer.c labels it. The subject is a key, a name, or empty."""

    label: str
    subject: str


def key_of(code: CodeType) -> str:
    """Names code across processes. The sum tells apart lambdas on one line, and the methods that dataclasses write."""
    checksum = zlib.crc32(code.co_code + repr((code.co_names, code.co_varnames)).encode())
    return f"{code.co_qualname}:{code.co_firstlineno}:{checksum:x}:{code.co_filename}"


def file_of(key: str) -> str:
    return key.split(":", 3)[-1]


def name_of_builtin(builtin: Any) -> str:
    """As `module:qualified name`. It is empty for anything that is not written in C."""
    kind = type(builtin)
    if kind is MethodDescriptorType:
        return f"{builtin.__objclass__.__module__}:{builtin.__qualname__}"
    if kind is BuiltinFunctionType or is_builtin_type(builtin):
        return f"{builtin.__module__}:{builtin.__qualname__}"
    if is_builtin_type(kind) and (kind.__module__, kind.__name__) == ("numpy", "ufunc"):
        return f"numpy:{builtin.__name__}"
    return ""


def find_builtin(name: str) -> object:
    """The genuine one, or None if it is not imported or has been replaced."""
    module, _, path = name.partition(":")
    found: object = sys.modules.get(module)
    for part in path.split("."):
        found = getattr(found, "__dict__", {}).get(part)
    return found if name_of_builtin(found) == name else None


def _subject_as_text(subject: object) -> str:
    if isinstance(subject, CodeType):
        return key_of(subject)
    if isinstance(subject, str):
        return subject
    if isinstance(subject, bool):
        return "method" if subject else "value"
    return name_of_builtin(subject)


def _union(ours: tuple[Kind, ...], theirs: tuple[Kind, ...]) -> tuple[Kind, ...]:
    return tuple(one | other for one, other in zip_longest(ours, theirs, fillvalue=NOTHING))


@dataclass(frozen=True)
class Site:
    """What was seen before one instruction."""

    # The top of the stack, the topmost first.
    operands: tuple[Kind, ...] = (NOTHING,) * (SELF_PLACE + 1)
    details: frozenset[Detail] = frozenset()
    # Only at the start of a loop.
    variables: tuple[Kind, ...] = ()

    def merged(self, other: "Site") -> "Site":
        operands = _union(self.operands, other.operands)
        return Site(operands, self.details | other.details, _union(self.variables, other.variables))

    @property
    def labels(self) -> set[str]:
        return {detail.label for detail in self.details}

    def subjects(self, *labels: str) -> list[str]:
        return sorted({detail.subject for detail in self.details if detail.label in labels})


UNREACHED = Site()
_CALLEE_LABELS = ("function", "bound function", "class", "special", "generator")


@dataclass
class Profile:
    key: str
    is_hot: bool = False
    # By the offset of each instruction that has run.
    sites: dict[int, Site] = field(default_factory=dict)

    @classmethod
    def observed(cls, code: CodeType, is_hot: bool, sites: list[Any]) -> Self:
        named = [
            (offset, operands, [(label, _subject_as_text(subject)) for label, subject in details], variables)
            for offset, operands, details, variables in sites
        ]
        return cls._of(key_of(code), is_hot, named)

    @classmethod
    def parse(cls, fields: dict[str, Any]) -> Self:
        return cls._of(str(fields["code"]), bool(fields["isHot"]), fields["sites"])

    @classmethod
    def _of(cls, key: str, is_hot: bool, sites: list[Any]) -> Self:
        profile = cls(key, is_hot)
        for offset, operands, details, variables in sites:
            facts = frozenset(Detail(str(label), str(subject)) for label, subject in details)
            profile.sites[int(offset)] = Site(tuple(map(Kind, operands)), facts, tuple(map(Kind, variables)))
        return profile

    def as_json(self) -> str:
        sites = [(offset, site.operands, sorted(site.details), site.variables) for offset, site in self.sites.items()]
        return json.dumps({"code": self.key, "isHot": self.is_hot, "sites": sites}, separators=(",", ":"))

    def absorb(self, other: "Profile") -> "Profile | None":
        """Adds what the other knows, and gives the part of it that was new."""
        news = Profile(self.key, other.is_hot)
        for offset, site in other.sites.items():
            merged = self.sites.get(offset, UNREACHED).merged(site)
            if merged != self.sites.get(offset):
                self.sites[offset] = merged
                news.sites[offset] = site
        has_become_hot = other.is_hot and not self.is_hot
        self.is_hot |= other.is_hot
        return news if news.sites or has_become_hot else None

    def callees(self, offset: int) -> list[str]:
        """The keys of the functions that one instruction has run."""
        return self.sites.get(offset, UNREACHED).subjects(*_CALLEE_LABELS)
