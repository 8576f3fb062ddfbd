"""Loads one kernel's object file into this process.

Numba compiles for the large code model, in which every reference is a whole address. So ELF needs very little here.
"""

import struct
from typing import NamedTuple

import _fireworks_jit as native

from ..translate.ir import ENTRY_POINT

_SECTION_TABLE = struct.Struct("<40xQ12xH")
_SECTION = struct.Struct("<4xIQ8xQQIIQ8x")
_SYMBOL = struct.Struct("<I2xHQ8x")
_RELOCATION = struct.Struct("<QIIq")
_ADDRESS = struct.Struct("<Q")

# The types of section, the flag of one that is needed at run time, and the one type of relocation.
_PROGRAM_BITS = 1
_SYMBOL_TABLE = 2
_RELOCATIONS = 4
_IS_ALLOCATED = 2
_WHOLE_ADDRESS = 1


class _Section(NamedTuple):
    type: int
    flags: int
    offset: int
    size: int
    link: int
    # For relocations, the section that they apply to.
    info: int
    alignment: int

    def content(self, file: bytes) -> bytes:
        return file[self.offset : self.offset + self.size]


def load(file: bytes) -> int:
    """Gives the address of the kernel."""
    table, count = _SECTION_TABLE.unpack_from(file)
    sections = [_Section(*_SECTION.unpack_from(file, table + index * _SECTION.size)) for index in range(count)]
    image = bytearray()
    starts: dict[int, int] = {}
    for index, section in enumerate(sections):
        if section.type == _PROGRAM_BITS and section.flags & _IS_ALLOCATED:
            image += bytes(-len(image) % max(section.alignment, 1))
            starts[index] = len(image)
            image += section.content(file)
    base = native.reserve_code(len(image))

    symbol_table = next(section for section in sections if section.type == _SYMBOL_TABLE)
    names = sections[symbol_table.link].content(file)
    symbols = [
        (names[name : names.index(0, name)].decode(), home, value)
        for name, home, value in _SYMBOL.iter_unpack(symbol_table.content(file))
    ]

    def address_of(name: str, home: int, value: int) -> int:
        return base + starts[home] + value if home else native.find_symbol(name)

    for section in sections:
        if section.type == _RELOCATIONS and section.info in starts:
            for offset, kind, symbol, addend in _RELOCATION.iter_unpack(section.content(file)):
                if kind != _WHOLE_ADDRESS:
                    raise ValueError(f"the object file has a relocation of type {kind}")
                _ADDRESS.pack_into(image, starts[section.info] + offset, address_of(*symbols[symbol]) + addend)
    native.write_code(base, bytes(image))
    return next(address_of(*symbol) for symbol in symbols if symbol[0] == ENTRY_POINT)
