"""Strict JSON that keeps every number as the function has it."""

import json
import os
import re
import sys
from collections.abc import Callable
from decimal import Decimal
from typing import Any

# The encoder cannot write a number as given, so a Decimal passes through it as a marked string.
_DECIMAL_MARK = f"decimal-{os.urandom(16).hex()}:"
_MARKED_DECIMAL = re.compile(f'"{_DECIMAL_MARK}([^"]+)"')


def _convert(value: Any) -> object:
    if isinstance(value, Decimal):
        if not value.is_finite():
            raise ValueError(f"Out of range Decimal values are not JSON compliant: {value}")
        return f"{_DECIMAL_MARK}{value}"
    numpy = sys.modules.get("numpy")
    if numpy is not None and isinstance(value, (numpy.generic, numpy.ndarray)) and value.dtype.kind in "biufUO":
        return float(value) if isinstance(value, numpy.floating) else value.tolist()
    raise TypeError(f"Object of type {type(value).__name__} is not JSON serializable")


_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_convert).encode
_decode = json.JSONDecoder().decode


def parse(data: bytes | bytearray) -> Any:
    return _with_whole_integers(_decode, data.decode()) if data else {}


def serialize(value: object) -> bytes:
    text = _with_whole_integers(_encode, value)
    if _DECIMAL_MARK in text:
        text = _MARKED_DECIMAL.sub(r"\1", text)
    return text.encode(errors="backslashreplace")  # For a lone surrogate, that is JSON's own escape.


def _with_whole_integers[Source, Result](convert: Callable[[Source], Result], source: Source) -> Result:
    """Tries again without CPython's limit on an integer's digits, which stays in force for the function's code."""
    try:
        return convert(source)
    except ValueError as error:
        if "integer string conversion" not in str(error):
            raise
    limit = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(0)
    try:
        return convert(source)
    finally:
        sys.set_int_max_str_digits(limit)
