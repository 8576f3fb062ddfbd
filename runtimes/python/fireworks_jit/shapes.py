"""Describes the types in a value, without running any of the user's code.

A shape is a set of paths, so two shapes merge by union. A path alternates tags and keys: a list of lists of ints is
("LIST",), ("LIST", "*", "LIST") and ("LIST", "*", "LIST", "*", "INT"). Large values are sampled. That is safe, because
a kernel checks the type of everything that it reads.
"""

import math
import sys
from collections.abc import Collection, Iterator
from enum import IntEnum
from itertools import islice
from types import BuiltinFunctionType, MemberDescriptorType, ModuleType
from typing import Any

type Path = tuple[str, ...]
ANY_KEY = "*"
# Starts the tag of a module, or of a function of `math`: what an import inside a function binds.
IMPORTED = "="
_MAX_DEPTH = 4
_SAMPLE = 12
_MAX_VALUES = 3000


class Tag(IntEnum):
    """A value's type at run time. Zero marks an unbound variable. Tags from STR on are references to objects."""

    NONE = 1
    BOOL = 2
    INT = 3
    FLOAT = 4
    NP_BOOL = 5
    NP_INT = 6
    NP_FLOAT = 7
    STR = 8
    RANGE = 9
    LIST = 10
    TUPLE = 11
    DICT = 12
    BOOL_ARRAY = 13
    INT_ARRAY = 14
    FLOAT_ARRAY = 15
    OBJECT = 16


BUILTIN_TYPES: dict[Tag, type] = {
    Tag.NONE: type(None),
    Tag.BOOL: bool,
    Tag.INT: int,
    Tag.FLOAT: float,
    Tag.STR: str,
    Tag.RANGE: range,
    Tag.LIST: list,
    Tag.TUPLE: tuple,
    Tag.DICT: dict,
}
NUMPY_TYPE_NAMES = {Tag.NP_BOOL: "bool_", Tag.NP_INT: "int64", Tag.NP_FLOAT: "float64"}
ELEMENTS = {Tag.BOOL_ARRAY: Tag.NP_BOOL, Tag.INT_ARRAY: Tag.NP_INT, Tag.FLOAT_ARRAY: Tag.NP_FLOAT}
_TAGS = {id(kind): tag for tag, kind in BUILTIN_TYPES.items()}


def genuine_numpy() -> Any:
    """numpy's own functions and types, whatever has been assigned to `numpy.sqrt`. None until numpy is imported."""
    return sys.modules.get("numpy._core")


def tag_of(value: Any) -> Tag:
    kind = type(value)
    if id(kind) in _TAGS:
        return _TAGS[id(kind)]
    numpy = genuine_numpy()
    for array, element in ELEMENTS.items():
        scalar = getattr(numpy, NUMPY_TYPE_NAMES[element], None)
        if kind is scalar:
            return element
        if numpy and scalar and kind is numpy.ndarray and value.dtype is numpy.dtype(scalar) and value.ndim:
            return array
    return Tag.OBJECT


def describe(value: object, keys: Collection[str]) -> set[Path]:
    """`keys` are the attribute names and dict keys that the code mentions."""
    if type(value) is ModuleType:
        return {(f"{IMPORTED}{vars(value).get('__name__')}",)}
    if type(value) is BuiltinFunctionType and value.__self__ is math:
        return {(f"{IMPORTED}math:{value.__name__}",)}
    paths: set[Path] = set()
    queue: list[tuple[Path, Any]] = [((), value)]
    for prefix, item in islice(queue, _MAX_VALUES):
        tag = tag_of(item)
        path = (*prefix, tag.name)
        paths.add(path)
        if tag in ELEMENTS:
            paths.add((*path, str(item.ndim)))
        elif len(path) < 2 * _MAX_DEPTH:
            queue.extend(((*path, key), part) for key, part in _parts(item, tag, keys))
    return paths


def _parts(value: Any, tag: Tag, keys: Collection[str]) -> Iterator[tuple[str, object]]:
    if tag in (Tag.LIST, Tag.TUPLE):
        spread = value[:: len(value) // _SAMPLE + 1]
        yield from ((ANY_KEY, item) for item in (*spread, *value[:2], *value[-1:]))
        if tag is Tag.TUPLE and len(value) <= _SAMPLE:
            yield from ((str(index), item) for index, item in enumerate(value))
    elif tag is Tag.DICT:
        yield from ((ANY_KEY, item) for item in list(islice(value.values(), _SAMPLE)))
        yield from ((key, value[key]) for key in keys if key in value)
    elif tag is Tag.OBJECT:
        for key in keys:
            in_classes = (vars(owner)[key] for owner in type(value).__mro__ if key in vars(owner))
            in_class = next(in_classes, None)
            if type(in_class) is MemberDescriptorType or id(type(in_class)) in _TAGS:
                try:
                    yield key, object.__getattribute__(value, key)
                except AttributeError:
                    # The key is mentioned somewhere in the code, but this object does not have it.
                    continue
