"""Joins profiles to the code objects of this process."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from types import CodeType

import _fireworks_jit as native

from .bytecode import Bytecode, Instruction, is_function, nested_code
from .kinds import NUMBERS
from .profile import UNREACHED, Profile, Site, file_of, key_of


class Function:
    """A function that has been observed."""

    def __init__(self, code: CodeType, profile: Profile, is_own: bool) -> None:
        self.code = code
        self.profile = profile
        self.is_own = is_own

    @cached_property
    def bytecode(self) -> Bytecode:
        return Bytecode(self.code)

    @cached_property
    def reached(self) -> list[Instruction]:
        return [instruction for instruction in self.bytecode.instructions if self.has_run(instruction)]

    @cached_property
    def has_looped(self) -> bool:
        return any(self.has_run(self.bytecode.at[start]) for start in self.bytecode.loops)

    @cached_property
    def minds_identity(self) -> bool:
        """Whether it may ask if two numbers are one object. Its variables then keep theirs, as the interpreter's do."""
        comparisons = [self.site(instruction) for instruction in self.reached if instruction.name == "IS_OP"]
        compares_numbers = any(site.operands[0] & NUMBERS and site.operands[1] & NUMBERS for site in comparisons)
        return compares_numbers or "id" in self.code.co_names

    def has_run(self, instruction: Instruction) -> bool:
        return instruction.offset in self.profile.sites

    def site(self, instruction: Instruction) -> Site:
        return self.profile.sites.get(instruction.offset, UNREACHED)


class Functions:
    """A key may name several: two dataclasses with the same fields have equal code."""

    def __init__(self, profiles: dict[str, Profile], own_code: Iterable[CodeType]) -> None:
        own = {id(code): code for code in own_code}
        names = {key.partition(":")[0] for key in profiles}
        found = dict(own)
        for code in native.find_functions({file_of(key) for key in profiles}):
            found.update((id(inner), inner) for inner in (code, *nested_code(code)))
        self._by_key: dict[str, list[Function]] = defaultdict(list)
        for code in found.values():
            if code.co_qualname in names and is_function(code) and (profile := profiles.get(key_of(code))):
                self._by_key[profile.key].append(Function(code, profile, id(code) in own))

    def __iter__(self) -> Iterator[Function]:
        for functions in self._by_key.values():
            yield from functions

    def named(self, keys: Iterable[str]) -> list[Function]:
        return [function for key in keys for function in self._by_key.get(key, [])]

    def called_by(self, caller: Function, instructions: Iterable[Instruction]) -> list[Function]:
        keys = (key for instruction in instructions for key in caller.profile.callees(instruction.offset))
        return self.named(dict.fromkeys(keys))
